// `assay-harness/core`: the rules, as pure functions. It runs wherever JavaScript does.

export { parseConfig } from '../core/documents/config.ts';
export { parseContract } from '../core/documents/contract.ts';
export { parsePolicies } from '../core/documents/policy.ts';
export { parseWorkflow } from '../core/documents/workflow.ts';
export type { Concern } from '../core/guards/verdict.ts';
export { exitStatusOf, type Issue, type IssueCode } from '../core/issue.ts';
export { Config } from '../core/spec/config.ts';
export { Contract, type Role, Workflow, WorkSpec } from '../core/spec/work-spec.ts';
export { checkInvariants } from '../core/streams/audit.ts';
export { readLedger, sealLedger } from '../core/streams/contents.ts';
export { decide } from '../core/work/decide.ts';
export { WORK_EVENTS } from '../core/work/events.ts';
export { evolve, fold } from '../core/work/evolve.ts';
export { assess } from '../core/work/gate.ts';
export { narrate } from '../core/work/narrate.ts';
export { next } from '../core/work/next.ts';
export type { AgentFailure } from '../core/work/records.ts';
export { type RunSummary, replayTo } from '../core/work/replay.ts';
export { statusOf, viewOf } from '../core/work/status.ts';
export { parsePlan } from '../features/campaign/model/plan/parse.ts';
export { type FeatureSpec, type FeatureStatus, type Mode, Plan } from '../features/campaign/model/plan/schema.ts';

// The types that the exports above reach. `npm run api` writes the rest of this file.

export type { Totals } from '../core/census/census.ts';
export type { Parsed, Source } from '../core/documents/source.ts';
export type { Unwitnessed, Witness } from '../core/guards/proof.ts';
export type { Approval, Declaration, GuardVerdict, WatchedChange } from '../core/guards/verdict.ts';
export type { Decision } from '../core/ledger/decider.ts';
export type { Catalogue, EventKind, EventOf, Recorded, Violation } from '../core/ledger/format.ts';
export type { Branded, CommitId, TreeId, WorkId } from '../core/primitives.ts';
export type { Grants, PolicyItem, Validation } from '../core/spec/work-spec.ts';
export type { LedgerReading } from '../core/streams/contents.ts';
export type {
  CatchUpCommand,
  EngineCommand,
  OperatorCommand,
  WorkCommand,
  WorkDecision,
  WorkObservation,
} from '../core/work/decide.ts';
export type { DataOf, RecordedWorkEvent, WorkEvent, WorkEventType } from '../core/work/events.ts';
export type { ObligationEvidence } from '../core/work/evidence.ts';
export type { ExamView } from '../core/work/exam.ts';
export type { GateFacts } from '../core/work/gate.ts';
export type { LeftOut } from '../core/work/left-out.ts';
export type { RunFacts, Step, Stop } from '../core/work/next.ts';
export type { RequirementProof } from '../core/work/proof.ts';
export type {
  Blocker,
  Citation,
  Dismissal,
  Origin,
  Point,
  ReviewVerdict,
  RunOptions,
  Usage,
  ValidationResult,
} from '../core/work/records.ts';
export type { Moment } from '../core/work/replay.ts';
export type { Finding, Spent, StoredResult, Work } from '../core/work/state.ts';
export type { GuardView, ValidationView, WorkStatus, WorkSummary, WorkView } from '../core/work/status.ts';
