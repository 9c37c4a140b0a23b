// Every operation. Each value here is also a method of the Promise API, so this file exports nothing else.

export { type Exported, type ExportRequest, exportLedgers } from '../engine/operations/ledger/export.ts';
export { type Migrated, migrateSchemas } from '../engine/operations/ledger/migrate.ts';
export { type Repair, type RepairRequest, repairLedger, repairLedgers } from '../engine/operations/ledger/repair.ts';
export { listRuns, type RunList } from '../engine/operations/ledger/runs.ts';
export {
  type LedgerListing,
  replayLedger,
  replayLedgerAt,
  showLedger,
  showLedgerAt,
} from '../engine/operations/ledger/show.ts';
export { ledgerStamp } from '../engine/operations/ledger/stamp.ts';
export { type LedgerStatus, ledgerStatus } from '../engine/operations/ledger/status.ts';
export { type SchemaCheck, validateSchemas } from '../engine/operations/ledger/validate-schemas.ts';
export { type LedgerCheck, verifyLedgers, verifyLedgersAt } from '../engine/operations/ledger/verify.ts';
export { type DoctorFinding, diagnoseProject } from '../engine/operations/project/doctor.ts';
export { type InitReport, type InitRequest, initProject } from '../engine/operations/project/init.ts';
export { type UpgradeReport, upgradeProject } from '../engine/operations/project/upgrade.ts';
export { abandonWork } from '../engine/operations/work/abandon.ts';
export { type Adapted, type AdaptRequest, adaptProposal } from '../engine/operations/work/adapt-proposal.ts';
export { type AmendRequest, amendWork } from '../engine/operations/work/amend.ts';
export { approveWork } from '../engine/operations/work/approve.ts';
export { type ArchiveRequest, archiveWork } from '../engine/operations/work/archive.ts';
export { captureWork, importReview } from '../engine/operations/work/by-hand.ts';
export { type Checked, checkWork } from '../engine/operations/work/check.ts';
export { type CreateRequest, createWork } from '../engine/operations/work/create.ts';
export { currentWork } from '../engine/operations/work/current.ts';
export { type CheckOffer, type DoRequest, doTask, preCommitOffer } from '../engine/operations/work/do.ts';
export { followWork } from '../engine/operations/work/follow.ts';
export { workHolder } from '../engine/operations/work/holder.ts';
export { inspectWork, type WorkReport } from '../engine/operations/work/inspect.ts';
export { listWorks, type Rebuilt, rebuildIndex, type WorkList } from '../engine/operations/work/list.ts';
export { type Preflight, prepareWork } from '../engine/operations/work/prepare.ts';
export { type PromptKind, type WorkContext, workContext, workPrompt } from '../engine/operations/work/prompt.ts';
export { type Pruned, type PruneItem, prune } from '../engine/operations/work/prune.ts';
export {
  passTranscript,
  validationOutput,
  workDiff,
  workEvents,
  workPlan,
  workText,
} from '../engine/operations/work/read.ts';
export { type CiResult, type CloseoutRequest, closeOutWork, recordCi } from '../engine/operations/work/remote-ci.ts';
export { type ReopenRequest, reopenWork } from '../engine/operations/work/reopen.ts';
export { type Handover, reportWork } from '../engine/operations/work/report.ts';
export { type RunOutcome, type RunRequest, reviewWork, runWork } from '../engine/operations/work/run.ts';
export { type ScaffoldRequest, scaffoldWork } from '../engine/operations/work/scaffold.ts';
export { stopWork } from '../engine/operations/work/stop.ts';
export { type Verification, verifyWork } from '../engine/operations/work/verify.ts';
export { runWatchdog, type WatchdogRequest } from '../engine/operations/work/watchdog.ts';
export {
  type AutodriveRequest,
  type AutodriveStatus,
  autodriveStatus,
  failAutodrive,
  resetAutodrive,
  setAutodrive,
} from '../features/campaign/operations/autodrive.ts';
export {
  type ChangeMove,
  listChangeUnits,
  moveChangeUnit,
  proposeChangeUnit,
} from '../features/campaign/operations/changes.ts';
export {
  type CheckpointOutcome,
  type CheckpointRequest,
  checkpointFeature,
} from '../features/campaign/operations/checkpoint.ts';
export {
  type AddFeatureRequest,
  addFeature,
  amendFeature,
  type FeatureAmendment,
  featureContract,
} from '../features/campaign/operations/features.ts';
export { approveCampaign, type CampaignRequest, initCampaign } from '../features/campaign/operations/init.ts';
export { landWork as mergeWork, mergeCampaign } from '../features/campaign/operations/merge.ts';
export { type CampaignArchive, type ResetRequest, resetCampaign } from '../features/campaign/operations/reset.ts';
export { type CampaignOutcome, type CampaignRunRequest, runCampaign } from '../features/campaign/operations/run.ts';
export {
  type CampaignReport,
  inspectCampaign,
  listCampaigns,
  type NextFeature,
  nextFeature,
  summarizeCampaign,
} from '../features/campaign/operations/status.ts';
export {
  type FeatureOutcome,
  type TransitionRequest,
  transitionFeature,
} from '../features/campaign/operations/transition.ts';
export { type CampaignValidation, validateCampaign } from '../features/campaign/operations/validate.ts';
export {
  addDebt,
  type DebtReport,
  type DebtRequest,
  listDebt,
  resolveDebt,
} from '../features/governance/operations/debt.ts';
export { addDecision, type DecisionRequest, listDecisions } from '../features/governance/operations/decisions.ts';
export { projectMetrics, reviewGovernance } from '../features/governance/operations/governance.ts';
export { type GovernanceStatus, governanceStatus } from '../features/governance/operations/governance-status.ts';
export { draftProposal, type ProposalRequest } from '../features/governance/operations/propose.ts';
export { exportKnowledge, type KnowledgeExport } from '../features/learning/operations/knowledge/export.ts';
export {
  type PruneKnowledgeRequest,
  pruneKnowledge,
  wipeKnowledge,
} from '../features/learning/operations/knowledge/prune.ts';
export {
  auditKnowledge,
  type KnowledgeStatus,
  knowledgeStatus,
  reconcileKnowledge,
} from '../features/learning/operations/knowledge/status.ts';
export { addMemory, importMemories } from '../features/learning/operations/memory/add.ts';
export { deleteMemory } from '../features/learning/operations/memory/delete.ts';
export { ingestMemories, suggestMemory } from '../features/learning/operations/memory/ingest.ts';
export { listMemories, memoryQueue, searchMemories, showMemory } from '../features/learning/operations/memory/read.ts';
export {
  expireMemories,
  governMemories,
  promoteMemory,
  rateMemory,
  rejectMemory,
} from '../features/learning/operations/memory/review.ts';
export { forgetRecipe, listRecipes } from '../features/learning/operations/recipe/recipes.ts';
export { budgetStatus, learnSkills } from '../features/learning/operations/reflector/learn.ts';
export { type RuntimeStatus, runtimeStatus } from '../features/learning/operations/runtime.ts';
export {
  injectionStats,
  listInjections,
  previewSkill,
  rateInjection,
  showInjection,
} from '../features/learning/operations/runtime-skill/injections.ts';
export { admitSkillFolder } from '../features/learning/operations/skill/admit.ts';
export {
  admitSkillScripts,
  promoteSkill,
  rateSkill,
  restoreSkill,
  withdrawSkill,
} from '../features/learning/operations/skill/changes.ts';
export { exportSkills } from '../features/learning/operations/skill/export.ts';
export { seedSkills } from '../features/learning/operations/skill/seed.ts';
export {
  listSkills,
  namesInjection,
  showSkill,
  skillHistory,
  skillStats,
} from '../features/learning/operations/skill/skills.ts';
export { type CaughtUp, catchUp } from '../features/learning/operations/worker.ts';
export {
  closeParallel,
  type ParallelRequest,
  type ParallelStatus,
  parallelStatus,
  planParallel,
} from '../features/parallel/operations/parallel.ts';
export { type EscalateRequest, type Escalation, escalateWork } from '../features/scouts/operations/escalate.ts';
export {
  listScouts,
  type MarkScoutRequest,
  markScout,
  type RecordScoutRequest,
  recordScout,
  type ScoutRun,
} from '../features/scouts/operations/scouts.ts';
export {
  type PreparedScout,
  prepareScout,
  type RunScoutRequest,
  runScout,
  type ScoutRequest,
  scoutPrompt,
} from '../features/scouts/operations/send-scout.ts';
export {
  installHooks,
  installPlugin,
  type PluginReport,
  type PluginRequest,
  uninstallHooks,
  uninstallPlugin,
} from '../features/sessions/operations/plugin/install.ts';
export { type SessionContext, sessionContext } from '../features/sessions/operations/session-context.ts';
export {
  auditTraces,
  type Drained,
  drainSpool,
  exportTraces,
  listTraces,
  type PrunedTraces,
  type PruneTracesRequest,
  pruneTraces,
  showTrace,
  summarizeTraces,
  type TraceAudit,
  type TraceExport,
  type TraceFilter,
  type TracePage,
  traceEvents,
} from '../features/sessions/operations/traces/read.ts';
