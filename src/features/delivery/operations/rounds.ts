// A round: feedback becomes findings, and the usual loop repairs them. An issue and a pull request share this.

import * as Effect from 'effect/Effect';
import type { Issue } from '../../../core/issue.ts';
import { exitStatusOf } from '../../../core/issue.ts';
import { ofType } from '../../../core/streams/audit.ts';
import { readFolded, readHistory } from '../../../engine/ledger/history.ts';
import type { Session } from '../../../engine/ledger/session.ts';
import { type RunRequest, runWork } from '../../../engine/operations/work/run.ts';
import { maskFor } from '../../../engine/privacy/mask.ts';
import type { Program } from '../../../engine/program.ts';
import { DEFAULT_ROUNDS, type Feedback } from '../model/delivery.ts';
import { fitting, isRunDue, type Remark } from '../model/feedback.ts';
import { limitText, stopText } from '../model/posts.ts';
import { byWriters, type DeliverySession } from './session.ts';

export interface RoundLimits extends Omit<RunRequest, 'worktree'> {
  /** How often feedback may start a repair. */
  readonly max_rounds?: number;
}

/** Those that a round has had are let through, since a kill may have kept them from the work. */
export const trustedRemarks = (
  delivery: DeliverySession,
  remarks: ReadonlyArray<Remark>,
): Program<ReadonlyArray<Remark>> =>
  Effect.map(
    byWriters(
      delivery.site,
      remarks.filter(({ id }) => !delivery.state.handled.has(id)),
    ),
    (fresh) => remarks.filter((each) => fresh.includes(each) || delivery.state.handled.has(each.id)),
  );

/** Records the new feedback as a round. Past the limit it says so under `number`, and gives that as an issue. */
export const startRound = (
  delivery: DeliverySession,
  { work }: Session,
  found: ReadonlyArray<Feedback>,
  {
    number,
    limit = DEFAULT_ROUNDS,
    command,
  }: { readonly number: number; readonly limit?: number; readonly command: string },
): Program<ReadonlyArray<Issue>> =>
  Effect.gen(function* () {
    const { handled, rounds } = delivery.state;
    const feedback = fitting(found.filter(({ id }) => !handled.has(id))).map(({ id, kind, thread }) => ({
      id,
      kind,
      ...(thread && { thread }),
    }));
    if (!feedback.length) return [];
    const round = { feedback, tree: work.candidate?.tree ?? null, passes: work.iterations };
    const hint = `Allow more with \`${command} --max-rounds ${rounds + DEFAULT_ROUNDS}\`.`;
    return yield* Effect.as(delivery.decide({ kind: 'start_round', round, limit, hint }), []).pipe(
      Effect.catchIf(
        ({ code }) => code === 'budget_spent',
        ({ issues }) => Effect.as(delivery.comment(number, `limit-${number}-${rounds}`, limitText(limit)), issues),
      ),
    );
  });

/** Makes a finding of each remark that a round has and the work's ledger lacks. */
export const raiseRemarks = (
  delivery: DeliverySession,
  session: Session,
  remarks: ReadonlyArray<Remark>,
): Program<void> =>
  Effect.gen(function* () {
    const raised = new Set(ofType(session.history.events, 'work_reopened').map(({ data }) => data.origin?.id));
    const due = remarks.filter(({ id }) => delivery.state.handled.has(id) && !raised.has(id));
    if (!due.length) return;
    const mask = yield* maskFor(session.work);
    for (const { id, finding } of due) {
      yield* session.decide({
        kind: 'reopen',
        summary: '',
        findings: [mask(finding)],
        origin: { source: 'forge', id },
      });
    }
  });

/** Runs the work if that could get it further, unless the operator stopped it and nothing has happened since. */
export const runIfDue = (delivery: DeliverySession, { max_rounds: _, ...limits }: RoundLimits): Program<void> =>
  Effect.gen(function* () {
    const { id } = delivery;
    const { work, events, head } = yield* readHistory(id);
    if (delivery.state.stoppedAt === head.seq || !isRunDue(work, events)) return;
    yield* Effect.tapError(runWork(id, { ...limits, worktree: !work.base || work.worktree }), ({ code }) =>
      code === 'interrupted'
        ? Effect.flatMap(readFolded(id), (stopped) => delivery.decide({ kind: 'stop_run', seq: stopped.head.seq }))
        : Effect.void,
    );
  });

/** Says under `number`, once, why the last run stopped short. */
export const tellOfStop = (delivery: DeliverySession, number: number): Program<void> =>
  Effect.gen(function* () {
    const { work, events } = yield* readHistory(delivery.id);
    const ended = ofType(events, 'run_ended').at(-1);
    const text = ended && !work.run && exitStatusOf(ended.data.issues) === 1 && stopText(work, ended.data.issues);
    if (text) yield* delivery.comment(number, `stop-${ended.seq}`, text);
  });
