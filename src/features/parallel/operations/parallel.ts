import * as Effect from 'effect/Effect';
import { code } from '../../../core/dossier/markdown.ts';
import { failure } from '../../../core/errors.ts';
import { type Issue, issue } from '../../../core/issue.ts';
import type { CommitId } from '../../../core/primitives.ts';
import { boundedList } from '../../../core/prompts/render.ts';
import { fillPrompt } from '../../../core/prompts/work.ts';
import { some } from '../../../core/text.ts';
import { relativeTo } from '../../../core/tree.ts';
import { forWorker } from '../../../core/work/active-view.ts';
import { finishedIssues } from '../../../core/work/decide.ts';
import { isFinished, type Work } from '../../../core/work/state.ts';
import { advanceBranch, holderOf, operationIssues, tipOf, workTip } from '../../../engine/git/refs.ts';
import { readFolded } from '../../../engine/ledger/history.ts';
import type { Session } from '../../../engine/ledger/session.ts';
import { handle, readState } from '../../../engine/ledger/writer.ts';
import { openSession } from '../../../engine/operations/work/open.ts';
import { reportWork } from '../../../engine/operations/work/read.ts';
import { operatorCheckout } from '../../../engine/privacy/carry.ts';
import { orRefuse, type Program, refuseIf } from '../../../engine/program.ts';
import { worktreePath } from '../../../engine/repository/checkout.ts';
import { snapshotText, uncommittedIn } from '../../../engine/repository/facts.ts';
import { setUpWorktree } from '../../../engine/steps/check-out.ts';
import { Files } from '../../../services/files.ts';
import { Git } from '../../../services/git.ts';
import { parseShares, planCommand, type Share } from '../model/shares.ts';
import {
  closingIssues,
  integrityIssues,
  type PlannedWorker,
  SPLITS,
  type Split,
  type SplitStatus,
  type SplitWorker,
} from '../model/split.ts';
import integratorTemplate from '../model/templates/integrator.md?raw';
import workerTemplate from '../model/templates/worker.md?raw';
import { promptPath, survey } from './survey.ts';

export interface ParallelRequest {
  /** Claims are literal files and folders, relative to the project root. */
  readonly workers: ReadonlyArray<Share>;
}

export interface ParallelStatus extends SplitStatus {
  /** Workers whose worktree is unfinished, gone or on another branch. */
  readonly issues: ReadonlyArray<Issue>;
}

const readSplit = (id: string): Program<Split> =>
  Effect.filterOrFail(
    readState(SPLITS, id),
    (split) => split !== null,
    () => failure('not_found', `${id} has no parallel plan.`, 'Make one with `assay parallel plan`.'),
  );

const linksIn = ({ spec }: Work, commit: CommitId): Program<ReadonlyArray<string>> =>
  Effect.flatMap(Git, (git) => git.files(commit)).pipe(
    Effect.map((files) =>
      files.flatMap(({ path, mode }) => (mode === '120000' && relativeTo(spec.directory, path)) || []),
    ),
  );

/** How the workers of a split work stand. Changes nothing. */
export const parallelStatus = (id: string): Program<ParallelStatus> =>
  Effect.gen(function* () {
    const { work } = yield* readFolded(id);
    const status = yield* survey(work, yield* readSplit(id));
    return { ...status, issues: isFinished(work) ? [] : integrityIssues(status) };
  });

/**
 * Gives each worker a branch, a worktree and a prompt, and starts no agent. The work itself is the integrator.
 * Asking for the same plan again finishes one that was cut short, and brings back a worktree that is gone.
 */
export const planParallel = (id: string, { workers }: ParallelRequest): Program<ParallelStatus> =>
  Effect.gen(function* () {
    const session = yield* openSession(id, 'the parallel plan');
    const { work } = session;
    yield* refuseIf(finishedIssues(work));
    const checkout = work.checkout && (yield* holderOf(work.branch));
    if (!checkout) {
      return yield* failure(
        'invalid_input',
        `${id} is not checked out.`,
        `Run \`assay work checkout ${id} --worktree\`.`,
      );
    }
    const earlier = yield* readState(SPLITS, id);
    const base = earlier?.base ?? (yield* workTip(work));
    const shares = yield* orRefuse(parseShares(workers, yield* linksIn(work, base)));
    const planned = yield* Effect.forEach(shares, (share) => placeWorker(work, share));
    if (!earlier) yield* refuseIf(yield* newPlanIssues(work, checkout, planned));
    // Recorded before anything of it is made.
    yield* handle(SPLITS, id, { kind: 'plan', data: { work: work.id, base, workers: planned } });
    yield* prepareWorkers(session, yield* readSplit(id));
    yield* writePrompts(work, yield* readSplit(id));
    return yield* parallelStatus(id);
  }).pipe(Effect.scoped);

/** Records that the workers are done and the work is ready, inside their claims. Merges and removes nothing. */
export const closeParallel = (id: string): Program<ParallelStatus> =>
  Effect.gen(function* () {
    const { work } = yield* openSession(id, 'closing the parallel plan');
    const split = yield* readSplit(id);
    yield* refuseIf(finishedIssues(work));
    const status = yield* survey(work, split);
    const obstacles = [...closingIssues(status), ...(yield* reportWork(id)).reasons];
    yield* handle(SPLITS, id, { kind: 'close', tree: work.candidate?.tree, obstacles });
    return { ...status, closed: true, issues: [] };
  }).pipe(Effect.scoped);

const roster = (workers: ReadonlyArray<SplitWorker>): string =>
  boundedList(workers.map(({ name, branch, claims }) => `${name}, on ${code(branch)}: ${claims.map(code).join(', ')}`));

const workerPrompt = (work: Work, brief: string, worker: SplitWorker, all: ReadonlyArray<SplitWorker>): string =>
  fillPrompt(workerTemplate, work, brief, {
    name: worker.name,
    branch: code(worker.branch),
    root: code([worker.worktree, work.spec.directory].filter(Boolean).join('/')),
    claims: boundedList(worker.claims.map(code)),
    others: roster(all.filter(({ name }) => name !== worker.name)),
  });

const integratorPrompt = (work: Work, brief: string, workers: ReadonlyArray<SplitWorker>): string =>
  fillPrompt(integratorTemplate, work, brief, { branch: code(work.branch), workers: roster(workers) });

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

const placeWorker = (work: Work, share: Share): Program<PlannedWorker> =>
  Effect.map(worktreePath(work, forWorker(work.id, share.name)), (worktree) => ({
    ...share,
    branch: forWorker(work.branch, share.name),
    worktree,
  }));

/** What is in the way of a new plan. `checkout` is the one that has the work's branch. */
const newPlanIssues = (
  work: Work,
  checkout: string,
  workers: ReadonlyArray<PlannedWorker>,
): Program<ReadonlyArray<Issue>> =>
  Effect.gen(function* () {
    const checkouts = new Set([yield* operatorCheckout(work), checkout]);
    const unclean = yield* Effect.forEach(checkouts, (each) => uncleanIssues(work, each));
    return [...unclean, ...(yield* Effect.forEach(workers, takenIssues))].flat();
  });

/** Makes each worktree that is unfinished or gone, and leaves the others alone. Safe to repeat after a crash. */
const prepareWorkers = (session: Session, { base, workers }: Split): Program<void> =>
  Effect.gen(function* () {
    const checkouts = yield* (yield* Git).checkouts;
    const retry = planCommand(session.id, workers);
    for (const { name, branch, worktree, prepared } of workers) {
      if (prepared && checkouts.some(({ path }) => path === worktree)) continue;
      yield* handle(SPLITS, session.id, { kind: 'start_worker', data: { name } });
      const tip = yield* tipOf(branch);
      if (!tip) yield* advanceBranch(branch, null, base);
      const loose = yield* setUpWorktree(session, { path: worktree, branch, tip: tip ?? base }, retry);
      const data = { name, worktree: (yield* holderOf(branch)) ?? worktree, loose };
      yield* handle(SPLITS, session.id, { kind: 'finish_worker', data });
    }
  });

const writePrompts = (work: Work, { workers }: Split): Program<void> =>
  Effect.gen(function* () {
    const files = yield* Files;
    const brief = yield* snapshotText(work, 'brief');
    yield* files.write(yield* promptPath(work.id), integratorPrompt(work, brief, workers));
    for (const worker of workers) {
      yield* files.write(yield* promptPath(work.id, worker.name), workerPrompt(work, brief, worker, workers));
    }
  });
