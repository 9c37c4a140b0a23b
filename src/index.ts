// `assay-harness`: the operations, what they run on, and the ways to extend them.
export { BadInput, failure, LedgerDamaged, Refused, Unavailable } from './core/errors.ts';
export { type Concern, concern } from './core/guards/verdict.ts';
export type { Issue, IssueCode } from './core/issue.ts';
export { Prompts } from './engine/feature.ts';
export { ExtraGuards } from './engine/guards/registry.ts';
export { Observer } from './engine/progress.ts';
export { Workers } from './features/campaign/operations/workers.ts';
export { cleanPlayground, initPlayground } from './features/eval/operations/playground.ts';
export { runEval, smokePlayground } from './features/eval/operations/run.ts';
export { diagnoseHere, diagnoseHost, diagnoseRegistered } from './library/diagnose.ts';
export { defineAgent, defineGuard } from './library/extensions.ts';
export { liveLayer } from './library/live.ts';
// The build puts each of these in a span: see library/traced.ts.
export * from './library/operations.ts';
export { createAssay } from './library/promises.ts';
export { Agent } from './services/agent.ts';
export { Artifacts } from './services/artifacts.ts';
export { Files } from './services/files.ts';
export { Git } from './services/git.ts';
export { Index } from './services/index.ts';
export { Ledger } from './services/ledger.ts';
export { Lock } from './services/lock.ts';
export { Project } from './services/project.ts';
export { type ProcessRequest, Runner, type RunResult as ProcessResult } from './services/runner.ts';
export { Webhook } from './services/webhook.ts';

// The types that the exports above reach. `npm run api` writes the rest of this file.

export type { Census } from './core/census/census.ts';
export type { Commands } from './core/detect/commands.ts';
export type { PreCommit } from './core/detect/pre-commit.ts';
export type { Detected } from './core/detect/repository.ts';
export type { Recommendation } from './core/dossier/pages.ts';
export type { AssayError, ErrorFields } from './core/errors.ts';
export type { Mutation } from './core/guards/proof.ts';
export type { Exemptions } from './core/guards/verdict.ts';
export type { AnyEvent, Dated } from './core/ledger/format.ts';
export type { Treeish } from './core/primitives.ts';
export type { Attachment } from './core/prompts/work.ts';
export type { Clues, NeededGrant } from './core/sandbox/diagnose.ts';
export type {
  Access,
  AgentSandboxRequest,
  CommandRequest,
  Contents,
  KeptSetting,
  Policy,
  SandboxRequest,
  SandboxSite,
} from './core/sandbox/policy.ts';
export type { PathRule, Permission, SymbolicLink } from './core/sandbox/view.ts';
export type { HookAgent, ToolOutcome } from './core/shell/tool-call.ts';
export type { AgentProfile, AgentRole, ScoutRole } from './core/spec/config.ts';
export type { Change, TreeEdit, TreeEntry } from './core/tree.ts';
export type { ProcessOutcome } from './core/validation/outcome.ts';
export type { Rules } from './core/work/active-view.ts';
export type { ExamFailure } from './core/work/exam-paper.ts';
export type { Purpose } from './core/work/records.ts';
export type { CheckResult } from './engine/checks/run-checks.ts';
export type { DoctorRequest, DoctorTopic, Remark } from './engine/diagnosis.ts';
export type { Features, PromptRewriter, PruneItem } from './engine/feature.ts';
export type { Document } from './engine/files.ts';
export type { Guard, GuardContext, GuardReport } from './engine/guards/guard.ts';
export type { AtHome } from './engine/home-disk.ts';
export type { TaskDraft } from './engine/inputs/draft.ts';
export type { Documents } from './engine/inputs/snapshot.ts';
export type { OnDisk } from './engine/ledger/streams.ts';
export type { Diagnosis, DoctorFinding } from './engine/operations/doctor/doctor.ts';
export type { Exported, ExportRequest } from './engine/operations/ledger/export.ts';
export type { Repair, RepairRequest } from './engine/operations/ledger/repair.ts';
export type { LedgerListing, LedgerStatus, LedgerSummary, RunList } from './engine/operations/ledger/show.ts';
export type { ArtifactCount, LedgerCheck } from './engine/operations/ledger/verify.ts';
export type { InitReport, InitRequest, UpgradeReport } from './engine/operations/project/init.ts';
export type { AppliedFiles } from './engine/operations/project/owned-files.ts';
export type { Migrated, SchemaCheck } from './engine/operations/project/schemas.ts';
export type { Adapted, AdaptRequest } from './engine/operations/work/adapt-proposal.ts';
export type { AmendRequest, ReopenRequest } from './engine/operations/work/amend.ts';
export type { ArchiveRequest, CloseoutRequest } from './engine/operations/work/archive.ts';
export type { PromptKind, WorkContext } from './engine/operations/work/by-hand.ts';
export type { Checked } from './engine/operations/work/check.ts';
export type {
  CheckOffer,
  CreateRequest,
  DoRequest,
  ScaffoldRequest,
  WatchdogRequest,
} from './engine/operations/work/create.ts';
export type { GateOutcome, GateRequest } from './engine/operations/work/gate-branch.ts';
export type { WorkReport } from './engine/operations/work/inspect.ts';
export type { Rebuilt, WorkList } from './engine/operations/work/list.ts';
export type { MergeRequest } from './engine/operations/work/merge.ts';
export type { Pruned } from './engine/operations/work/prune.ts';
export type { Handover } from './engine/operations/work/read.ts';
export type { CiResult } from './engine/operations/work/record-ci.ts';
export type { Preflight, RunOutcome, RunRequest } from './engine/operations/work/run.ts';
export type { Verification, VerifyRequest } from './engine/operations/work/verify.ts';
export type { Privacy, PrivateFile, PrivateFiles } from './engine/privacy/carry.ts';
export type { FeatureServices, Program, Services } from './engine/program.ts';
export type { FeatureProgress, Progress } from './engine/progress.ts';
export type { Site } from './engine/repository/checkout.ts';
export type { StoredExam } from './engine/steps/exam.ts';
export type {
  CampaignData,
  CampaignEvent,
  CampaignLimits,
  ChangeStatus,
  CheckFailure,
  RecordedCampaignEvent,
} from './features/campaign/model/events.ts';
export type {
  BaselineStatus,
  CampaignEntry,
  CampaignStatus,
  CampaignView,
  FeatureView,
  ProgressCounts,
  SessionSummary,
} from './features/campaign/model/overview.ts';
export type { Autodrive, Campaign, CampaignMerge, ChangeUnit, Feature } from './features/campaign/model/state.ts';
export type { FeatureContract } from './features/campaign/model/views.ts';
export type { FinalReview } from './features/campaign/operations/autodrive.ts';
export type { FeatureChoice, FocusRequest } from './features/campaign/operations/features.ts';
export type { CampaignChoice } from './features/campaign/operations/store.ts';
export type { BranchDrift } from './features/campaign/operations/validate.ts';
export type { Meter, TurnReport, Worker, WorkOrder } from './features/campaign/operations/workers.ts';
export type { RoundLimits } from './features/delivery/operations/rounds.ts';
export type { Forge } from './features/delivery/operations/services.ts';
export type { Polling } from './features/delivery/operations/watch.ts';
export type { Caught, TaskFigures } from './features/eval/model/score.ts';
export type { Task } from './features/eval/operations/corpus.ts';
export type {
  PlaygroundChange,
  PlaygroundChangeRequest,
  PlaygroundRequest,
  Whereabouts,
} from './features/eval/operations/playground.ts';
export type {
  EvalReport,
  EvalRequest,
  ScenarioResult,
  SmokeReport,
  TaskScore,
} from './features/eval/operations/run.ts';
export type { Counts, FlakyCheck, Metrics, WorkFigures } from './features/governance/model/metrics.ts';
export type {
  Debt,
  GovernanceProposal,
  GovernanceReview,
  ProjectData,
  ProjectDecision,
  ProjectEvent,
  ReviewMode,
  Severity,
} from './features/governance/model/record.ts';
export type { EntryRequest } from './features/governance/operations/entries.ts';
export type { WithWarnings } from './features/governance/operations/governance.ts';
export type {
  AdviceSkipReason,
  Basis,
  Flaw,
  NoSkill,
  Part,
  RuntimeSkill,
  Withheld,
} from './features/learning/model/advice.ts';
export type { Injection } from './features/learning/model/injection.ts';
export type {
  Memory,
  MemoryKind,
  MemoryOutcome,
  MemoryReason,
  MemoryRecord,
  MemoryScope,
  MemoryStatus,
  ReviewedMemory,
} from './features/learning/model/memory/ledger.ts';
export type { SkippedStatement } from './features/learning/model/memory/statements.ts';
export type { RecipeOutcome } from './features/learning/model/recipes.ts';
export type { Budget, Finish } from './features/learning/model/reflector/ledger.ts';
export type { ReviewedOffer } from './features/learning/model/reflector/proposal.ts';
export type { Script, SkillContent } from './features/learning/model/skill/draft.ts';
export type {
  SkillEvent,
  SkillHistoryEntry,
  SkillKind,
  SkillOutcome,
  SkillRow,
  SkillStatus,
  Trust,
  Withdrawal,
} from './features/learning/model/skill/ledger.ts';
export type { Skipped, SkipReason } from './features/learning/model/skill/parse.ts';
export type { SourceQuote } from './features/learning/model/sources.ts';
export type { DeletedMemory, ErasedFromLearned, ScrubbedSkills } from './features/learning/operations/delete.ts';
export type { Extracted } from './features/learning/operations/extract.ts';
export type {
  InjectionFilter,
  InjectionStats,
  InjectionTarget,
  RateInjectionRequest,
  SkillPreview,
} from './features/learning/operations/injections.ts';
export type { Learned, LearnRequest, Lesson } from './features/learning/operations/learn.ts';
export type {
  GovernedMemories,
  GovernMemoriesRequest,
  ImportedMemories,
  MemoryFilter,
  MemoryHit,
  MemoryPage,
  MemoryReach,
  MemoryTarget,
  ShownMemory,
  StatementTerms,
} from './features/learning/operations/memories.ts';
export type { SeedChoice, Seeded, SeededSkill, SeedOptions } from './features/learning/operations/seed.ts';
export type { IndexChanges, Knowledge, Reflector } from './features/learning/operations/services.ts';
export type { ExportedFolder, ExportedSkill, SkillExportOptions } from './features/learning/operations/skill-export.ts';
export type { AdmitOptions } from './features/learning/operations/skill-import.ts';
export type {
  ForgetRecipesRequest,
  RecipeFilter,
  RecipeView,
  SkillChange,
  SkillCounts,
  SkillDetail,
  SkillFilter,
  SkillNote,
  SkillVersionChoice,
} from './features/learning/operations/skills.ts';
export type { Reconciled, Removed } from './features/learning/operations/upkeep.ts';
export type { Share } from './features/parallel/model/shares.ts';
export type { PlannedWorker, SplitStatus, WorkerStatus } from './features/parallel/model/split.ts';
export type { ScoutMark, ScoutStatus } from './features/scouts/model/advice.ts';
export type {
  BasisKind,
  Excerpt,
  Link,
  Observation,
  ObservationOf,
  Rating,
  ViolationCode,
  WorkflowViolation,
} from './features/sessions/model/hook/observation.ts';
export type { ProgramPaths } from './features/sessions/model/plugin/plugin-files.ts';
export type {
  CountsBy,
  Trace,
  TraceEntry,
  TraceFinding,
  TraceSpan,
  TraceSummary,
} from './features/sessions/model/trace/trace.ts';
export type { TraceStatus } from './features/sessions/model/trace/turns.ts';
export type { TurnPhase } from './features/sessions/model/turn/turn.ts';
export type { Changed } from './features/sessions/operations/plugin-install.ts';
export type { Self } from './features/sessions/operations/plugin-state.ts';
export type { TraceReading } from './features/sessions/operations/traces.ts';
export type { Call } from './library/call.ts';
export type { ProjectDiagnosis } from './library/diagnose.ts';
export type { AsyncAgentReply, AsyncAgentRequest, AsyncGuardContext } from './library/extensions.ts';
export type { AssayOptions, Replacement } from './library/live.ts';
export type { Assay, AssayMethods, Promised } from './library/promises.ts';
export type { AgentChoice, AgentRequest, AgentService, AgentTurn } from './services/agent.ts';
export type { ArtifactsService } from './services/artifacts.ts';
export type { FileInfo, FilesService, WriteOptions } from './services/files.ts';
export type {
  Answer,
  Checkout,
  GitService,
  Head,
  Nested,
  NewCommit,
  RefUpdate,
  Remote,
  RemoteAccess,
  Stash,
} from './services/git.ts';
export type { Home, HomeDisk, HomeDiskService, HomeService } from './services/home.ts';
export type { Host, HostService } from './services/host.ts';
export type { IndexRow, IndexService } from './services/index.ts';
export type { LedgerService, LedgerWrite, StreamStamp } from './services/ledger.ts';
export type { LockHolder, LockService } from './services/lock.ts';
export type { ProjectLocation } from './services/project.ts';
export type { RunnerService } from './services/runner.ts';
export type { Confinement, Sandbox, SandboxService } from './services/sandbox.ts';
export type { Delivery, Post, WebhookService } from './services/webhook.ts';
