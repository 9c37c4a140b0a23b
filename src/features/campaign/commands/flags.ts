import * as Effect from 'effect/Effect';
import * as Either from 'effect/Either';
import { type Flag, flag } from '../../../commands/frame/command.ts';
import { Terminal } from '../../../commands/frame/terminal.ts';
import { type AssayError, failure } from '../../../core/errors.ts';

export const NAME_FLAG = flag.text('NAME', 'The campaign (default: the one that is open)');

export const FEATURE_FLAG = flag.text('ID', 'The feature (default: the one in progress)');

export const FILES_FLAG: Flag<ReadonlyArray<string>> = {
  ...flag.repeated('PATHS', "Changed files, from the project's root, with commas between"),
  read: (words) => Either.right(words.flatMap((word) => word.split(',').flatMap((path) => path.trim() || []))),
};

/** What Assay, Claude Code and Codex set for the commands of an agent. */
const SIGNS_OF_AN_AGENT = ['ASSAY_ROLE', 'CLAUDECODE', 'CODEX_THREAD_ID'];

/** Stops an agent from lowering its own bar. It is no defence against one that edits its environment. */
export const operatorOnly = (
  act: string,
  signs: ReadonlyArray<string> = SIGNS_OF_AN_AGENT,
): Effect.Effect<void, AssayError, Terminal> =>
  Effect.flatMap(Terminal, ({ env }) => {
    const sign = signs.find((name) => env[name]);
    if (!sign) return Effect.void;
    const message = `Only the operator may ${act}, and ${sign} shows that an agent is asking.`;
    const hint = 'Ask the operator to run this command in a terminal of their own.';
    return Effect.fail(failure('approval_needed', message, hint));
  });
