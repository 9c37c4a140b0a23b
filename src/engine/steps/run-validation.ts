import * as Effect from 'effect/Effect';
import * as Either from 'effect/Either';
import { commandWords } from '../../core/documents/command-words.ts';
import { redact } from '../../core/redact.ts';
import type { Validation } from '../../core/spec/contract.ts';
import { joinPath } from '../../core/tree.ts';
import { type Outcome, outcomeOf } from '../../core/validation/outcome.ts';
import { Runner } from '../../services/runner.ts';
import type { Session } from '../ledger/session.ts';
import type { Program } from '../program.ts';
import type { Carried } from '../room/carry.ts';
import type { Room } from '../room/clean-room.ts';
import { shellLine } from '../room/setup.ts';

export interface Ran extends Outcome {
  readonly output: string;
  readonly durationMs: number;
  readonly flaky: boolean;
}

/** `CI` keeps runners from watching, asking, or writing the snapshots that they should compare. */
const CHECK_ENVIRONMENT = { CI: 'true', NODE_TEST_CONTEXT: null };

const argvOf = ({ command, shell }: Validation): ReadonlyArray<string> =>
  shell ? shellLine(command) : Either.getOrElse(commandWords(command), () => [command]);

const attempt = (session: Session, carried: Carried, room: Room, validation: Validation): Program<Ran> =>
  Effect.gen(function* () {
    const ran = yield* (yield* Runner).run({
      argv: argvOf(validation),
      cwd: joinPath(room.top, session.work.spec.directory, validation.cwd),
      env: CHECK_ENVIRONMENT,
      owner: session.id,
      timeoutMs: validation.timeout_ms,
    });
    yield* session.checkIntact();
    // The room's path means nothing to a reader, and would send the agent to the wrong copy.
    const output = ran.output
      .replaceAll(`file://${room.top}/`, '')
      .replaceAll(`${room.top}/`, '')
      .replaceAll(room.top, '.');
    return {
      ...outcomeOf(ran, validation.timeout_ms),
      output: redact(output, carried.secrets),
      durationMs: Math.round(ran.durationMs),
      flaky: false,
    };
  });

/** Runs one validation in a room, as often as its `retries` allow. */
export const runValidation = (session: Session, carried: Carried, room: Room, validation: Validation): Program<Ran> =>
  Effect.gen(function* () {
    if (room.setupFailure) {
      const { detail, output } = room.setupFailure;
      return { status: 'setup_failed', detail: `could not run: ${detail}`, output, durationMs: 0, flaky: false };
    }
    let ran = yield* attempt(session, carried, room, validation);
    for (let retry = 1; retry <= validation.retries && ran.status !== 'passed'; retry++) {
      const again = yield* attempt(session, carried, room, validation);
      ran = { ...again, durationMs: ran.durationMs + again.durationMs, flaky: again.status === 'passed' };
    }
    return ran;
  });
