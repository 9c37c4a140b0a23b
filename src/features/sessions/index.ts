import type { Feature } from '../../engine/feature.ts';
import { SESSION_CHECKS } from './operations/doctor.ts';

export const sessions: Feature = { doctor: SESSION_CHECKS };

export { heading } from './commands/trace-text.ts';
export {
  type BasisKind,
  injectionRecord,
  OBSERVATION_VERSION,
  type Observation,
  observationId,
  type Rating,
  type WorkflowViolation,
} from './model/hook/observation.ts';
export { spoolFolder } from './model/hook/places.ts';
export { observationsIn } from './model/trace/schema.ts';
export { entryOf, inheritedBy, type TraceEntry, violationsOf } from './model/trace/trace.ts';
export { DAY_MS, ofType, type Traced, wholePrompts } from './model/trace/turns.ts';
export {
  drainSpool,
  pruneTraces,
  type Rewrite,
  readStore,
  recordsIn,
  rewriteObservations,
  type StoredFile,
} from './operations/trace-store.ts';
export { listTraces, selectTurns } from './operations/traces.ts';
