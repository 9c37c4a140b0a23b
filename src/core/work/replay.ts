import type { Issue } from '../issue.ts';
import { shortId } from '../text.ts';
import type { RecordedWorkEvent } from './events.ts';
import { fold } from './evolve.ts';
import { assess } from './gate.ts';
import type { Work } from './state.ts';
import { viewOf, type WorkView } from './view.ts';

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

function groundsOf({ candidate, validations, guards, held_out, review }: WorkView): ReadonlyArray<string> {
  const tree = `tree ${shortId(candidate?.tree ?? '')}`;
  return [
    ...validations.flatMap(({ id, status }) => (status === 'passed' ? [`${id} passed on ${tree}.`] : [])),
    ...guards.flatMap(({ guard, outcome, approval }) => {
      if (outcome === 'pass') return [`${guard} passed.`];
      return approval ? [`The ${approval.by} approved for ${guard}.`] : [];
    }),
    ...(held_out === 'passed' ? ['The held-out checks passed.'] : []),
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
