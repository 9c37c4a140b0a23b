import type { ParallelEvent, PlannedWorker } from './events.ts';

export interface Worker extends PlannedWorker {
  readonly prepared: boolean;
  readonly loose: ReadonlyArray<string>;
}

/** How a work is shared out: the fold of its parallel stream. */
export interface Split {
  readonly base: string;
  readonly workers: ReadonlyArray<Worker>;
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

export const splitOf = (events: ReadonlyArray<ParallelEvent>): Split | null => events.reduce(evolve, null);
