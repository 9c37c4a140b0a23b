// `assay-harness`: the operations, what they run on, and the ways to extend them.
export { type AssayError, BadInput, failure, LedgerDamaged, Refused, Unavailable } from './core/errors.ts';
export { type Concern, concern } from './core/guards/verdict.ts';
export type { Issue, IssueCode } from './core/issue.ts';
export { type PromptRewriter, Prompts } from './engine/feature.ts';
export type { Document } from './engine/files.ts';
export { writeOutput } from './engine/files.ts';
export type { Guard, GuardContext, GuardReport } from './engine/guards/guard.ts';
export { ExtraGuards } from './engine/guards/registry.ts';
export type { Program, Services } from './engine/program.ts';
export { Observer, type Progress } from './engine/progress.ts';
export {
  type Meter,
  type TurnReport,
  type Worker,
  Workers,
  type WorkOrder,
} from './features/campaign/operations/workers.ts';
export { cleanPlayground, initPlayground, type PlaygroundChange } from './features/eval/operations/playground.ts';
export {
  type EvalReport,
  type EvalRequest,
  runEval,
  type SmokeReport,
  smokePlayground,
} from './features/eval/operations/run.ts';
export { type BenchmarkReport, benchmarkMemory } from './features/learning/adapters/benchmark.ts';
export type { Call } from './library/call.ts';
export { diagnoseHere, diagnoseHost, diagnoseRegistered, type ProjectDiagnosis } from './library/diagnose.ts';
export {
  type AsyncAgentReply,
  type AsyncAgentRequest,
  type AsyncGuardContext,
  defineAgent,
  defineGuard,
} from './library/extensions.ts';
export { type AssayOptions, liveLayer, unlocatedLayer } from './library/live.ts';
// The build puts each of these in a span: see library/traced.ts.
export * from './library/operations.ts';
export { type Assay, createAssay } from './library/promises.ts';
export { Agent, type AgentChoice, type AgentRequest, type AgentService, type AgentTurn } from './services/agent.ts';
export { Artifacts, type ArtifactsService } from './services/artifacts.ts';
export { Files, type FilesService, type WriteOptions } from './services/files.ts';
export { Git, type GitService } from './services/git.ts';
export { Index, type IndexService } from './services/index.ts';
export { Ledger, type LedgerService } from './services/ledger.ts';
export { Lock, type LockService } from './services/lock.ts';
export { Project, type ProjectLocation } from './services/project.ts';
export {
  type ProcessRequest,
  Runner,
  type RunnerService,
  type RunResult as ProcessResult,
} from './services/runner.ts';
export { Webhook, type WebhookService } from './services/webhook.ts';
