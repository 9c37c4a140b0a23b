import type { RecordedWorkEvent } from '../../../core/work/events.ts';
import { evidenceIssues } from '../../../core/work/gate.ts';
import type { Work } from '../../../core/work/state.ts';
import type { Mark } from './figures.ts';

type Verdict = 'green' | 'red' | null;

/** One turn of the executor, and what the gate made of the tree that it left. */
export interface JudgedPass {
  readonly at: string;
  readonly claimed: boolean;
  readonly verdict: Verdict;
  /** False once the tree or the task has changed, so that nobody else's mending is credited to it. */
  readonly standing: boolean;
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
export function judge(
  passes: ReadonlyArray<JudgedPass>,
  event: RecordedWorkEvent,
  before: Work,
  after: Work,
): ReadonlyArray<JudgedPass> {
  if (event.type === 'pass_finished') {
    return [...passes, { at: event.at, claimed: event.data.claim === 'complete', verdict: null, standing: true }];
  }
  const last = passes.at(-1);
  if (!last?.standing || last.verdict === 'green') return passes;
  const update = supplants(event, before) ? { standing: false } : { verdict: verdictOn(after) ?? last.verdict };
  return passes.with(-1, { ...last, ...update });
}

export function passMarks(passes: ReadonlyArray<JudgedPass>): ReadonlyArray<Mark> {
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
