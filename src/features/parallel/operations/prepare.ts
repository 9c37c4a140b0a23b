import * as Effect from 'effect/Effect';
import { type Issue, issue } from '../../../core/issue.ts';
import { some } from '../../../core/text.ts';
import { forWorker } from '../../../core/work/active-view.ts';
import type { Work } from '../../../core/work/state.ts';
import type { Session } from '../../../engine/ledger/session.ts';
import { appendTo } from '../../../engine/ledger/small-stream.ts';
import { type Program, refuseIf } from '../../../engine/program.ts';
import { uncommittedIn } from '../../../engine/repository/loose.ts';
import { operationIssues } from '../../../engine/repository/readiness.ts';
import { advanceBranch, holderOf, tipOf } from '../../../engine/repository/refs.ts';
import { worktreePath } from '../../../engine/repository/site.ts';
import { snapshotText } from '../../../engine/repository/stored.ts';
import { operatorCheckout } from '../../../engine/room/carry.ts';
import { setUpWorktree } from '../../../engine/steps/check-out.ts';
import { Files } from '../../../services/files.ts';
import { Git } from '../../../services/git.ts';
import { PARALLEL_STREAMS, type ParallelEvent, type PlannedWorker } from '../model/events.ts';
import { integratorPrompt, workerPrompt } from '../model/prompts.ts';
import { planCommand, type Share } from '../model/shares.ts';
import type { Split } from '../model/split.ts';
import { promptPath } from './survey.ts';

export const record = (id: string, event: ParallelEvent): Program<unknown> =>
  appendTo(PARALLEL_STREAMS, id, () => Effect.succeed([event]));

/** Workers start from a commit, and so would lack whatever is not in one. */
const uncleanIssues = (work: Work, checkout: string): Program<ReadonlyArray<Issue>> =>
  Effect.gen(function* () {
    const head = yield* (yield* Git).head(checkout);
    const own = head.branch === work.branch;
    const { dirty } = head.commit ? yield* uncommittedIn(work, checkout, head.commit) : { dirty: [] };
    const paths = dirty.filter((path) => !(own && work.checkout?.loose.includes(path)));
    const hint = own ? `Take them in with \`assay work capture ${work.id}\`, or stash them.` : 'Commit or stash them.';
    return [
      ...operationIssues(checkout, head),
      ...(paths.length ? [issue('dirty_tree', `${checkout} has uncommitted changes: ${some(paths)}.`, hint)] : []),
    ];
  });

const takenIssues = ({ name, branch, worktree }: PlannedWorker): Program<ReadonlyArray<Issue>> =>
  Effect.gen(function* () {
    const occupied = (yield* (yield* Files).children(worktree)).length > 0;
    const taken = (yield* tipOf(branch)) ? `A branch ${branch}` : occupied && worktree;
    const hint = `Rename it, or give the worker ${name} another name.`;
    return taken ? [issue('branch_mismatch', `${taken} exists already.`, hint)] : [];
  });

/** Records a new plan, before anything of it is made. `checkout` is the one that has the work's branch. */
export const recordPlan = (work: Work, checkout: string, base: string, shares: ReadonlyArray<Share>): Program<void> =>
  Effect.gen(function* () {
    const workers = yield* Effect.forEach(shares, (share) =>
      Effect.map(worktreePath(forWorker(work.id, share.name)), (worktree) => ({
        ...share,
        branch: forWorker(work.branch, share.name),
        worktree,
      })),
    );
    const checkouts = new Set([yield* operatorCheckout(work), checkout]);
    const unclean = yield* Effect.forEach(checkouts, (each) => uncleanIssues(work, each));
    yield* refuseIf([...unclean, ...(yield* Effect.forEach(workers, takenIssues))].flat());
    yield* record(work.id, { type: 'parallel_planned', data: { work: work.id, base, workers } });
  });

/** Makes each worktree that is unfinished or gone, and leaves the others alone. Safe to repeat after a crash. */
export const prepareWorkers = (session: Session, { base, workers }: Split): Program<void> =>
  Effect.gen(function* () {
    const checkouts = yield* (yield* Git).checkouts;
    const retry = planCommand(session.id, workers);
    for (const { name, branch, worktree, prepared } of workers) {
      if (prepared && checkouts.some(({ path }) => path === worktree)) continue;
      yield* record(session.id, { type: 'worker_started', data: { name } });
      const tip = yield* tipOf(branch);
      if (!tip) yield* advanceBranch(branch, null, base);
      const loose = yield* setUpWorktree(session, { path: worktree, branch, tip: tip ?? base }, retry);
      const data = { name, worktree: (yield* holderOf(branch)) ?? worktree, loose };
      yield* record(session.id, { type: 'worker_prepared', data });
    }
  });

export const writePrompts = (work: Work, { workers }: Split): Program<void> =>
  Effect.gen(function* () {
    const files = yield* Files;
    const brief = yield* snapshotText(work, 'brief');
    yield* files.write(yield* promptPath(work.id), integratorPrompt(work, brief, workers));
    for (const worker of workers) {
      yield* files.write(yield* promptPath(work.id, worker.name), workerPrompt(work, brief, worker, workers));
    }
  });
