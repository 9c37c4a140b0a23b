import * as Schema from 'effect/Schema';
import { type Issue, issue } from '../../../core/issue.ts';
import { type CommandRules, deciderFrom, record, refuse, unless } from '../../../core/ledger/decider.ts';
import { defineStream, type EventOf, type StreamKind, v1 } from '../../../core/ledger/format.ts';
import { CommitId, Strings, TreeId, type WorkId } from '../../../core/primitives.ts';
import { shortId, some } from '../../../core/text.ts';
import { planCommand } from './shares.ts';

const PlannedWorker = Schema.Struct({
  name: Schema.String,
  /** Files and folders, relative to the project root. */
  claims: Strings,
  branch: Schema.String,
  worktree: Schema.String,
});
export type PlannedWorker = typeof PlannedWorker.Type;

const PARALLEL_EVENTS = {
  parallel_planned: v1({
    work: Schema.String,
    /** The commit from which every worker starts. */
    base: CommitId,
    workers: Schema.Array(PlannedWorker),
  }),
  worker_started: v1({ name: Schema.String }),
  worker_prepared: v1({
    name: Schema.String,
    /** As git names it, with links resolved. */
    worktree: Schema.String,
    /** What Carry and Setup made there, and git does not ignore. */
    loose: Strings,
  }),
  parallel_closed: v1({ tree: TreeId }),
} as const;

export type ParallelEvent = EventOf<typeof PARALLEL_EVENTS>;

/** One stream for each work that was split by hand. The work's gate does not read it. */
export const PARALLEL_STREAMS: StreamKind<ParallelEvent> = defineStream(PARALLEL_EVENTS, {
  name: 'parallel',
  folder: 'parallel',
  opens: ({ type, data }) => (type === 'parallel_planned' ? data.work : null),
  narrate: {
    parallel_planned: (data) => `Split ${data.work} between ${some(data.workers.map(({ name }) => name))}.`,
    worker_started: (data) => `Began to make the worktree of ${data.name}.`,
    worker_prepared: (data) => `The worktree of ${data.name} is ready.`,
    parallel_closed: (data) => `Closed the plan at tree ${shortId(data.tree)}.`,
  },
});

export interface SplitWorker extends PlannedWorker {
  readonly prepared: boolean;
  readonly loose: ReadonlyArray<string>;
}

/** How a work is shared out: the fold of its parallel stream. */
export interface Split {
  readonly base: string;
  readonly workers: ReadonlyArray<SplitWorker>;
  /** The work's tree when the plan was last closed. */
  readonly closedAt: string | null;
}

function evolve(split: Split | null, { type, data }: ParallelEvent): Split | null {
  if (type === 'parallel_planned') {
    const workers = data.workers.map((worker) => ({ ...worker, prepared: false, loose: [] }));
    return { base: data.base, workers, closedAt: null };
  }
  if (!split) return null;
  if (type === 'parallel_closed') return { ...split, closedAt: data.tree };
  const change = { ...data, prepared: type === 'worker_prepared' };
  return { ...split, workers: split.workers.map((each) => (each.name === data.name ? { ...each, ...change } : each)) };
}

type With<Type extends ParallelEvent['type']> = Pick<Extract<ParallelEvent, { type: Type }>, 'data'>;

const RULES = {
  plan: (split, { data }: With<'parallel_planned'>) => {
    const { work, workers } = data;
    if (!split) return record({ type: 'parallel_planned', data });
    if (!split.closedAt && planCommand(work, split.workers) === planCommand(work, workers)) return record();
    const message = `${work} has ${split.closedAt ? 'a closed' : 'another'} parallel plan, and a work is split only once.`;
    return refuse(
      'invalid_input',
      message,
      `See it with \`assay parallel status --work-id ${work}\`, or split a new work.`,
    );
  },
  start_worker: (_, { data }: With<'worker_started'>) => record({ type: 'worker_started', data }),
  finish_worker: (_, { data }: With<'worker_prepared'>) => record({ type: 'worker_prepared', data }),
  /** `obstacles` are those of the workers and of the work's own gate. */
  close: (split, { tree, obstacles }: { tree: TreeId | undefined; obstacles: ReadonlyArray<Issue> }) =>
    tree && tree !== split?.closedAt
      ? unless(obstacles, { type: 'parallel_closed', data: { tree } })
      : unless(obstacles),
} satisfies CommandRules<Split | null, ParallelEvent>;

export const SPLITS = {
  kind: PARALLEL_STREAMS,
  decider: deciderFrom<Split | null, ParallelEvent, typeof RULES>(null, evolve, RULES),
};

/** A worker as git finds it now. Changed paths are relative to the top of the repository. */
export interface WorkerStatus extends PlannedWorker {
  readonly state: 'unprepared' | 'missing' | 'off_branch' | 'dirty' | 'clean';
  readonly prompt_path: string;
  /** Since the plan was made, committed or not. */
  readonly changed: ReadonlyArray<string>;
  readonly uncommitted: ReadonlyArray<string>;
  readonly outside_claims: ReadonlyArray<string>;
  /** Its branch has commits that the work lacks. */
  readonly unmerged: boolean;
}

export interface SplitStatus {
  readonly work_id: WorkId;
  readonly closed: boolean;
  readonly base: string;
  readonly integrator: {
    readonly branch: string;
    readonly checkout: string | null;
    readonly prompt_path: string;
    /** What the work's candidate changes outside the claims of all workers. */
    readonly outside_claims: ReadonlyArray<string>;
  };
  readonly workers: ReadonlyArray<WorkerStatus>;
}

/** Workers that are not where the plan put them. Once it is closed, they need not be. */
export function integrityIssues({ work_id, closed, workers }: SplitStatus): ReadonlyArray<Issue> {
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
export function closingIssues(status: SplitStatus): ReadonlyArray<Issue> {
  const { work_id, integrator, workers } = status;
  const dirty = workers
    .filter(({ state }) => state === 'dirty')
    .map(({ name, worktree, uncommitted }) =>
      issue(
        'dirty_tree',
        `The worker ${name} has uncommitted changes: ${some(uncommitted)}.`,
        `Commit or discard them in ${worktree}.`,
      ),
    );
  const outside = issue(
    'guard_failed',
    `${work_id} changes what no worker claimed: ${some(integrator.outside_claims)}.`,
    `Undo that on ${integrator.branch}, and run \`assay work check ${work_id}\`.`,
  );
  return [...integrityIssues(status), ...dirty, ...(integrator.outside_claims.length ? [outside] : [])];
}
