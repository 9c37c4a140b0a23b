import type { FeaturePorts } from '../../engine/feature.ts';
import { SESSION_CHECKS } from './operations/doctor.ts';

export const sessions: FeaturePorts = { doctor: SESSION_CHECKS };

export {
  type BasisKind,
  injectionRecord,
  OBSERVATION_VERSION,
  type Observation,
  observationId,
  RATING_TARGETS,
  type Rating,
} from './model/hook/observation.ts';
export { spoolFolder } from './model/hook/places.ts';
export { observationsIn } from './model/trace/schema.ts';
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
