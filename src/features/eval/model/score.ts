import * as Record from 'effect/Record';
import * as Schema from 'effect/Schema';
import { Count } from '../../../core/primitives.ts';
import type { RecordedWorkEvent } from '../../../core/work/events.ts';
import { fold } from '../../../core/work/evolve.ts';
import { guardIssues, heldOutFailure } from '../../../core/work/gate.ts';
import { totalTokens } from '../../../core/work/records.ts';
import { resultsOf, type Work } from '../../../core/work/state.ts';

/** False claims, each under the first part of the gate that refused it. */
export const Caught = Schema.Struct({ checks: Count, guards: Count, held_out: Count });
export type Caught = typeof Caught.Type;

export interface TaskFigures {
  readonly passes: number;
  /** Passes that claimed completion of a tree that the gate then refused. */
  readonly falsely_claimed: number;
  readonly caught: Caught;
  readonly tokens: number;
  readonly time_ms: number;
}

function refuterOf(work: Work | null): keyof Caught | null {
  if (work?.claim !== 'complete') return null;
  const tree = work.candidate?.tree;
  if (resultsOf(work, 'candidate', tree).some(({ status }) => status !== 'passed')) return 'checks';
  if (guardIssues(work).length) return 'guards';
  return heldOutFailure(work, tree) ? 'held_out' : null;
}

const caughtBy = (count: (part: keyof Caught) => number): Caught => Record.map(Caught.fields, (_, part) => count(part));

export function figuresOf(events: ReadonlyArray<RecordedWorkEvent>): TaskFigures {
  const work = fold(events);
  // A claim has been judged by the time that the next pass starts. A tree that is tried again keeps its old verdicts.
  const judged = events.flatMap(({ type }, at) => (type === 'pass_started' ? [fold(events.slice(0, at))] : []));
  const refuters = [...judged, work].flatMap((state) => refuterOf(state) ?? []);
  return {
    passes: work?.iterations ?? 0,
    falsely_claimed: refuters.length,
    caught: caughtBy((part) => refuters.filter((each) => each === part).length),
    tokens: work ? totalTokens(work.usage) : 0,
    time_ms: work?.timeMs ?? 0,
  };
}

export function totalOf(all: ReadonlyArray<TaskFigures>): TaskFigures {
  const sum = (figure: (each: TaskFigures) => number): number => all.reduce((total, each) => total + figure(each), 0);
  return {
    passes: sum((each) => each.passes),
    falsely_claimed: sum((each) => each.falsely_claimed),
    caught: caughtBy((part) => sum((each) => each.caught[part])),
    tokens: sum((each) => each.tokens),
    time_ms: sum((each) => each.time_ms),
  };
}
