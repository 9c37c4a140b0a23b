// Every operation. Each value here is also a method of the Promise API, so this file exports nothing else.
export { abandonWork } from '../engine/operations/abandon.ts';
export { type Adapted, type AdaptRequest, adaptProposal } from '../engine/operations/adapt-proposal.ts';
export { type AmendRequest, amendWork } from '../engine/operations/amend.ts';
export { approveWork } from '../engine/operations/approve.ts';
export { type ArchiveRequest, archiveWork } from '../engine/operations/archive.ts';
export { captureWork, importReview } from '../engine/operations/by-hand.ts';
export {
  type AutodriveRequest,
  type AutodriveStatus,
  autodriveStatus,
  failAutodrive,
  resetAutodrive,
  setAutodrive,
} from '../engine/operations/campaign-autodrive.ts';
export {
  type ChangeMove,
  listChangeUnits,
  moveChangeUnit,
  proposeChangeUnit,
} from '../engine/operations/campaign-changes.ts';
export {
  type CheckpointOutcome,
  type CheckpointRequest,
  checkpointFeature,
} from '../engine/operations/campaign-checkpoint.ts';
export {
  type AddFeatureRequest,
  addFeature,
  amendFeature,
  type FeatureAmendment,
  featureContract,
} from '../engine/operations/campaign-features.ts';
export { approveCampaign, type CampaignRequest, initCampaign } from '../engine/operations/campaign-init.ts';
export { landWork as mergeWork, mergeCampaign } from '../engine/operations/campaign-merge.ts';
export { type CampaignArchive, type ResetRequest, resetCampaign } from '../engine/operations/campaign-reset.ts';
export { type CampaignOutcome, type CampaignRunRequest, runCampaign } from '../engine/operations/campaign-run.ts';
export {
  type CampaignReport,
  inspectCampaign,
  listCampaigns,
  type NextFeature,
  nextFeature,
  summarizeCampaign,
} from '../engine/operations/campaign-status.ts';
export {
  type FeatureOutcome,
  type TransitionRequest,
  transitionFeature,
} from '../engine/operations/campaign-transition.ts';
export { type CampaignValidation, validateCampaign } from '../engine/operations/campaign-validate.ts';
export { type Checked, checkWork } from '../engine/operations/check.ts';
export { type CreateRequest, createWork } from '../engine/operations/create.ts';
export { currentWork } from '../engine/operations/current.ts';
export { addDebt, type DebtReport, type DebtRequest, listDebt, resolveDebt } from '../engine/operations/debt.ts';
export { addDecision, type DecisionRequest, listDecisions } from '../engine/operations/decisions.ts';
export { type CheckOffer, type DoRequest, doTask, preCommitOffer } from '../engine/operations/do.ts';
export { type DoctorFinding, diagnoseProject } from '../engine/operations/doctor.ts';
export { type EscalateRequest, type Escalation, escalateWork } from '../engine/operations/escalate.ts';
export { type Exported, type ExportRequest, exportLedgers } from '../engine/operations/export-ledgers.ts';
export { followWork } from '../engine/operations/follow.ts';
export { projectMetrics, reviewGovernance } from '../engine/operations/governance.ts';
export { type GovernanceStatus, governanceStatus } from '../engine/operations/governance-status.ts';
export { workHolder } from '../engine/operations/holder.ts';
export { type InitReport, type InitRequest, initProject } from '../engine/operations/init.ts';
export {
  injectionStats,
  listInjections,
  previewSkill,
  rateInjection,
  showInjection,
} from '../engine/operations/injections.ts';
export { inspectWork, type WorkReport } from '../engine/operations/inspect.ts';
export { exportKnowledge, type KnowledgeExport } from '../engine/operations/knowledge-export.ts';
export { type PruneKnowledgeRequest, pruneKnowledge, wipeKnowledge } from '../engine/operations/knowledge-prune.ts';
export {
  auditKnowledge,
  type KnowledgeStatus,
  knowledgeStatus,
  reconcileKnowledge,
} from '../engine/operations/knowledge-status.ts';
export { budgetStatus, learnSkills } from '../engine/operations/learn.ts';
export { ledgerStamp } from '../engine/operations/ledger-stamp.ts';
export { type LedgerStatus, ledgerStatus } from '../engine/operations/ledger-status.ts';
export { listWorks, type Rebuilt, rebuildIndex, type WorkList } from '../engine/operations/list.ts';
export { listRuns, type RunList } from '../engine/operations/list-runs.ts';
export { addMemory, importMemories } from '../engine/operations/memory-add.ts';
export { deleteMemory } from '../engine/operations/memory-delete.ts';
export { ingestMemories, suggestMemory } from '../engine/operations/memory-ingest.ts';
export { listMemories, memoryQueue, searchMemories, showMemory } from '../engine/operations/memory-read.ts';
export {
  expireMemories,
  governMemories,
  promoteMemory,
  rateMemory,
  rejectMemory,
} from '../engine/operations/memory-review.ts';
export { type Migrated, migrateSchemas } from '../engine/operations/migrate.ts';
export {
  closeParallel,
  type ParallelRequest,
  type ParallelStatus,
  parallelStatus,
  planParallel,
} from '../engine/operations/parallel.ts';
export {
  installHooks,
  installPlugin,
  type PluginReport,
  type PluginRequest,
  uninstallHooks,
  uninstallPlugin,
} from '../engine/operations/plugin.ts';
export { type Preflight, prepareWork } from '../engine/operations/prepare.ts';
export { type PromptKind, type WorkContext, workContext, workPrompt } from '../engine/operations/prompt.ts';
export { draftProposal, type ProposalRequest } from '../engine/operations/propose.ts';
export { type Pruned, type PruneItem, prune } from '../engine/operations/prune.ts';
export {
  passTranscript,
  validationOutput,
  workDiff,
  workEvents,
  workPlan,
  workText,
} from '../engine/operations/read.ts';
export { forgetRecipe, listRecipes } from '../engine/operations/recipes.ts';
export { type CiResult, type CloseoutRequest, closeOutWork, recordCi } from '../engine/operations/remote-ci.ts';
export { type ReopenRequest, reopenWork } from '../engine/operations/reopen.ts';
export { type Repair, type RepairRequest, repairLedger, repairLedgers } from '../engine/operations/repair-ledger.ts';
export { type Handover, reportWork } from '../engine/operations/report.ts';
export { type RunOutcome, type RunRequest, reviewWork, runWork } from '../engine/operations/run.ts';
export { type RuntimeStatus, runtimeStatus } from '../engine/operations/runtime.ts';
export { type ScaffoldRequest, scaffoldWork } from '../engine/operations/scaffold.ts';
export {
  listScouts,
  type MarkScoutRequest,
  markScout,
  type RecordScoutRequest,
  recordScout,
  type ScoutRun,
} from '../engine/operations/scouts.ts';
export {
  type PreparedScout,
  prepareScout,
  type RunScoutRequest,
  runScout,
  type ScoutRequest,
  scoutPrompt,
} from '../engine/operations/send-scout.ts';
export { type SessionContext, sessionContext } from '../engine/operations/session-context.ts';
export {
  type LedgerListing,
  replayLedger,
  replayLedgerAt,
  showLedger,
  showLedgerAt,
} from '../engine/operations/show-ledger.ts';
export { admitSkillFolder } from '../engine/operations/skill-admit.ts';
export {
  admitSkillScripts,
  promoteSkill,
  rateSkill,
  restoreSkill,
  withdrawSkill,
} from '../engine/operations/skill-changes.ts';
export { exportSkills } from '../engine/operations/skill-export.ts';
export { seedSkills } from '../engine/operations/skill-seed.ts';
export { listSkills, namesInjection, showSkill, skillHistory, skillStats } from '../engine/operations/skills.ts';
export { stopWork } from '../engine/operations/stop.ts';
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
} from '../engine/operations/traces.ts';
export { type UpgradeReport, upgradeProject } from '../engine/operations/upgrade.ts';
export { type SchemaCheck, validateSchemas } from '../engine/operations/validate-schemas.ts';
export { type Verification, verifyWork } from '../engine/operations/verify.ts';
export { type LedgerCheck, verifyLedgers, verifyLedgersAt } from '../engine/operations/verify-ledgers.ts';
export { runWatchdog, type WatchdogRequest } from '../engine/operations/watchdog.ts';
export { type CaughtUp, catchUp } from '../engine/operations/worker.ts';
