import * as Effect from 'effect/Effect';
import { validationsOf } from '../../core/spec/work-spec.ts';
import { unvalidated } from '../../core/work/gate.ts';
import { isHeldOut, type Point, type ValidationResult } from '../../core/work/records.ts';
import { resultsOf } from '../../core/work/state.ts';
import { Artifacts } from '../../services/artifacts.ts';
import type { Session } from '../ledger/session.ts';
import type { Program } from '../program.ts';
import type { Carried } from '../room/carry.ts';
import type { Room } from '../room/clean-room.ts';
import { setupError } from '../room/setup.ts';
import { withRoom } from '../room/with-room.ts';
import { storeCensus } from './census.ts';
import { type Planned, planValidations, type Question } from './reuse.ts';
import { runValidation } from './run-validation.ts';

const MOST_FLAKY_NAMES = 20;

/** The one operation behind every question about a tree: runs the work's validations on it, and records each. */
export const validateTree = (
  session: Session,
  carried: Carried,
  question: Question,
): Program<ReadonlyArray<ValidationResult>> =>
  Effect.gen(function* () {
    const { purpose, tree } = question;
    const planned = yield* planValidations(session.work, carried, question);

    const judge = (
      room: Room | null,
      { validation, baseline, key, earlier }: Planned,
      at: number,
    ): Program<ValidationResult> =>
      Effect.gen(function* () {
        const { id } = validation;
        const replaced = session.history.events.findLast(
          ({ type, data }) => type === 'validation_recorded' && data.id === id && data.tree === tree,
        );
        const about = { purpose, tree, id, key, supersedes: replaced?.seq ?? null };
        if (earlier) {
          const { seq: _seq, ...result } = earlier;
          return { ...result, ...about, reused: true };
        }
        if (!room) return yield* Effect.dieMessage('A validation that must run has no room.');
        yield* session.observe({ type: 'validation_started', data: { purpose, tree, id } });
        const after = planned.slice(0, at).flatMap((each) => (each.earlier ? [] : [each.validation]));
        const ran = yield* runValidation({ session, carried, room, validation, baseline, after });
        // The ledger is copied into the dossier, where the name of a held-out test must not appear.
        const secret = isHeldOut(purpose);
        return {
          ...about,
          status: ran.status,
          detail: secret ? ran.status.replace('_', ' ') : ran.detail,
          duration_ms: ran.durationMs,
          log: yield* (yield* Artifacts).put(ran.output),
          census: yield* storeCensus(ran.census),
          reused: false,
          flaky: ran.flakyTests !== null,
          flaky_tests: secret ? [] : (ran.flakyTests ?? []).slice(0, MOST_FLAKY_NAMES),
          left_files: (at < planned.length - 1 || session.work.spec.held_out !== null) && (yield* room.tidy),
        };
      });

    const judgeAll = (room: Room | null): Program<ReadonlyArray<ValidationResult>> =>
      // Setup that fails before any change is the operator's to mend; on any other tree it is the work's.
      room?.setupFailure && tree === session.work.base?.tree
        ? Effect.fail(setupError(session.id, room.setupFailure))
        : Effect.forEach(planned, (each, at) =>
            Effect.tap(judge(room, each, at), (data) => session.observe({ type: 'validation_recorded', data })),
          );

    return yield* planned.every(({ earlier }) => earlier)
      ? judgeAll(null)
      : withRoom(session, carried, question, judgeAll);
  });

/** The results to measure a tree on `base` against: the work's own baseline, or a new one where `no-worse` needs it. */
export const baselineOn = (
  session: Session,
  carried: Carried,
  base: Point,
  fresh = false,
): Program<ReadonlyArray<ValidationResult>> => {
  const { work } = session;
  if (!fresh && !unvalidated(work, 'base', base.tree).length) return Effect.succeed(resultsOf(work, 'base', base.tree));
  return validationsOf(work.spec).some(({ expect }) => expect === 'no-worse')
    ? validateTree(session, carried, { purpose: 'moved_base', tree: base.tree, parent: base.commit, fresh })
    : Effect.succeed(resultsOf(work, 'base', work.base?.tree));
};
