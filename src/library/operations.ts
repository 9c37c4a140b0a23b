// Every operation. Each value here is also a method of the Promise API, so this file exports nothing else.

export type { PruneItem } from '../engine/feature.ts';
export { type DoctorFinding, diagnoseProject } from '../engine/operations/doctor/doctor.ts';
export { type Exported, type ExportRequest, exportLedgers } from '../engine/operations/ledger/export.ts';
export { type Repair, type RepairRequest, repairLedger, repairLedgers } from '../engine/operations/ledger/repair.ts';
export {
  type LedgerListing,
  type LedgerStatus,
  ledgerStatus,
  listRuns,
  type RunList,
  replayLedger,
  replayLedgerAt,
  showLedger,
  showLedgerAt,
} from '../engine/operations/ledger/show.ts';
export { type LedgerCheck, verifyLedgers, verifyLedgersAt } from '../engine/operations/ledger/verify.ts';
export {
  type InitReport,
  type InitRequest,
  initProject,
  type UpgradeReport,
  upgradeProject,
} from '../engine/operations/project/init.ts';
export {
  type Migrated,
  migrateSchemas,
  type SchemaCheck,
  validateSchemas,
} from '../engine/operations/project/schemas.ts';
export { type Adapted, type AdaptRequest, adaptProposal } from '../engine/operations/work/adapt-proposal.ts';
export {
  type AmendRequest,
  amendWork,
  approveWork,
  type ReopenRequest,
  reopenWork,
} from '../engine/operations/work/amend.ts';
export {
  type ArchiveRequest,
  abandonWork,
  archiveWork,
  type CiResult,
  type CloseoutRequest,
  closeOutWork,
  recordCi,
} from '../engine/operations/work/archive.ts';
export {
  captureWork,
  importReview,
  type PromptKind,
  type WorkContext,
  workContext,
  workPrompt,
} from '../engine/operations/work/by-hand.ts';
export { type Checked, checkWork, type Verification, verifyWork } from '../engine/operations/work/check.ts';
export {
  type CreateRequest,
  createWork,
  type ScaffoldRequest,
  scaffoldWork,
} from '../engine/operations/work/create.ts';
export {
  type CheckOffer,
  type DoRequest,
  doTask,
  preCommitOffer,
  runWatchdog,
  type WatchdogRequest,
} from '../engine/operations/work/do.ts';
export { inspectWork, type WorkReport } from '../engine/operations/work/inspect.ts';
export { currentWork, listWorks, type Rebuilt, rebuildIndex, type WorkList } from '../engine/operations/work/list.ts';
export { type Pruned, prune } from '../engine/operations/work/prune.ts';
export {
  followWork,
  type Handover,
  passTranscript,
  reportWork,
  validationOutput,
  workDiff,
  workEvents,
  workHolder,
  workPlan,
  workText,
} from '../engine/operations/work/read.ts';
export {
  type Preflight,
  prepareWork,
  type RunOutcome,
  type RunRequest,
  reviewWork,
  runWork,
  stopWork,
} from '../engine/operations/work/run.ts';
export * from '../features/campaign/operations/index.ts';
export * from '../features/dashboard/operations/index.ts';
export * from '../features/governance/operations/index.ts';
export * from '../features/learning/operations/index.ts';
export * from '../features/parallel/operations/index.ts';
export * from '../features/scouts/operations/index.ts';
export * from '../features/sessions/operations/index.ts';
