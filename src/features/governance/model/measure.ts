import { totalTokens } from '../../../core/work/agent-outcome.ts';
import type { RecordedWorkEvent } from '../../../core/work/events.ts';
import { evolve } from '../../../core/work/evolve.ts';
import type { Work } from '../../../core/work/state.ts';
import { statusOf, type WorkStatus } from '../../../core/work/status.ts';
import type { Counts, Mark } from './figures.ts';
import { type JudgedPass, judge, passMarks } from './passes.ts';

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
