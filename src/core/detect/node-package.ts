import * as Option from 'effect/Option';
import * as Schema from 'effect/Schema';
import type { Ecosystem, Repository } from './repository.ts';

const Table = Schema.optional(Schema.NullOr(Schema.Object));
const PackageJson = Schema.parseJson(
  Schema.Struct({
    scripts: Schema.optional(Schema.Struct({ test: Schema.optional(Schema.String) })),
    packageManager: Schema.optional(Schema.String),
    dependencies: Table,
    devDependencies: Table,
    optionalDependencies: Table,
    peerDependencies: Table,
    workspaces: Table,
  }),
);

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

function managerOf({ first }: Repository, declared: string) {
  const manager =
    MANAGERS.find(({ name }) => declared.startsWith(`${name}@`)) ??
    MANAGERS.find(({ lockfiles }) => first(...lockfiles)) ??
    (first('pnpm-workspace.yaml') ? PNPM : NPM);
  const isModern = declared.startsWith('yarn@') ? !declared.startsWith('yarn@1.') : first('.yarnrc.yml');
  return manager === YARN && isModern ? MODERN_YARN : manager;
}

export const nodePackage: Ecosystem = (repository) => {
  const manifest = Schema.decodeUnknownOption(PackageJson)(repository.text('package.json').trim());
  if (Option.isNone(manifest)) return {};
  const { scripts, packageManager = '', ...needs } = manifest.value;
  const { name, lockfiles, locked, unlocked } = managerOf(repository, packageManager);
  const lockfile = repository.first(...lockfiles);
  const script = scripts?.test?.trim() ?? '';
  const isPlaceholder = /^$|^echo [^&|;]*(?:(?:&&|;) *exit \d+)?$/.test(script);
  const hasDependencies =
    Object.values(needs).some((table) => Object.keys(table ?? {}).length > 0) ||
    repository.first('pnpm-workspace.yaml');
  const setup = lockfile
    ? { command: locked, because: `${lockfile} is tracked` }
    : { command: unlocked, because: 'package.json has dependencies and no lockfile' };
  return {
    test: isPlaceholder ? undefined : { command: `${name} test`, because: 'package.json has a test script' },
    setup: hasDependencies ? setup : undefined,
  };
};
