import * as Effect from 'effect/Effect';
import { Terminal } from '../../../commands/frame/terminal.ts';
import { type AssayError, failure } from '../../../core/errors.ts';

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
