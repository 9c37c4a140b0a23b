import * as Arr from 'effect/Array';
import * as Order from 'effect/Order';
import * as Record from 'effect/Record';
import * as Schema from 'effect/Schema';
import { Count } from '../../../core/primitives.ts';
import type { RecordedWorkEvent } from '../../../core/work/events.ts';
import { evolve } from '../../../core/work/evolve.ts';
import { evidenceIssues } from '../../../core/work/gate.ts';
import { totalTokens } from '../../../core/work/records.ts';
import type { Work } from '../../../core/work/state.ts';
import { statusOf, type WorkStatus } from '../../../core/work/status.ts';

/** Every figure is a sum or a ratio of two, so a work, a day and a period are all measured in the same way. */
export const Counts = Schema.Struct({
  works_created: Count,
  works_merged: Count,
  works_abandoned: Count,
  /** Works with a pass that was found green or red; those with a green one; those whose first was green. */
  works_judged: Count,
  works_green: Count,
  works_green_at_once: Count,
  passes: Count,
  /** The passes of the works that became green, up to the first green one. */
  passes_until_green: Count,
  /** Passes that claimed completion and were judged, and those of them that were red. */
  claims: Count,
  false_claims: Count,
  reviews: Count,
  reviews_failed: Count,
  checks_run: Count,
  checks_flaky: Count,
  tokens: Count,
}).annotations({ identifier: 'Counts' });
export type Counts = typeof Counts.Type;

/** What one moment of a ledger adds to the counts. */
export interface Mark extends Partial<Counts> {
  readonly at: string;
}

/** A ratio is `null` where there is nothing to divide by. */
export interface WorkFigures extends Counts {
  readonly first_pass_rate: number | null;
  readonly passes_to_green: number | null;
  readonly false_claim_rate: number | null;
  readonly flaky_rate: number | null;
}

export const countsOf = (marks: ReadonlyArray<Mark>): Counts =>
  Record.map(Counts.fields, (_, name) => marks.reduce((sum, mark) => sum + (mark[name] ?? 0), 0));

const ratio = (part: number, whole: number): number | null => (whole ? part / whole : null);

export const figuresOf = (counts: Counts): WorkFigures => ({
  first_pass_rate: ratio(counts.works_green_at_once, counts.works_judged),
  passes_to_green: ratio(counts.passes_until_green, counts.works_green),
  false_claim_rate: ratio(counts.false_claims, counts.claims),
  flaky_rate: ratio(counts.checks_flaky, counts.checks_run),
  ...counts,
});

type Verdict = 'green' | 'red' | null;

/** One turn of the executor, and what the gate made of the tree that it left. */
interface JudgedPass {
  readonly at: string;
  readonly claimed: boolean;
  readonly verdict: Verdict;
  /** False once the tree or the task has changed, so that nobody else's repair is credited to it. */
  readonly current: boolean;
}

function verdictOn(work: Work): Verdict {
  if (work.uncaptured) return null;
  const issues = evidenceIssues(work);
  if (!issues.length) return 'green';
  return issues.some(({ code }) => code !== 'evidence_stale') ? 'red' : null;
}

const supplants = (event: RecordedWorkEvent, before: Work): boolean =>
  event.type === 'tree_captured'
    ? event.data.by !== 'executor' && event.data.candidate.tree !== before.candidate?.tree
    : event.type === 'pass_started' || event.type === 'work_amended' || event.type === 'base_merged';

/** Folds one event into a work's passes. A red tree that is later found green, unchanged, was green. */
function judge(
  passes: ReadonlyArray<JudgedPass>,
  event: RecordedWorkEvent,
  before: Work,
  after: Work,
): ReadonlyArray<JudgedPass> {
  if (event.type === 'pass_finished') {
    return [...passes, { at: event.at, claimed: event.data.claim === 'complete', verdict: null, current: true }];
  }
  const last = passes.at(-1);
  if (!last?.current || last.verdict === 'green') return passes;
  const update = supplants(event, before) ? { current: false } : { verdict: verdictOn(after) ?? last.verdict };
  return passes.with(-1, { ...last, ...update });
}

function passMarks(passes: ReadonlyArray<JudgedPass>): ReadonlyArray<Mark> {
  const firstJudged = passes.findIndex(({ verdict }) => verdict !== null);
  const firstGreen = passes.findIndex(({ verdict }) => verdict === 'green');
  return passes.map(({ at, claimed, verdict }, index) => ({
    at,
    passes: 1,
    claims: Number(claimed && verdict !== null),
    false_claims: Number(claimed && verdict === 'red'),
    works_judged: Number(index === firstJudged),
    ...(index === firstGreen && {
      works_green: 1,
      works_green_at_once: Number(index === 0),
      passes_until_green: index + 1,
    }),
  }));
}

/** A validation that failed, and then passed on the same tree. */
interface Flake {
  readonly at: string;
  readonly id: string;
  readonly tests: ReadonlyArray<string>;
}

/** All that the metrics keep of one work's ledger. */
export interface Measured {
  readonly id: string;
  readonly status: WorkStatus;
  readonly createdAt: string;
  readonly marks: ReadonlyArray<Mark>;
  readonly flakes: ReadonlyArray<Flake>;
}

function countedIn({ type, data }: RecordedWorkEvent): Partial<Counts> | null {
  if (type === 'work_created') return { works_created: 1 };
  if (type === 'work_merged') return { works_merged: 1 };
  if (type === 'merge_undone') return { works_merged: -1 };
  if (type === 'work_abandoned') return { works_abandoned: 1 };
  if (type === 'review_recorded') return { reviews: 1, reviews_failed: Number(data.result === 'FIX_REQUIRED') };
  if (type === 'validation_recorded' && !data.reused) return { checks_run: 1, checks_flaky: Number(data.flaky) };
  return null;
}

const flakesIn = ({ type, data, at }: RecordedWorkEvent): ReadonlyArray<Flake> =>
  type === 'validation_recorded' && data.flaky && !data.reused ? [{ at, id: data.id, tests: data.flaky_tests }] : [];

/** `null` if the events create no work. */
export function measure(events: ReadonlyArray<RecordedWorkEvent>): Measured | null {
  const marks: Mark[] = [];
  let passes: ReadonlyArray<JudgedPass> = [];
  let work: Work | null = null;
  for (const event of events) {
    const after = evolve(work, event);
    if (!after) return null;
    const before = work ?? after;
    const counted = countedIn(event);
    const tokens = totalTokens(after.usage) - totalTokens(before.usage);
    if (counted || tokens) marks.push({ at: event.at, ...counted, tokens });
    passes = judge(passes, event, before, after);
    work = after;
  }
  return (
    work && {
      id: work.id,
      status: statusOf(work),
      createdAt: work.createdAt,
      marks: [...marks, ...passMarks(passes)],
      flakes: events.flatMap(flakesIn),
    }
  );
}

export interface FlakyCheck {
  readonly id: string;
  readonly times: number;
  readonly tests: ReadonlyArray<string>;
}

/** A function of the ledgers alone: it holds no present time, and does not depend on their order. */
export interface Metrics {
  readonly totals: WorkFigures;
  /** Each UTC day on which something was counted, the earliest first. */
  readonly days: ReadonlyArray<WorkFigures & { readonly day: string }>;
  /** In the order of their creation. */
  readonly works: ReadonlyArray<
    WorkFigures & { readonly id: string; readonly status: WorkStatus; readonly created_at: string }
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
