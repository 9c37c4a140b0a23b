import * as Effect from 'effect/Effect';
import { type AssayError, failure } from '../../core/errors.ts';
import { redact } from '../../core/redact.ts';
import type { SetupCommand } from '../../core/spec/workflow.ts';
import { oneLine } from '../../core/text.ts';
import { joinPath } from '../../core/tree.ts';
import { stoppingAtFailure } from '../../core/validation/every-line.ts';
import { excerpt } from '../../core/validation/excerpt.ts';
import { outcomeOf } from '../../core/validation/outcome.ts';
import { Runner } from '../../services/runner.ts';
import type { Program } from '../program.ts';
import { note } from '../progress.ts';
import type { Carried } from './carry.ts';

const SETUP_TIMEOUT_MS = 60 * 60_000;
const SHOWN_CHARS = 1500;

/** In a folder shared with a checkout, Cargo would take what was built there for the room's. */
export const OWN_BUILD_FOLDER = { CARGO_TARGET_DIR: null };

export const shellLine = (command: string): ReadonlyArray<string> => ['bash', '-o', 'pipefail', '-c', command];

/** What every command that runs in a copy of the project needs. */
export interface CommandContext {
  /** Names the processes, so that a later run can end those that a crash left. No two live runs share one. */
  readonly owner: string;
  /** The project's folder within the repository; empty at the top. */
  readonly directory: string;
  readonly carried: Pick<Carried, 'files' | 'key' | 'secrets'>;
  /** Runs after each process, any of which could have changed what the caller relies on. */
  readonly afterProcess?: Program<void>;
}

export interface SetupFailure {
  readonly detail: string;
  readonly output: string;
}

/** `null` means that all went well. */
export const runSetup = (
  { owner, directory, carried, afterProcess = Effect.void }: CommandContext,
  top: string,
  place: 'worktree' | 'clean room',
  commands: ReadonlyArray<SetupCommand>,
): Program<SetupFailure | null> =>
  Effect.gen(function* () {
    for (const { command } of commands) {
      yield* note(`Setup in the ${place}: ${oneLine(command)}`);
      const ran = yield* (yield* Runner).run({
        argv: shellLine(stoppingAtFailure(command)),
        cwd: joinPath(top, directory),
        env: { CI: 'true', ...(place === 'clean room' && OWN_BUILD_FOLDER) },
        owner,
        timeoutMs: SETUP_TIMEOUT_MS,
      });
      yield* afterProcess;
      const { status, detail } = outcomeOf(ran, SETUP_TIMEOUT_MS);
      if (status !== 'passed') {
        return { detail: `Setup \`${oneLine(command)}\` ${detail}`, output: redact(ran.output, carried.secrets) };
      }
    }
    return null;
  });

export const setupError = (
  id: string,
  { detail, output }: SetupFailure,
  retry = `assay work resume ${id}`,
): AssayError =>
  failure(
    'setup_failed',
    `${detail}.\n${excerpt(output, SHOWN_CHARS)}`.trimEnd(),
    `Mend the cause and run \`${retry}\`. If "## Setup" in WORKFLOW.md must change, run \`assay work amend ${id}\` first.`,
  );
