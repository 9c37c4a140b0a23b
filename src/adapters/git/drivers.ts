// Git starts the user's filters and merge drivers in the folder that it works on, where a script, a module or a tool's
// settings may be an agent's. So they run in a sandbox. Text conversions and external diffs are never asked for.
import { randomUUID } from 'node:crypto';
import { existsSync } from 'node:fs';
import { homedir } from 'node:os';
import { dirname, join, resolve } from 'node:path';
import * as Effect from 'effect/Effect';
import { failure } from '../../core/errors.ts';
import { withHome } from '../../core/sandbox/view.ts';
import { shellWord } from '../../core/shell/quote.ts';
import { oneLine } from '../../core/text.ts';
import { isWithin } from '../../core/tree.ts';
import type { Answer } from '../../services/git.ts';
import type { ProjectLocation } from '../../services/project.ts';
import type { Environment } from '../process/environment.ts';
import type { CallContext, GitOutput } from './cli.ts';
import { settingsIn } from './formats.ts';
import { gitDirOf, textOf } from './git-dir.ts';

/** As Assay calls them, these read no file of a checkout and write no index. Any other command may start a driver. */
const STARTS_NONE =
  /^(--version|cat-file|check-attr|check-ignore|commit-tree|config|diff-tree|for-each-ref|log|ls-tree|merge-base|merge-file|mktree|rev-list|rev-parse|symbolic-ref|update-ref|var)$/;

/** These load nothing from a checkout, and the last three need their stores and keys. */
const PLAIN = /^(?:|true|false|cat|(?:git[- ]|(\/[\w./+@-]*)git-)(?:lfs|crypt|annex)(?: +(?:[\w=-]+|%[a-zA-Z]))*)$/;

function isPlain({ checkout, store, workspace }: ProjectLocation, command: string): boolean {
  // git-crypt puts its own name in quotes, which a file of settings escapes.
  const [found, folder] = PLAIN.exec(command.trim().replace(/^\\?"([^"\\ ]+)\\?"/, '$1')) ?? [];
  if (folder === undefined) return found !== undefined;
  return ![checkout, dirname(dirname(store)), workspace].some((top) => isWithin(resolve(folder), top));
}

const SETTING_LINE = /^(?:[ \t]*\[.*\])?[ \t]*(clean|smudge|process|driver|path)[ \t]*=(.*)$/gim;
const INCLUDE_DEPTH = 10;

type Suspicion = (key: string, command: string) => boolean;

/** Errs towards yes. It follows every include, whatever its condition. */
const mayNameOne = (file: string, home: string, isSuspect: Suspicion, depth = 0): boolean =>
  [...textOf(file).matchAll(SETTING_LINE)].some(([, key = '', value = '']) => {
    if (key.toLowerCase() !== 'path') return isSuspect(key.toLowerCase(), value);
    const path = withHome(home, value.trim().replace(/^"(.*)"$/, '$1'));
    if (depth > INCLUDE_DEPTH || /["\\#;%]|^~/.test(path)) return true;
    return mayNameOne(resolve(dirname(file), path), home, isSuspect, depth + 1);
  });

/** Where the git of Linux, Homebrew, Apple or a build from source has the system's settings. */
const SYSTEM_FILES = [
  ...['/etc', '/usr/local/etc', '/opt/homebrew/etc', '/opt/local/etc'],
  ...['/Library/Developer/CommandLineTools', '/Applications/Xcode.app/Contents/Developer'].map(
    (top) => `${top}/usr/share/git-core`,
  ),
].map((folder) => `${folder}/gitconfig`);

/** Read from the files, so that a repository with no driver pays no process for the answer. */
function mayHaveDrivers({ cwd, env }: CallContext, isSuspect: Suspicion): boolean {
  const given = Object.entries(env).filter(([name]) => /^GIT_CONFIG_(?:KEY_\d+|PARAMETERS)$/.test(name));
  if (given.some(([, keys = '']) => /\b(?:filter|merge|include|includeif|lfs)\./i.test(keys))) return true;
  const home = env.HOME ?? homedir();
  const gitDir = env.GIT_DIR ?? gitDirOf(cwd);
  const prefixes = (env.PATH ?? '').split(':').map((folder) => join(folder, '../etc/gitconfig'));
  const files = [
    ...(env.GIT_CONFIG_SYSTEM ? [env.GIT_CONFIG_SYSTEM] : [...SYSTEM_FILES, ...prefixes]),
    ...(env.GIT_CONFIG_GLOBAL
      ? [env.GIT_CONFIG_GLOBAL]
      : [join(home, '.gitconfig'), join(env.XDG_CONFIG_HOME || join(home, '.config'), 'git/config')]),
    resolve(gitDir, textOf(join(gitDir, 'commondir')), 'config'),
    join(gitDir, 'config.worktree'),
  ];
  return [...new Set(files)].some((file) => existsSync(file) && mayNameOne(file, home, isSuspect));
}

const UNCONFINED = 'assay.unconfined';
const KEYS = '^((filter|lfs\\.extension)\\..+\\.(clean|smudge|process)|merge\\..+\\.driver|assay\\.unconfined)$';

/** The command of each driver to confine, by its key. */
function driversIn(settings: ReadonlyArray<[string, string]>, isSuspect: Suspicion): ReadonlyArray<[string, string]> {
  const spared = settings.flatMap(([key, name]) => (key === UNCONFINED ? name : []));
  // LFS starts its extensions as git does a filter.
  const isExtended = settings.some(([key]) => key.startsWith('lfs.'));
  return [...new Map(settings)].filter(([key, command]) => {
    const [, name, kind = ''] = /^(?:filter|merge)\.(.+)\.(\w+)$/s.exec(key) ?? [];
    if (name === undefined || spared.includes(name)) return false;
    return isSuspect(kind, command) || (isExtended && command.includes('lfs'));
  });
}

function withDriversConfined(
  project: ProjectLocation,
  context: CallContext,
  drivers: ReadonlyArray<[string, string]>,
  writes: boolean,
  run: (context: CallContext) => Answer<GitOutput>,
): Answer<GitOutput> {
  return Effect.gen(function* () {
    const { openDriverSandbox } = yield* Effect.promise(() => import('../sandbox/drivers.ts'));
    const sandbox = yield* openDriverSandbox(context.env, project, context.cwd, writes);
    if (!sandbox) return yield* run(context);
    // Git fills in the command's `%` places, and the shell outside passes it on unread.
    const end = `END_${randomUUID().replaceAll('-', '')}`;
    const [before, after] = [`exec /bin/sh "$ASSAY_DRIVER" 4<<'${end}'\n`, `\n${end}\n`];
    const wrapped = Object.fromEntries(drivers.map(([key, command]) => [key, `${before}${command}${after}`]));
    const env: Environment = { ...context.env, ASSAY_DRIVER: sandbox.script };
    const output = yield* run({ ...context, env, settings: { ...context.settings, ...wrapped } });

    const failed = drivers.find(([key]) => output.stderr.includes(wrapped[key] ?? end));
    const stderr = output.stderr.replaceAll(before, '').replaceAll(after, '');
    // Git goes on without a filter that is not required, and would store or write other bytes than the user's git.
    const isFatal = /^fatal: .*(?:clean|smudge) filter .* failed/m.test(stderr);
    if (!failed || !(isFatal || sandbox.isCause(stderr, failed[1]))) return { ...output, stderr };
    const name = failed[0].replace(/^\w+\.|\.\w+$/g, '');
    return yield* failure(
      'git_failed',
      `The git filter ${name} failed in Assay's sandbox: ${oneLine(stderr.slice(-600), 600)}`,
      `Check that the filter is installed and has its key. In the sandbox it has no network, socket or secret variable, and writes only temporary files. If it loads nothing that an agent can edit, run \`git config --add ${UNCONFINED} ${shellWord(name)}\`.`,
    );
  }).pipe(Effect.scoped);
}

/** Makes a call, in which no driver that could load an agent's code runs as the user. `ask` makes another. */
export const confiningDrivers = (
  context: CallContext,
  command: string,
  ask: (args: ReadonlyArray<string>) => Answer<string[]>,
  run: (context: CallContext) => Answer<GitOutput>,
): Answer<GitOutput> =>
  Effect.gen(function* () {
    const { project } = context;
    if (!project || STARTS_NONE.test(command)) return yield* run(context);
    const merges = command === 'merge-tree';
    const isSuspect: Suspicion = (key, line) => (merges || key !== 'driver') && !isPlain(project, line);
    if (!mayHaveDrivers(context, isSuspect)) return yield* run(context);
    const drivers = driversIn(settingsIn(yield* ask(['config', '-z', '--get-regexp', KEYS])), isSuspect);
    // A merge driver leaves its result in a file at the top of the checkout.
    return yield* drivers.length ? withDriversConfined(project, context, drivers, merges, run) : run(context);
  });
