import * as Effect from 'effect/Effect';
import type { Issue } from '../../../core/issue.ts';
import type { Program } from '../../../engine/program.ts';
import { readObserver } from '../../../engine/settings.ts';
import type { WorkflowViolation } from '../model/hook/observation.ts';
import { entryOf, inheritedBy, type TraceEntry, violationsOf } from '../model/trace/trace.ts';
import { selectTurns } from './traces.ts';

export interface RuntimeStatus {
  /** `null` if the settings cannot be read. */
  readonly observer_enabled: boolean | null;
  /** The turn that was last active in this project. */
  readonly turn: TraceEntry | null;
  /** The turns that other sessions have under way. */
  readonly others: ReadonlyArray<TraceEntry>;
  /** What stands against all of these. `inherited`: the turn before left it. */
  readonly violations: ReadonlyArray<WorkflowViolation & { readonly trace: string; readonly inherited: boolean }>;
  readonly warnings: ReadonlyArray<Issue>;
}

/** A live session's last turn is in the spool. One that has just ended may lie across midnight. */
const DAYS_READ = 2;

export const runtimeStatus: Program<RuntimeStatus> = Effect.gen(function* () {
  const { turns, warnings } = yield* selectTurns({}, DAYS_READ);
  const settings = yield* Effect.match(readObserver, {
    onSuccess: ({ enabled }) => ({ enabled, issues: [] }),
    onFailure: ({ issues }) => ({ enabled: null, issues }),
  });
  const present = turns
    .filter(({ next }) => next === null)
    .sort((a, b) => (a.latest.id < b.latest.id ? 1 : -1))
    .filter(({ status }, at) => at === 0 || status === 'open');
  const [turn = null, ...others] = present.map(entryOf);
  return {
    observer_enabled: settings.enabled,
    turn,
    others,
    violations: present.flatMap((each) => [
      ...inheritedBy(each).map((violation) => ({ ...violation, trace: each.id, inherited: true })),
      ...violationsOf(each).map((violation) => ({ ...violation, trace: each.id, inherited: false })),
    ]),
    warnings: [...settings.issues, ...warnings],
  };
});
