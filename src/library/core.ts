// `assay-harness/core`: the rules, as pure functions. It runs wherever JavaScript does.

export { Census } from '../core/census/census.ts';
export { type CensusInput, readCensus } from '../core/census/read.ts';
export { parseConfig } from '../core/documents/config.ts';
export { parseContract } from '../core/documents/contract.ts';
export { parsePolicies } from '../core/documents/policy.ts';
export type { Parsed, Source } from '../core/documents/source.ts';
export { parseWorkflow } from '../core/documents/workflow.ts';
export { Concern, GuardVerdict } from '../core/guards/verdict.ts';
export { exitStatusOf, Issue, type IssueCode } from '../core/issue.ts';
export type { Violation } from '../core/ledger/format.ts';
export { Config } from '../core/spec/config.ts';
export { Contract, PolicyItem, Role, Validation, Workflow, WorkSpec } from '../core/spec/work-spec.ts';
export { checkInvariants } from '../core/streams/audit.ts';
export { type LedgerReading, readLedger, sealLedger } from '../core/streams/contents.ts';
export { decide, type WorkCommand, type WorkDecision } from '../core/work/decide.ts';
export {
  type DataOf,
  type RecordedWorkEvent,
  WORK_EVENTS,
  type WorkEvent,
  type WorkEventType,
} from '../core/work/events.ts';
export { evolve, fold } from '../core/work/evolve.ts';
export { assess, type GateFacts } from '../core/work/gate.ts';
export { narrate } from '../core/work/narrate.ts';
export { next, type RunFacts, type Step, type Stop } from '../core/work/next.ts';
export { AgentFailure, ReviewVerdict, Usage, ValidationResult } from '../core/work/records.ts';
export type { RunSummary } from '../core/work/replay.ts';
export { type Moment, replayTo } from '../core/work/replay.ts';
export type { Work } from '../core/work/state.ts';
export { statusOf, summaryOf, viewOf, WorkStatus, WorkSummary, type WorkView } from '../core/work/status.ts';
export { parsePlan } from '../features/campaign/model/plan/parse.ts';
export { FeatureSpec, FeatureStatus, Mode, Plan, ReviewPolicy } from '../features/campaign/model/plan/schema.ts';
