import { existsSync } from 'node:fs';
import { dirname } from 'node:path';
import * as Effect from 'effect/Effect';
import * as Exit from 'effect/Exit';
import { failure } from '../../core/errors.ts';
import type { Answer } from '../../services/git.ts';
import { removeAll } from '../filesystem/disk.ts';
import { type Environment, GIT_LOCATORS } from '../process/environment.ts';
import { gitFailure, lockIn, noGit } from './failures.ts';
import { recordsOf } from './formats.ts';
import { claimLocks, clearStaleLocks, locksOf } from './locks.ts';
import { type Ending, startGit } from './spawn.ts';

/** Variables that would change how git reads paths and writes diffs. */
const DIALECTS = /^GIT_(.*_PATHSPECS|DIFF_OPTS|EXTERNAL_DIFF|ATTR_SOURCE|LFS_SKIP_SMUDGE)$/;

export const gitEnvironment = (env: Environment): Environment => ({
  ...Object.fromEntries(Object.entries(env).filter(([name]) => !GIT_LOCATORS.includes(name) && !DIALECTS.test(name))),
  // Failures are told apart by their wording.
  LC_ALL: 'C',
  GIT_TERMINAL_PROMPT: '0',
  GIT_OPTIONAL_LOCKS: '0',
  GIT_LITERAL_PATHSPECS: '1',
  GIT_NO_REPLACE_OBJECTS: '1',
});

export type Settings = Readonly<Record<string, string>>;

/** These overrule the user's configuration in every call. */
export const SETTINGS: Settings = {
  'core.hooksPath': '/dev/null',
  // Hooks can also be defined in the configuration. These are the events that Assay's commands cause.
  'hook.post-checkout.enabled': 'false',
  'hook.post-index-change.enabled': 'false',
  'hook.reference-transaction.enabled': 'false',
  'core.fsmonitor': 'false',
  'core.safecrlf': 'false',
  'gc.auto': '0',
  'maintenance.auto': 'false',
  'submodule.recurse': 'false',
  // LFS files come from the local store. One that is not there stays a pointer.
  'lfs.url': 'file:///dev/null',
  'lfs.skipDownloadErrors': 'true',
};

// `SETTINGS` switches hooks off by folder and by event. That leaves git 2.54, the first to run hooks from its
// configuration, which can switch one off only by its name.

/** The commands of Assay's that write an index or a ref. */
const RUNS_HOOKS =
  /^(checkout|checkout-index|fast-import|read-tree|reset|symbolic-ref|update-index|update-ref|worktree|write-tree)$/;

/** By `PATH`. Finding the project asks for the version anyway, so this costs no process. */
const banners = new Map<string | undefined, string>();

export const askVersion = (git: Cli, env: Environment): Answer<string> =>
  Effect.tap(git.text(['--version']), (banner) => banners.set(env.PATH, banner));

/** What a command needs, beyond `SETTINGS`, to run no hook. */
export const hookSettings = (git: Cli, env: Environment, command: string): Answer<Settings> =>
  Effect.gen(function* () {
    if (!RUNS_HOOKS.test(command)) return {};
    if (!/ 2\.54\b/.test(banners.get(env.PATH) ?? (yield* askVersion(git, env)))) return {};
    const args = ['config', '-z', '--name-only', '--get-regexp', '^hook\\..+\\.event$'];
    const keys = recordsOf((yield* git.run(args, { accept: [1] })).stdout);
    return Object.fromEntries(keys.map((key) => [key.replace(/event$/, 'enabled'), 'false']));
  });

export interface Place {
  readonly cwd: string;
  readonly env?: Environment;
  readonly settings?: Settings;
  /** Assay's folder in the repository, once that is known. */
  readonly store?: string;
}

export interface Options {
  readonly input?: string | Uint8Array;
  /** Exit statuses besides 0 that are answers. */
  readonly accept?: ReadonlyArray<number>;
  /** Keeps the terminal, for a signing program that asks for a passphrase. */
  readonly attached?: boolean;
}

export interface Output {
  readonly status: number;
  readonly stdout: Buffer;
  readonly stderr: string;
}

/** The git program, aimed at one place. */
export interface Cli {
  readonly run: (args: ReadonlyArray<string>, options?: Options) => Answer<Output>;
  /** Standard output without its last line end. */
  readonly text: (args: ReadonlyArray<string>, options?: Options) => Answer<string>;
  /** Like `run`, but an interruption waits for it. */
  readonly mutate: (args: ReadonlyArray<string>, options?: Options) => Answer<Output>;
  /** The same place, with more variables and settings. */
  readonly with: (more: Pick<Place, 'env' | 'settings'>) => Cli;
}

/** Another git holds a lock, or is halfway through registering a worktree. */
const CONTENDED = /\.lock': File exists|cannot lock references|failed to read .*worktrees\/.*commondir/;
const SIGNALLED = -1;
const PATIENCE_MS = 2000;
const RETRY_DELAY_MS = 100;

function outputOf(cwd: string, command: string, ending: Ending): Answer<Output> {
  if ('status' in ending) {
    const { status, signal, stdout, stderr } = ending;
    return Effect.succeed({
      status: status ?? SIGNALLED,
      stdout,
      stderr: signal ? `it was ended by ${signal}.` : stderr,
    });
  }
  if (!existsSync(cwd)) {
    return failure('git_failed', `The folder ${cwd} is gone.`, 'Put it back, or check `git worktree list`.');
  }
  return ending.code === 'ENOENT' ? noGit() : gitFailure(command, ending.message);
}

/** In a process group of its own, git outlives a Ctrl-C or a killed Assay, and so releases its locks. */
const spawnGit = (
  { cwd, env = {}, settings = {} }: Place,
  args: ReadonlyArray<string>,
  options: Options,
): Answer<Output> =>
  Effect.async((resume) => {
    const { input, attached = false } = options;
    const flags = Object.entries(settings).flatMap(([key, value]) => ['-c', `${key}=${value}`]);
    const call = { args: [...flags, ...args], cwd, env, input, attached };
    return Effect.sync(startGit(call, (ending) => resume(outputOf(cwd, args[0] ?? '', ending))));
  });

/** A call that takes locks claims them first. The claim stays if git is killed, for a later call to act on. */
const spawnClaiming = (place: Place, args: ReadonlyArray<string>, options: Options): Answer<Output> =>
  Effect.gen(function* () {
    const { store, env } = place;
    const locks = store ? locksOf(place, dirname(store), args) : [];
    if (!store || locks.length === 0) return yield* spawnGit(place, args, options);
    yield* clearStaleLocks(store);
    return yield* Effect.acquireUseRelease(
      Effect.sync(() => claimLocks(store, locks, env)),
      (claim) => spawnGit({ ...place, env: { ...env, ...claim?.env } }, args, options),
      (claim, exit) => claim?.close(Exit.isSuccess(exit) && exit.value.status !== SIGNALLED) ?? Effect.void,
    );
  });

const spawnPatiently = (place: Place, args: ReadonlyArray<string>, options: Options): Answer<Output> =>
  Effect.gen(function* () {
    let output = yield* spawnClaiming(place, args, options);
    const deadlineMs = performance.now() + PATIENCE_MS;
    while (output.status !== 0 && CONTENDED.test(output.stderr) && performance.now() < deadlineMs) {
      if (place.store) yield* clearStaleLocks(place.store);
      yield* pause(RETRY_DELAY_MS);
      output = yield* spawnClaiming(place, args, options);
    }
    // Only Assay writes its refs, and only under a work's lock, so a lock on one that stays this long is stale.
    const lock = lockIn(output.stderr);
    if (!lock || !place.store || !lock.startsWith(`${dirname(place.store)}/refs/assay/`)) return output;
    yield* removeAll(lock);
    return yield* spawnClaiming(place, args, options);
  });

function cliAt(place: Place): Cli {
  const run: Cli['run'] = (args, options = {}) =>
    Effect.gen(function* () {
      const settings = { ...place.settings, ...(yield* hookSettings(cli, place.env ?? {}, args[0] ?? '')) };
      const output = yield* spawnPatiently({ ...place, settings }, args, options);
      if (output.status === 0 || options.accept?.includes(output.status)) return output;
      return yield* gitFailure(args[0] ?? '', output.stderr);
    });
  const cli: Cli = {
    run,
    text: (args, options) => Effect.map(run(args, options), ({ stdout }) => stdout.toString().replace(/\n$/, '')),
    mutate: (args, options) => Effect.uninterruptible(run(args, options)),
    with: ({ env, settings }) =>
      cliAt({ ...place, env: { ...place.env, ...env }, settings: { ...place.settings, ...settings } }),
  };
  return cli;
}

/** Waits in real time, since other processes do not follow a test's clock. */
export const pause = (durationMs: number): Effect.Effect<void> =>
  Effect.promise(() => new Promise((done) => setTimeout(done, durationMs)));

export const gitCli = (env: Environment, cwd: string, store?: string): Cli =>
  cliAt({ cwd, store, env: gitEnvironment(env), settings: SETTINGS });
