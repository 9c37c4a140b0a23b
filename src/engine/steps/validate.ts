import * as Effect from 'effect/Effect';
import { fingerprint } from '../../core/digest.ts';
import type { Validation } from '../../core/spec/contract.ts';
import { validationsOf } from '../../core/spec/work-spec.ts';
import type { Purpose, ValidationResult } from '../../core/work/records.ts';
import type { StoredResult } from '../../core/work/state.ts';
import { Artifacts } from '../../services/artifacts.ts';
import { Project } from '../../services/project.ts';
import type { Session } from '../ledger/session.ts';
import type { Program } from '../program.ts';
import type { Carried } from '../room/carry.ts';
import type { Room } from '../room/clean-room.ts';
import { setupError } from '../room/setup.ts';
import { withRoom } from '../room/with-room.ts';
import { runValidation } from './run-validation.ts';

export interface Question {
  readonly purpose: Purpose;
  readonly tree: string;
  /** The base commit that the tree stands on. */
  readonly parent: string;
  /** Run everything, whatever has passed before. */
  readonly fresh?: boolean;
}

interface Planned {
  readonly validation: Validation;
  readonly key: string;
  readonly earlier: StoredResult | null;
}

/** Finds the passes that need not be run again. A validation may need what those before it built. */
const plan = (session: Session, carried: Carried, { tree, parent, fresh }: Question): Program<ReadonlyArray<Planned>> =>
  Effect.gen(function* () {
    const artifacts = yield* Artifacts;
    const { spec, reusable } = session.work;
    const { setup, execution } = spec.workflow;
    const root = [(yield* Project).store, spec.directory, execution.clean_room, execution.validation_sandbox];
    let key = fingerprint([tree, parent, root, setup, carried.key]);
    const planned: Planned[] = [];
    for (const validation of validationsOf(spec)) {
      const { id: _id, covers: _covers, ...inputs } = validation;
      key = fingerprint([key, inputs]);
      const pass = validation.reuse && !fresh ? reusable.find((result) => result.key === key) : undefined;
      planned.push({ validation, key, earlier: pass && (yield* artifacts.get(pass.log)) !== null ? pass : null });
    }
    const lastToRun = planned.findLastIndex(({ earlier }) => !earlier);
    return planned.map((each, at) => (at < lastToRun && each.earlier?.left_files ? { ...each, earlier: null } : each));
  });

/** The one operation behind every question about a tree: runs the work's validations on it, and records each. */
export const validateTree = (
  session: Session,
  carried: Carried,
  question: Question,
): Program<ReadonlyArray<ValidationResult>> =>
  Effect.gen(function* () {
    const { purpose, tree } = question;
    const planned = yield* plan(session, carried, question);

    const judge = (room: Room | null, { validation, key, earlier }: Planned, at: number): Program<ValidationResult> =>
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
        yield* session.record({ type: 'validation_started', data: { purpose, tree, id } });
        const { output, durationMs, ...outcome } = yield* runValidation(session, carried, room, validation);
        return {
          ...about,
          ...outcome,
          duration_ms: durationMs,
          log: yield* (yield* Artifacts).put(output),
          reused: false,
          left_files: at < planned.length - 1 && (yield* room.tidy),
        };
      });

    const judgeAll = (room: Room | null): Program<ReadonlyArray<ValidationResult>> =>
      // Setup that fails before any change is the operator's to mend; on any other tree it is the work's.
      room?.setupFailure && tree === session.work.base?.tree
        ? Effect.fail(setupError(session.id, room.setupFailure))
        : Effect.forEach(planned, (each, at) =>
            Effect.tap(judge(room, each, at), (data) => session.record({ type: 'validation_recorded', data })),
          );

    return yield* planned.every(({ earlier }) => earlier)
      ? judgeAll(null)
      : withRoom(session, carried, question, judgeAll);
  });
