import type { Issue } from '../issue.ts';
import { shortId } from '../text.ts';
import type { DataOf, RecordedWorkEvent } from './events.ts';
import { evolve, fold } from './evolve.ts';
import { assess } from './gate.ts';
import { type RunOptions, totalTokens } from './records.ts';
import type { Work } from './state.ts';
import { viewOf, type WorkView } from './status.ts';

export interface RunSummary {
  /** `<work>@<n>` is the work's nth run. A ledger only grows, so the ID holds for good and in every clone. */
  readonly id: string;
  readonly work: string;
  readonly goal: RunOptions['goal'];
  readonly ending: DataOf<'run_ended'>['ending'] | 'running';
  readonly issues: ReadonlyArray<Issue>;
  readonly started_at: string;
  readonly ended_at: string | null;
  readonly first_seq: number;
  readonly last_seq: number;
  readonly passes: number;
  readonly tokens: number;
}

/** The work in a run's ID. `null` for any other text. */
export const workOfRun = (id: string): string | null => /^(.+)@\d+$/.exec(id)?.[1] ?? null;

const advanced = (run: RunSummary, { type, data, seq, at }: RecordedWorkEvent): RunSummary => ({
  ...run,
  ...(type === 'run_ended' && { ...data, ended_at: at }),
  last_seq: seq,
  passes: run.passes + (type === 'pass_finished' ? 1 : 0),
  tokens: run.tokens + ('usage' in data ? totalTokens(data.usage) : 0),
});

/** A work's runs, oldest first. */
export function runsOf(work: string, events: ReadonlyArray<RecordedWorkEvent>): ReadonlyArray<RunSummary> {
  const runs: RunSummary[] = [];
  for (const event of events) {
    const last = runs.at(-1);
    if (event.type === 'run_started') {
      runs.push({
        id: `${work}@${runs.length + 1}`,
        work,
        goal: event.data.options.goal,
        ending: 'running',
        issues: [],
        started_at: event.at,
        ended_at: null,
        first_seq: event.seq,
        last_seq: event.seq,
        passes: 0,
        tokens: 0,
      });
    } else if (last?.ending === 'running') {
      runs[runs.length - 1] = advanced(last, event);
    }
  }
  return runs;
}

/** One pass, and all that followed from it before the next. */
export interface Iteration {
  readonly pass: number;
  readonly events: ReadonlyArray<RecordedWorkEvent>;
  /** The work as those events left it. */
  readonly work: Work;
}

export function iterationsOf(events: ReadonlyArray<RecordedWorkEvent>): ReadonlyArray<Iteration> {
  const iterations = new Map<number, Iteration>();
  let work: Work | null = null;
  let pass = 0;
  for (const event of events) {
    work = evolve(work, event);
    if (event.type === 'pass_started') pass = event.data.pass;
    if (work && pass) iterations.set(pass, { pass, work, events: [...(iterations.get(pass)?.events ?? []), event] });
  }
  return [...iterations.values()];
}

/** A work just after one of its events, as far as the ledger alone can tell. */
export interface Moment {
  readonly event: RecordedWorkEvent;
  readonly work: WorkView;
  readonly gate: {
    readonly open: boolean;
    /** What kept it shut. */
    readonly obstacles: ReadonlyArray<Issue>;
    /** What spoke for the candidate, in words. */
    readonly grounds: ReadonlyArray<string>;
  };
}

function groundsOf({ candidate, validations, guards, held_out, exam, review }: WorkView): ReadonlyArray<string> {
  const tree = `tree ${shortId(candidate?.tree ?? '')}`;
  return [
    ...validations.flatMap(({ id, status }) => (status === 'passed' ? [`${id} passed on ${tree}.`] : [])),
    ...guards.flatMap(({ guard, outcome, approval }) => {
      if (outcome === 'pass') return [`${guard} passed.`];
      return approval ? [`The ${approval.by} approved for ${guard}.`] : [];
    }),
    ...(held_out === 'passed' ? ['The held-out checks passed.'] : []),
    ...(exam?.status === 'passed' ? ["The examiner's tests passed."] : []),
    ...(exam?.status === 'dismissed' ? ["The reviewer dismissed each of the examiner's tests that failed."] : []),
    ...(review?.result === 'PASS' ? [`The reviewer passed ${tree}.`] : []),
  ];
}

/** `state` is the fold up to and with `event`. */
export function momentAfter(event: RecordedWorkEvent, state: Work): Moment {
  const [work, obstacles] = [viewOf(state), assess(state)];
  return { event, work, gate: { open: !obstacles.length, obstacles, grounds: groundsOf(work) } };
}

/** The moment after event `seq`, by default the last. `null` if there is no such event. */
export function replayTo(events: ReadonlyArray<RecordedWorkEvent>, seq = events.at(-1)?.seq): Moment | null {
  const past = events.slice(0, events.findIndex((each) => each.seq === seq) + 1);
  const [event, state] = [past.at(-1), fold(past)];
  return event && state ? momentAfter(event, state) : null;
}
