export { type EscalateRequest, type Escalation, escalateWork } from './escalate.ts';
export {
  listScouts,
  type MarkScoutRequest,
  markScout,
  type PreparedScout,
  prepareScout,
  type RecordScoutRequest,
  type RunScoutRequest,
  recordScout,
  runScout,
  type ScoutRequest,
  type ScoutRun,
  scoutPrompt,
} from './scouts.ts';
