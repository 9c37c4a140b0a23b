import * as Arr from 'effect/Array';
import * as Order from 'effect/Order';
import type { WorkStatus } from '../../../core/work/status.ts';
import { countsOf, type Figures, figuresOf } from './figures.ts';
import type { Measured } from './measure.ts';

export interface FlakyCheck {
  readonly id: string;
  readonly times: number;
  readonly tests: ReadonlyArray<string>;
}

/** A function of the ledgers alone: it holds no present time, and does not depend on their order. */
export interface Metrics {
  readonly totals: Figures;
  /** Each UTC day on which something was counted, the earliest first. */
  readonly days: ReadonlyArray<Figures & { readonly day: string }>;
  /** In the order of their creation. */
  readonly works: ReadonlyArray<
    Figures & { readonly id: string; readonly status: WorkStatus; readonly created_at: string }
  >;
  /** The most frequent first. */
  readonly flaky_checks: ReadonlyArray<FlakyCheck>;
}

const groupsOf = <A>(items: ReadonlyArray<A>, key: (item: A) => string): ReadonlyArray<readonly [string, A[]]> => {
  const groups = new Map<string, A[]>();
  for (const item of items) {
    const group = groups.get(key(item)) ?? [];
    groups.set(key(item), group);
    group.push(item);
  }
  return Arr.sortWith(groups, ([name]) => name, Order.string);
};

export const flakyChecks = (works: ReadonlyArray<Measured>): ReadonlyArray<FlakyCheck> =>
  groupsOf(
    works.flatMap(({ flakes }) => flakes),
    ({ id }) => id,
  )
    .map(([id, all]) => ({ id, times: all.length, tests: [...new Set(all.flatMap(({ tests }) => tests))].sort() }))
    .sort((a, b) => b.times - a.times);

export function metricsOf(measured: ReadonlyArray<Measured>): Metrics {
  const works = Arr.sortWith(measured, ({ createdAt, id }) => `${createdAt} ${id}`, Order.string);
  const marks = works.flatMap((work) => work.marks);
  return {
    totals: figuresOf(countsOf(marks)),
    days: groupsOf(marks, ({ at }) => at.slice(0, 10)).map(([day, ofDay]) => ({ day, ...figuresOf(countsOf(ofDay)) })),
    works: works.map(({ id, status, createdAt, marks: own }) => ({
      id,
      status,
      created_at: createdAt,
      ...figuresOf(countsOf(own)),
    })),
    flaky_checks: flakyChecks(works),
  };
}
