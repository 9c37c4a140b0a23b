import type { Feature } from '../../engine/feature.ts';
import { HOOK_CHECKS } from './operations/doctor/hooks.ts';
import { PRIVACY_CHECKS } from './operations/doctor/privacy.ts';
import { TRACE_CHECKS } from './operations/doctor/traces.ts';

export const sessions: Feature = { doctor: [...HOOK_CHECKS, ...TRACE_CHECKS, ...PRIVACY_CHECKS] };

export { heading } from './commands/traces/render.ts';
export { type BasisKind, injectionRecord } from './model/hook/injection.ts';
export {
  type Lapse,
  OBSERVATION_VERSION,
  type Observation,
  observationId,
  type Rating,
} from './model/hook/observation.ts';
export { spoolFolder } from './model/hook/places.ts';
export { observationsIn } from './model/trace/record.ts';
export { entryOf, inheritedBy, type TraceEntry, violationsOf } from './model/trace/trace.ts';
export { DAY_MS, ofType, type Traced, wholePrompts } from './model/trace/turns.ts';
export { drainSpool } from './operations/traces/drain.ts';
export { pruneTraces } from './operations/traces/prune.ts';
export { listTraces } from './operations/traces/read.ts';
export { type Rewrite, rewriteObservations } from './operations/traces/rewrite.ts';
export { selectTurns } from './operations/traces/select.ts';
export { readStore, recordsIn, type StoredFile } from './operations/traces/store.ts';
