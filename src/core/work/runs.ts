import type { Issue } from '../issue.ts';
import { totalTokens } from './agent-outcome.ts';
import type { DataOf, RecordedWorkEvent } from './events.ts';
import type { RunOptions } from './records.ts';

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
