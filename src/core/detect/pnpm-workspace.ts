const PACKAGES = /^\uFEFF?["']?packages["']?[ \t]*:(.*(?:\n(?:[ \t[\]-].*)?$)*)/m;
const BLOCK_ITEM = /^[ \t]*-[ \t](.+)/gm;
const FLOW_ITEM = /('[^']*'|"[^"]*"|[^\s,[\]][^,\]\n]*)/g;

/** The globs under `packages` in a `pnpm-workspace.yaml`. Every run asks, so it loads no YAML parser for one list. */
export function pnpmPackages(yaml: string): ReadonlyArray<string> {
  const list = PACKAGES.exec(yaml.replace(/\r|(?:^|[ \t])#.*/gm, ''))?.[1] ?? '';
  const items = [...list.matchAll(list.trimStart().startsWith('[') ? FLOW_ITEM : BLOCK_ITEM)];
  return items.map(([, item = '']) => item.trim().replace(/^(['"])(.*)\1$/, '$2')).filter(Boolean);
}
