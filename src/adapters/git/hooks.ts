// `SETTINGS` switches hooks off by folder and by event. That leaves git 2.54, the first to run hooks from its
// configuration, which can switch one off only by its name.
import * as Effect from 'effect/Effect';
import type { Environment } from '../process/environment.ts';
import type { Answer, Cli } from './cli.ts';
import type { Settings } from './environment.ts';
import { recordsOf } from './records.ts';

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
