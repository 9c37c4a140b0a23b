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
export * from '../features/campaign/operations/index.ts';
export * from '../features/dashboard/operations/index.ts';
export * from '../features/governance/operations/index.ts';
export * from '../features/learning/operations/index.ts';
export * from '../features/parallel/operations/index.ts';
export * from '../features/scouts/operations/index.ts';
export * from '../features/sessions/operations/index.ts';
