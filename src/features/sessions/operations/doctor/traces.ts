import * as Effect from 'effect/Effect';
import { USER_CONFIG } from '../../../../core/places.ts';
import { plural } from '../../../../core/text.ts';
import { joinPath } from '../../../../core/tree.ts';
import { asWarning, type Check, info, ofHome, type Remark, warn } from '../../../../engine/doctor/check.ts';
import { requireHome } from '../../../../engine/home.ts';
import { readObserver } from '../../../../engine/inputs/user-settings.ts';
import type { Program } from '../../../../engine/program.ts';
import { countStatuses } from '../../model/trace/summary.ts';
import { selectTurns } from '../traces/select.ts';

const health: Program<ReadonlyArray<Remark>> = Effect.gen(function* () {
  const { turns, warnings } = yield* selectTurns({ everywhere: true });
  const { open, stale, failed } = countStatuses(turns);
  const hint =
    'See `assay traces audit`. Unless the agent was killed, its Stop hook does not fire. Pruning clears this.';
  return [
    info(`${plural(turns.length, 'trace')} in all projects: ${open} open, ${stale} stale, ${failed} failed.`),
    ...(stale ? [warn(`No end was seen of ${plural(stale, 'turn')}.`, hint, 'stalled')] : []),
    ...warnings.map(asWarning),
  ];
});

const observer: Program<ReadonlyArray<Remark>> = Effect.gen(function* () {
  const own = joinPath((yield* requireHome).folder, USER_CONFIG);
  return yield* Effect.match(readObserver, {
    // The project's files have a row of their own.
    onFailure: ({ issues }) => issues.filter(({ message }) => message.includes(own)).map(asWarning),
    onSuccess: ({ enabled, live_log }) => [
      info(enabled ? `It is on, and its live log is ${live_log ? 'on' : 'off'}.` : 'It is off.'),
    ],
  });
});

export const TRACE_CHECKS: ReadonlyArray<Check> = [
  { name: 'traces', topics: ['general'], needs: 'host', run: () => ofHome(health) },
  { name: 'observer', topics: ['general'], needs: 'folder', run: () => ofHome(observer) },
];
