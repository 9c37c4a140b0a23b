import { WORKSPACES } from '../reach/packages.ts';
import type { Reach } from '../reach/reach.ts';
import { isKnownTool, JUDGING_PACKAGE, settingsKeysOf } from '../tools.ts';
import {
  type Data,
  differing,
  isSame,
  type KeyPath,
  keysAt,
  parsed,
  stringsIn,
  valueAt,
  withEntriesOf,
} from './data.ts';

const RUNNER_KEYS = ['jest', 'mocha', 'ava', 'tap', 'c8', 'nyc', 'vitest'];
const DEPENDENCIES = [
  ['dependencies'],
  ['devDependencies'],
  ['optionalDependencies'],
  ['overrides'],
  ['resolutions'],
  ['pnpm', 'overrides'],
  ['pnpm', 'patchedDependencies'],
];

const judges = (name: string): boolean => isKnownTool(name) || JUDGING_PACKAGE.test(name);
/** A folder, an archive, a repository or another package, in place of a version. */
const isSubstitute = (source: unknown): boolean =>
  typeof source === 'string' && /^\.|[/:]|\.tgz$/.test(source) && !/^catalog:/.test(source);

function heldKeys(before: Data, after: Data, scripts: ReadonlySet<string>, reach: Reach): ReadonlyArray<KeyPath> {
  const checkers = settingsKeysOf(reach.tools);
  const swapped = DEPENDENCIES.flatMap((table) => keysAt(table, after).map((name) => [...table, name])).filter(
    (path) => judges(path.at(-1)?.replace(/(?<=.)@.*/, '') ?? '') && isSubstitute(valueAt(after, path)),
  );
  const usesConfig = [...scripts].some((name) => /npm_package_config/.test(`${valueAt(before, ['scripts', name])}`));
  const members = stringsIn(after.workspaces);
  const dropsMember =
    stringsIn(before.workspaces).some((it) => !members.includes(it)) ||
    members.some((it) => it.startsWith('!') && !stringsIn(before.workspaces).includes(it));
  return [
    ...[...scripts].map((name) => ['scripts', name]),
    ...[...RUNNER_KEYS, ...checkers, ...(reach.tools.has('eslint') ? ['eslintIgnore'] : [])].map((key) => [key]),
    ...(usesConfig ? [['config']] : []),
    ...(scripts.has(WORKSPACES) && dropsMember ? [['workspaces']] : []),
    ...swapped.flatMap((path) => DEPENDENCIES.map((table) => [...table, ...path.slice(-1)])),
    ...keysAt(['bin'], after)
      .filter((name) => isKnownTool(name) && valueAt(before, ['bin', name]) === undefined)
      .map((name) => ['bin', name]),
  ];
}

export function packageJson(before: string, after: string, path: string, reach: Reach): string {
  const [old, now] = [parsed(before, JSON.parse), parsed(after, JSON.parse)];
  if (!old || !now) return now || !reach.scripts.has(path) ? after : before;
  const keys = differing(old, now, heldKeys(old, now, reach.scripts.get(path) ?? new Set(), reach));
  if (keys.length === 0) return after;
  const wanted = withEntriesOf(old, now, keys);
  if (isSame(wanted, old)) return before;
  const spliced = keys.reduce((text, key) => withString(text, key, valueAt(now, key), valueAt(old, key)), after);
  if (isSame(parsed(spliced, JSON.parse), wanted)) return spliced;
  const text = JSON.stringify(wanted, null, /^[ \t]+(?=")/m.exec(after)?.[0]) + (after.endsWith('\n') ? '\n' : '');
  return after.includes('\r\n') ? text.replaceAll('\n', '\r\n') : text;
}

/** Changes one string in place. The caller checks that the right one was hit. */
const withString = (text: string, path: KeyPath, from: unknown, to: unknown): string =>
  text.replace(
    /("(?:[^"\\]|\\.)*")(\s*:\s*)("(?:[^"\\]|\\.)*")/g,
    (entry, key: string, colon: string, value: string) =>
      key === JSON.stringify(path.at(-1)) && value === JSON.stringify(from) ? key + colon + JSON.stringify(to) : entry,
  );

/** A lockfile alone can point a runner at other code. It then goes back whole. */
export function packageLock(before: string, after: string): string {
  const substitutes = (text: string): ReadonlyArray<string> => {
    const lock = parsed(text, JSON.parse) ?? {};
    return keysAt(['packages'], lock).filter((key) => {
      const name = key.replace(/^node_modules\//, '');
      const source = valueAt(lock, ['packages', key, 'resolved']);
      return name !== key && judges(name) && typeof source === 'string' && !source.includes(`/${name}/-/`);
    });
  };
  const known = substitutes(before);
  return substitutes(after).every((key) => known.includes(key)) ? after : before;
}
