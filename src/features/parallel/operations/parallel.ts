import * as Effect from 'effect/Effect';
import { failure } from '../../../core/errors.ts';
import type { Issue } from '../../../core/issue.ts';
import { relativeTo } from '../../../core/tree.ts';
import { finishedIssues } from '../../../core/work/decide.ts';
import { isFinished, type Work } from '../../../core/work/state.ts';
import { readFolded } from '../../../engine/ledger/history.ts';
import { openSession } from '../../../engine/ledger/open.ts';
import { reportWork } from '../../../engine/operations/work/report.ts';
import { orRefuse, type Program, refuseIf } from '../../../engine/program.ts';
import { holderOf, workTip } from '../../../engine/repository/refs.ts';
import { Git } from '../../../services/git.ts';
import { parseShares, planCommand, type Share } from '../model/shares.ts';
import type { Split } from '../model/split.ts';
import { closingIssues, integrityIssues, type SplitStanding } from '../model/standing.ts';
import { prepareWorkers, record, recordPlan, writePrompts } from './prepare.ts';
import { findSplit, survey } from './survey.ts';

export interface ParallelRequest {
  /** Claims are literal files and folders, relative to the project root. */
  readonly workers: ReadonlyArray<Share>;
}

export interface ParallelStatus extends SplitStanding {
  /** Workers whose worktree is unfinished, gone or on another branch. */
  readonly issues: ReadonlyArray<Issue>;
}

const readSplit = (id: string): Program<Split> =>
  Effect.filterOrFail(
    findSplit(id),
    (split) => split !== null,
    () => failure('not_found', `${id} has no parallel plan.`, 'Make one with `assay parallel plan`.'),
  );

const linksIn = ({ spec }: Work, commit: string): Program<ReadonlyArray<string>> =>
  Effect.flatMap(Git, (git) => git.files(commit)).pipe(
    Effect.map((files) =>
      files.flatMap(({ path, mode }) => (mode === '120000' && relativeTo(spec.directory, path)) || []),
    ),
  );

/** How the workers of a split work stand. Changes nothing. */
export const parallelStatus = (id: string): Program<ParallelStatus> =>
  Effect.gen(function* () {
    const { work } = yield* readFolded(id);
    const standing = yield* survey(work, yield* readSplit(id));
    return { ...standing, issues: isFinished(work) ? [] : integrityIssues(standing) };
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
    const earlier = yield* findSplit(id);
    const base = earlier?.base ?? (yield* workTip(work));
    const shares = yield* orRefuse(parseShares(workers, yield* linksIn(work, base)));
    if (!earlier) yield* recordPlan(work, checkout, base, shares);
    else if (earlier.closedAt || planCommand(id, earlier.workers) !== planCommand(id, shares)) {
      return yield* failure(
        'invalid_input',
        `${id} has ${earlier.closedAt ? 'a closed' : 'another'} parallel plan, and a work is split only once.`,
        `See it with \`assay parallel status --work-id ${id}\`, or split a new work.`,
      );
    }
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
    const standing = yield* survey(work, split);
    yield* refuseIf([...closingIssues(standing), ...(yield* reportWork(id)).reasons]);
    const tree = work.candidate?.tree;
    if (tree && tree !== split.closedAt) yield* record(id, { type: 'parallel_closed', data: { tree } });
    return { ...standing, closed: true, issues: [] };
  }).pipe(Effect.scoped);
