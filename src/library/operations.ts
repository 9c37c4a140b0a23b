// Every operation. Each value here is also a method of the Promise API, so this file exports nothing else.
export { abandonWork } from '../engine/operations/abandon.ts';
export { type AmendRequest, amendWork } from '../engine/operations/amend.ts';
export { approveWork } from '../engine/operations/approve.ts';
export { type ArchiveRequest, archiveWork } from '../engine/operations/archive.ts';
export { type Checked, checkWork } from '../engine/operations/check.ts';
export { type CreateRequest, createWork } from '../engine/operations/create.ts';
export { type CheckOffer, type DoRequest, doTask, preCommitOffer } from '../engine/operations/do.ts';
export { type Exported, type ExportRequest, exportLedgers } from '../engine/operations/export-ledgers.ts';
export { followWork } from '../engine/operations/follow.ts';
export { workHolder } from '../engine/operations/holder.ts';
export { type InitReport, type InitRequest, initProject } from '../engine/operations/init.ts';
export { inspectWork, type WorkReport } from '../engine/operations/inspect.ts';
export { type LedgerStatus, ledgerStatus } from '../engine/operations/ledger-status.ts';
export { listWorks, type Rebuilt, rebuildIndex, type WorkList } from '../engine/operations/list.ts';
export { listRuns, type RunList } from '../engine/operations/list-runs.ts';
export { mergeWork } from '../engine/operations/merge.ts';
export { type Migrated, migrateSchemas } from '../engine/operations/migrate.ts';
export { type Preflight, prepareWork } from '../engine/operations/prepare.ts';
export { type Pruned, type PruneItem, prune } from '../engine/operations/prune.ts';
export { passTranscript, validationOutput, workDiff, workEvents, workPlan } from '../engine/operations/read.ts';
export { type ReopenRequest, reopenWork } from '../engine/operations/reopen.ts';
export { type Repair, type RepairRequest, repairLedger, repairLedgers } from '../engine/operations/repair-ledger.ts';
export { type RunOutcome, type RunRequest, reviewWork, runWork } from '../engine/operations/run.ts';
export {
  type LedgerListing,
  replayLedger,
  replayLedgerAt,
  showLedger,
  showLedgerAt,
} from '../engine/operations/show-ledger.ts';
export { stopWork } from '../engine/operations/stop.ts';
export { type SchemaCheck, validateSchemas } from '../engine/operations/validate-schemas.ts';
export { type Verification, verifyWork } from '../engine/operations/verify.ts';
export { type LedgerCheck, verifyLedgers, verifyLedgersAt } from '../engine/operations/verify-ledgers.ts';
