// A round: feedback becomes findings, and the usual loop repairs them. An issue and a pull request share this.

import * as Clock from 'effect/Clock';
import * as Effect from 'effect/Effect';
import { failure } from '../../../core/errors.ts';
import type { Issue } from '../../../core/issue.ts';
import { exitStatusOf } from '../../../core/issue.ts';
import { ofType } from '../../../core/streams/audit.ts';
import { currentReview, type Work } from '../../../core/work/state.ts';
import { holderOf } from '../../../engine/git/refs.ts';
import { presentTree } from '../../../engine/git/trees.ts';
import { readFolded, readHistory } from '../../../engine/ledger/history.ts';
import type { Session } from '../../../engine/ledger/session.ts';
import { openSession } from '../../../engine/operations/work/open.ts';
import { excerptOfLog } from '../../../engine/operations/work/record-ci.ts';
import { type RunRequest, runSession } from '../../../engine/operations/work/run.ts';
import { maskFor } from '../../../engine/privacy/mask.ts';
import type { Program } from '../../../engine/program.ts';
import { DEFAULT_ROUNDS, type Feedback, hasOthersCommits } from '../model/delivery.ts';
import { type FailedCheck, fitting, isRunDue, type Remark, type Told } from '../model/feedback.ts';
import { limitText, stopText } from '../model/posts.ts';
import { byWriters, type DeliverySession } from './session.ts';

export interface RoundLimits extends Omit<RunRequest, 'worktree'> {
  /** How often feedback may start a repair. */
  readonly max_rounds?: number;
}

/** `isUnattended` is for a command that goes on while its operator does other things. */
export type Visiting = RoundLimits & { readonly isUnattended?: boolean };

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
    const feedback = fitting(found.filter(({ id }) => !handled.has(id)));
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

/** Makes a finding of each item that a round has and the work's ledger lacks. */
export const raiseFindings = (
  { state, site }: DeliverySession,
  session: Session,
  items: ReadonlyArray<Told & Partial<FailedCheck>>,
): Program<void> =>
  Effect.gen(function* () {
    const raised = new Set(ofType(session.history.events, 'work_reopened').map(({ data }) => data.origin?.id));
    const due = items.filter(({ id }) => state.handled.has(id) && !raised.has(id));
    if (!due.length) return;
    const mask = yield* maskFor(session.work);
    for (const { id, finding, check } of due) {
      const log = check && (yield* site.client.logOf(check));
      const origin = { source: 'forge', id, ...(log && { log: excerptOfLog(log, mask) }) } as const;
      yield* session.decide({ kind: 'reopen', summary: '', findings: [mask(finding)], origin });
    }
  });

/** A run takes in all that its checkout holds, and that would then be pushed. */
export const requireOwnCheckout = (work: Work, { isUnattended }: Visiting): Program<void> =>
  Effect.gen(function* () {
    const checkout = work.base && (yield* holderOf(work.branch));
    if (!checkout) return;
    if (isUnattended && !work.worktree) {
      const hint = `Switch to another branch there, or run \`assay pr sync ${work.id}\` yourself.`;
      return yield* failure('checkout_busy', `${checkout} has ${work.branch} out, and you may be at work there.`, hint);
    }
    if (work.uncaptured || (yield* presentTree(work, checkout)) === work.candidate?.tree) return;
    const hint = `Stash them, or make them part of the work with \`assay work resume ${work.id}\`.`;
    return yield* failure('dirty_tree', `${checkout} has changes that are not the work's, and would be pushed.`, hint);
  });

/** Runs the work if that could get it further, unless the operator stopped it and nothing has happened since. */
export const runIfDue = (delivery: DeliverySession, visiting: Visiting): Program<void> =>
  Effect.gen(function* () {
    const { id, state } = delivery;
    const { max_rounds: _rounds, isUnattended: _isUnattended, ...limits } = visiting;
    const { work, events, head } = yield* readHistory(id);
    if (state.stoppedAt === head.seq || !isRunDue(work, events, yield* Clock.currentTimeMillis)) return;
    yield* requireOwnCheckout(work, visiting);
    // What others pushed is only judged. Repairing it takes a round.
    const isTheirs = !state.round && hasOthersCommits(state) && !currentReview(work);
    const run = Effect.flatMap(openSession(id, 'the run'), (session) =>
      runSession(session, { ...limits, goal: isTheirs ? 'review' : 'complete' }, true),
    );
    yield* Effect.tapError(Effect.scoped(run), ({ code }) =>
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
