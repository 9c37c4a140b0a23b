import type { RecordedWorkEvent } from './events.ts';
import { evolve } from './evolve.ts';
import type { Work } from './state.ts';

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
