import * as Option from 'effect/Option';
import * as Schema from 'effect/Schema';
import { Strings } from '../primitives.ts';
import { shellWord } from '../shell/quote.ts';
import { joinPath, parentOf } from '../tree.ts';
import { type Detected, type Ecosystem, membersOf, type TrackedFiles } from './repository.ts';

const PACKAGES = /^\uFEFF?["']?packages["']?[ \t]*:(.*(?:\n(?:[ \t[\]-].*)?$)*)/m;
const BLOCK_ITEM = /^[ \t]*-[ \t](.+)/gm;
const FLOW_ITEM = /('[^']*'|"[^"]*"|[^\s,[\]][^,\]\n]*)/g;

/** The globs under `packages` in a `pnpm-workspace.yaml`. Every run asks, so it loads no YAML parser for one list. */
export function pnpmPackages(yaml: string): ReadonlyArray<string> {
  const list = PACKAGES.exec(yaml.replace(/\r|(?:^|[ \t])#.*/gm, ''))?.[1] ?? '';
  const items = [...list.matchAll(list.trimStart().startsWith('[') ? FLOW_ITEM : BLOCK_ITEM)];
  return items.map(([, item = '']) => item.trim().replace(/^(['"])(.*)\1$/, '$2')).filter(Boolean);
}

const Table = Schema.optional(Schema.NullOr(Schema.Object));
const PackageJson = Schema.parseJson(
  Schema.Struct({
    scripts: Schema.optional(Schema.Record({ key: Schema.String, value: Schema.Unknown })),
    packageManager: Schema.optional(Schema.String),
    dependencies: Table,
    devDependencies: Table,
    optionalDependencies: Table,
    peerDependencies: Table,
    workspaces: Table,
    'simple-git-hooks': Schema.optional(Schema.Unknown),
  }),
);
type PackageJson = typeof PackageJson.Type;

const decodeWorkspaces = Schema.decodeUnknownOption(Schema.Union(Strings, Schema.Struct({ packages: Strings })));

export const packageAt = ({ text }: Pick<TrackedFiles, 'text'>, file: string): PackageJson | null =>
  Option.getOrNull(Schema.decodeUnknownOption(PackageJson)(text(file).trim()));

/** Empty for a script that is absent. */
export function scriptOf(manifest: PackageJson | null, name: string): string {
  const script = manifest?.scripts?.[name];
  return typeof script === 'string' ? script.trim() : '';
}

const isRealScript = (script: string): boolean => !/^$|^echo [^&|;]*(?:(?:&&|;) *exit \d+)?$/.test(script);

/** Neither install writes a lockfile. */
const MANAGERS = [
  {
    name: 'pnpm',
    lockfiles: ['pnpm-lock.yaml'],
    locked: 'pnpm install --frozen-lockfile',
    unlocked: 'pnpm install --no-lockfile',
  },
  {
    name: 'yarn',
    lockfiles: ['yarn.lock'],
    locked: 'yarn install --frozen-lockfile',
    unlocked: 'yarn install --no-lockfile',
  },
  {
    name: 'npm',
    lockfiles: ['package-lock.json', 'npm-shrinkwrap.json'],
    locked: 'npm ci',
    unlocked: 'npm install --no-package-lock',
  },
] as const;
const [PNPM, YARN, NPM] = MANAGERS;
/** Yarn 2 and later cannot install without writing a lockfile, but where none is tracked that changes nothing. */
const MODERN_YARN = { ...YARN, locked: 'yarn install --immutable', unlocked: 'yarn install --no-immutable' };

export function managerOf(repository: TrackedFiles) {
  const { first } = repository;
  const declared = packageAt(repository, 'package.json')?.packageManager ?? '';
  const manager =
    MANAGERS.find(({ name }) => declared.startsWith(`${name}@`)) ??
    MANAGERS.find(({ lockfiles }) => first(...lockfiles)) ??
    (first('pnpm-workspace.yaml') ? PNPM : NPM);
  const isModern = declared.startsWith('yarn@') ? !declared.startsWith('yarn@1.') : first('.yarnrc.yml');
  return manager === YARN && isModern ? MODERN_YARN : manager;
}

export function workspaceGlobs(
  { text }: Pick<TrackedFiles, 'text'>,
  { workspaces }: PackageJson,
): ReadonlyArray<string> {
  const declared = Option.getOrElse(decodeWorkspaces(workspaces), () => []);
  return [...('packages' in declared ? declared.packages : declared), ...pnpmPackages(text('pnpm-workspace.yaml'))];
}

/** For a root that leaves testing to its packages. */
function workspaceTests(repository: TrackedFiles, root: PackageJson): Detected | undefined {
  const scripted = membersOf(repository, '', workspaceGlobs(repository, root), 'package.json')
    .map((folder) => joinPath(folder, 'package.json'))
    .map((file) => ({ file, script: scriptOf(packageAt(repository, file), 'test') }))
    .filter(({ script }) => script);
  const tested = scripted.filter(({ script }) => isRealScript(script));
  if (!tested[0]) return undefined;
  const because = `${tested[0].file} has a test script`;
  const manager = managerOf(repository);
  // The script that `npm init` writes always fails, so packages that still have it are left out.
  const folders = tested.length < scripted.length ? tested.map(({ file }) => parentOf(file)) : [];
  const only = (flag: string, prefix = ''): string =>
    folders.map((folder) => ` ${flag} ${shellWord(prefix + folder)}`).join('');
  if (manager === PNPM) return { command: `pnpm${only('--filter', './') || ' --recursive'} test`, because };
  if (manager === MODERN_YARN)
    return { command: `yarn workspaces foreach --all${only('--include')} run test`, because };
  // Yarn 1 cannot skip a package that has no such script, but npm can run what it installed.
  return { command: `npm test${only('--workspace') || ' --workspaces --if-present'}`, because };
}

export const nodePackage: Ecosystem = (repository) => {
  const root = packageAt(repository, 'package.json');
  if (!root) return {};
  const { name, lockfiles, locked, unlocked } = managerOf(repository);
  const lockfile = repository.first(...lockfiles);
  const needs = [root.dependencies, root.devDependencies, root.optionalDependencies, root.peerDependencies];
  const hasDependencies =
    [...needs, root.workspaces].some((table) => Object.keys(table ?? {}).length > 0) ||
    repository.first('pnpm-workspace.yaml');
  const setup = lockfile
    ? { command: locked, because: `${lockfile} is tracked` }
    : { command: unlocked, because: 'package.json has dependencies and no lockfile' };
  return {
    test: isRealScript(scriptOf(root, 'test'))
      ? { command: `${name} test`, because: 'package.json has a test script' }
      : workspaceTests(repository, root),
    setup: hasDependencies ? setup : undefined,
  };
};
