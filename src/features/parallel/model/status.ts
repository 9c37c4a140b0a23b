import { type Issue, issue } from '../../../core/issue.ts';
import { some } from '../../../core/text.ts';
import { planCommand } from './shares.ts';
import type { PlannedWorker } from './split.ts';

/** A worker as git finds it now. Changed paths are relative to the top of the repository. */
export interface WorkerStanding extends PlannedWorker {
  readonly state: 'unprepared' | 'missing' | 'off_branch' | 'dirty' | 'clean';
  readonly prompt_path: string;
  /** Since the plan was made, committed or not. */
  readonly changed: ReadonlyArray<string>;
  readonly uncommitted: ReadonlyArray<string>;
  readonly outside_claims: ReadonlyArray<string>;
  /** Its branch has commits that the work lacks. */
  readonly unmerged: boolean;
}

export interface SplitStanding {
  readonly work_id: string;
  readonly closed: boolean;
  readonly base: string;
  readonly integrator: {
    readonly branch: string;
    readonly checkout: string | null;
    readonly prompt_path: string;
    /** What the work's candidate changes outside the claims of all workers. */
    readonly outside_claims: ReadonlyArray<string>;
  };
  readonly workers: ReadonlyArray<WorkerStanding>;
}

/** Workers that are not where the plan put them. Once it is closed, they need not be. */
export function integrityIssues({ work_id, closed, workers }: SplitStanding): ReadonlyArray<Issue> {
  if (closed) return [];
  const replan = `Run \`${planCommand(work_id, workers)}\` to make it.`;
  return workers.flatMap(({ name, state, branch, worktree }) => {
    const broken = (fault: string, hint: string): [Issue] => [
      issue('branch_mismatch', `The worktree of ${name}, ${worktree}, ${fault}.`, hint),
    ];
    if (state === 'unprepared') return broken('is not ready', replan);
    if (state === 'missing') return broken('is gone', replan);
    return state === 'off_branch' ? broken(`is not on ${branch}`, `Run \`git switch ${branch}\` there.`) : [];
  });
}

/** What keeps a plan from closing, beside the work's own gate. */
export function closingIssues(standing: SplitStanding): ReadonlyArray<Issue> {
  const { work_id, integrator, workers } = standing;
  const dirty = workers
    .filter(({ state }) => state === 'dirty')
    .map(({ name, worktree, uncommitted }) =>
      issue(
        'dirty_tree',
        `The worker ${name} has uncommitted changes: ${some(uncommitted)}.`,
        `Commit or discard them in ${worktree}.`,
      ),
    );
  const strayed = issue(
    'guard_failed',
    `${work_id} changes what no worker claimed: ${some(integrator.outside_claims)}.`,
    `Undo that on ${integrator.branch}, and run \`assay work check ${work_id}\`.`,
  );
  return [...integrityIssues(standing), ...dirty, ...(integrator.outside_claims.length ? [strayed] : [])];
}
