import { existsSync } from 'node:fs';
import { dirname, isAbsolute } from 'node:path';
import { setTimeout as delay } from 'node:timers/promises';
import * as Effect from 'effect/Effect';
import * as Exit from 'effect/Exit';
import { failure } from '../../core/errors.ts';
import type { Answer } from '../../services/git.ts';
import type { ProjectLocation } from '../../services/project.ts';
import { removeAll } from '../filesystem/disk.ts';
import { type Environment, GIT_LOCATORS } from '../process/environment.ts';
import { confiningDrivers } from './drivers.ts';
import { gitFailure, lockIn, noGit } from './failures.ts';
import { recordsOf } from './formats.ts';
import { claimLocks, clearStaleLocks, locksOf } from './locks.ts';
import { type GitExit, startGit } from './spawn.ts';

/** Variables that would change how git reads paths and writes diffs. */
const OUTPUT_VARIABLES = /^GIT_(.*_PATHSPECS|DIFF_OPTS|EXTERNAL_DIFF|ATTR_SOURCE|LFS_SKIP_SMUDGE)$/;

const gitEnvironment = (env: Environment): Environment => ({
  ...Object.fromEntries(
    Object.entries(env).filter(([name]) => !GIT_LOCATORS.includes(name) && !OUTPUT_VARIABLES.test(name)),
  ),
  // A relative folder would be one of the checkout's.
  ...(env.PATH && { PATH: env.PATH.split(':').filter(isAbsolute).join(':') || '/usr/bin:/bin' }),
  // Failures are told apart by their wording.
  LC_ALL: 'C',
  GIT_TERMINAL_PROMPT: '0',
  GIT_OPTIONAL_LOCKS: '0',
  GIT_LITERAL_PATHSPECS: '1',
  GIT_NO_REPLACE_OBJECTS: '1',
});

/** `null` leaves a setting to the user's configuration. */
export type GitSettings = Readonly<Record<string, string | null>>;

/** These overrule the user's configuration in every call. */
const SETTINGS: GitSettings = {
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
  /^(add|checkout|checkout-index|fast-import|fetch|push|read-tree|reset|restore|symbolic-ref|update-index|update-ref|worktree|write-tree)$/;

/** By `PATH`. Finding the project asks for the version anyway, so this costs no process. */
const banners = new Map<string | undefined, string>();

export const askVersion = (git: GitCli, env: Environment): Answer<string> =>
  Effect.tap(git.text(['--version']), (banner) => banners.set(env.PATH, banner));

/** What a command needs, beyond `SETTINGS`, to run no hook. */
const hookSettings = (git: GitCli, env: Environment, command: string): Answer<GitSettings> =>
  Effect.gen(function* () {
    if (!RUNS_HOOKS.test(command)) return {};
    if (!/ 2\.54\b/.test(banners.get(env.PATH) ?? (yield* askVersion(git, env)))) return {};
    const args = ['config', '-z', '--name-only', '--get-regexp', '^hook\\..+\\.event$'];
    const keys = yield* git.records(args, { accept: [1] });
    return Object.fromEntries(keys.map((key) => [key.replace(/event$/, 'enabled'), 'false']));
  });

export interface CallContext {
  readonly cwd: string;
  readonly env: Environment;
  readonly settings: GitSettings;
  /** Once it is known. */
  readonly project?: ProjectLocation;
}

interface CallOptions {
  readonly input?: string | Uint8Array;
  /** Exit statuses besides 0 that are answers. */
  readonly accept?: ReadonlyArray<number>;
  /** Keeps the terminal, for a signing program that asks for a passphrase. */
  readonly attached?: boolean;
}

export interface GitOutput {
  readonly status: number;
  readonly stdout: Buffer;
  readonly stderr: string;
}

/** The git program, aimed at one place. */
export interface GitCli {
  readonly run: (args: ReadonlyArray<string>, options?: CallOptions) => Answer<GitOutput>;
  /** Standard output without its last line end. */
  readonly text: (args: ReadonlyArray<string>, options?: CallOptions) => Answer<string>;
  /** The records of a `-z` listing. */
  readonly records: (args: ReadonlyArray<string>, options?: CallOptions) => Answer<string[]>;
  /** For a command that says no with exit status 1. */
  readonly succeeds: (args: ReadonlyArray<string>) => Answer<boolean>;
  /** Like `run`, but an interruption waits for it. */
  readonly mutate: (args: ReadonlyArray<string>, options?: CallOptions) => Answer<GitOutput>;
  /** The same place, with more variables and settings. */
  readonly with: (more: Partial<Pick<CallContext, 'env' | 'settings'>>) => GitCli;
}

/** Another git holds a lock, or is halfway through registering a worktree. */
const CONTENDED = /\.lock': File exists|cannot lock references|failed to read .*worktrees\/.*commondir/;
const SIGNALLED = -1;
const RETRY_FOR_MS = 2000;
const RETRY_DELAY_MS = 100;

function outputOf(cwd: string, command: string, ending: GitExit): Answer<GitOutput> {
  if ('status' in ending) {
    const stderr = ending.signal ? `it was ended by ${ending.signal}.` : ending.stderr;
    return Effect.succeed({ status: ending.status ?? SIGNALLED, stdout: ending.stdout, stderr });
  }
  if (!existsSync(cwd)) {
    return failure('git_failed', `The folder ${cwd} is gone.`, 'Put it back, or check `git worktree list`.');
  }
  return ending.code === 'ENOENT' ? noGit() : gitFailure(command, ending.message);
}

/** In a process group of its own, git outlives a Ctrl-C or a killed Assay, and so releases its locks. */
const spawnGit = (context: CallContext, args: ReadonlyArray<string>, options: CallOptions): Answer<GitOutput> =>
  Effect.async((resume) => {
    const { cwd, env, settings } = context;
    const { input, attached = false } = options;
    const flags = Object.entries(settings).flatMap(([key, value]) => (value === null ? [] : ['-c', `${key}=${value}`]));
    const call = { args: [...flags, ...args], cwd, env, input, attached };
    return Effect.sync(startGit(call, (ending) => resume(outputOf(cwd, args[0] ?? '', ending))));
  });

/** A call that takes locks claims them first. The claim stays if git is killed, for a later call to act on. */
const spawnClaiming = (context: CallContext, args: ReadonlyArray<string>, options: CallOptions): Answer<GitOutput> =>
  Effect.gen(function* () {
    const { env, project: { store } = {} } = context;
    const locks = store ? locksOf(context.cwd, env, dirname(store), args) : [];
    if (!store || locks.length === 0) return yield* spawnGit(context, args, options);
    yield* clearStaleLocks(store);
    return yield* Effect.acquireUseRelease(
      Effect.sync(() => claimLocks(store, locks, env)),
      (claim) => spawnGit({ ...context, env: { ...env, ...claim?.env } }, args, options),
      (claim, exit) => claim?.close(Exit.isSuccess(exit) && exit.value.status !== SIGNALLED) ?? Effect.void,
    );
  });

const spawnWithRetry = (context: CallContext, args: ReadonlyArray<string>, options: CallOptions): Answer<GitOutput> =>
  Effect.gen(function* () {
    const store = context.project?.store;
    let output = yield* spawnClaiming(context, args, options);
    const deadlineMs = performance.now() + RETRY_FOR_MS;
    while (output.status !== 0 && CONTENDED.test(output.stderr) && performance.now() < deadlineMs) {
      if (store) yield* clearStaleLocks(store);
      yield* sleep(RETRY_DELAY_MS);
      output = yield* spawnClaiming(context, args, options);
    }
    // Only Assay writes its refs, and only under a work's lock, so a lock on one that stays this long is stale.
    const lock = lockIn(output.stderr);
    if (!lock || !store || !lock.startsWith(`${dirname(store)}/refs/assay/`)) return output;
    yield* removeAll(lock);
    return yield* spawnClaiming(context, args, options);
  });

function cliAt(context: CallContext): GitCli {
  const run: GitCli['run'] = (args, options = {}) =>
    Effect.gen(function* () {
      const settings = { ...context.settings, ...(yield* hookSettings(cli, context.env, args[0] ?? '')) };
      const output = yield* confiningDrivers(
        { ...context, settings },
        args[0] ?? '',
        (question) => cli.records(question, { accept: [1] }),
        (confined) => spawnWithRetry(confined, args, options),
      );
      if (output.status === 0 || options.accept?.includes(output.status)) return output;
      return yield* gitFailure(args[0] ?? '', output.stderr);
    });
  const cli: GitCli = {
    run,
    text: (args, options) => Effect.map(run(args, options), ({ stdout }) => stdout.toString().replace(/\n$/, '')),
    records: (args, options) => Effect.map(run(args, options), ({ stdout }) => recordsOf(stdout)),
    succeeds: (args) => Effect.map(run(args, { accept: [1] }), ({ status }) => status === 0),
    mutate: (args, options) => Effect.uninterruptible(run(args, options)),
    with: ({ env, settings }) =>
      cliAt({ ...context, env: { ...context.env, ...env }, settings: { ...context.settings, ...settings } }),
  };
  return cli;
}

export const isEnabled = (git: GitCli, setting: string): Answer<boolean> =>
  Effect.map(git.text(['config', '--type=bool', '--get', setting], { accept: [1] }), (value) => value === 'true');

/** Waits in real time, since other processes do not follow a test's clock. */
export const sleep = (durationMs: number): Effect.Effect<void> => Effect.promise(() => delay(durationMs));

export const gitCli = (env: Environment, cwd: string, project?: ProjectLocation): GitCli =>
  cliAt({ cwd, project, env: gitEnvironment(env), settings: SETTINGS });
