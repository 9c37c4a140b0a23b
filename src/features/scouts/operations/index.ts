export { type EscalateRequest, type Escalation, escalateWork } from './escalate.ts';
export {
  listScouts,
  type MarkScoutRequest,
  markScout,
  type RecordScoutRequest,
  recordScout,
  type ScoutRun,
} from './scouts.ts';
export {
  type PreparedScout,
  prepareScout,
  type RunScoutRequest,
  runScout,
  type ScoutRequest,
  scoutPrompt,
} from './send-scout.ts';
