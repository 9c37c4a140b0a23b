// Every operation. Each value here is also a method of the Promise API, so this file exports nothing else.

export { diagnoseProject } from '../engine/operations/doctor/doctor.ts';
export { exportLedgers } from '../engine/operations/ledger/export.ts';
export { repairLedger, repairLedgers } from '../engine/operations/ledger/repair.ts';
export {
  ledgerStatus,
  listRuns,
  replayLedger,
  replayLedgerAt,
  showLedger,
  showLedgerAt,
} from '../engine/operations/ledger/show.ts';
export { verifyLedgers, verifyLedgersAt } from '../engine/operations/ledger/verify.ts';
export { initProject, upgradeProject } from '../engine/operations/project/init.ts';
export { migrateSchemas, validateSchemas } from '../engine/operations/project/schemas.ts';
export { adaptProposal } from '../engine/operations/work/adapt-proposal.ts';
export { amendWork, approveWork, reopenWork } from '../engine/operations/work/amend.ts';
export { abandonWork, archiveWork, closeOutWork } from '../engine/operations/work/archive.ts';
export { captureWork, importReview, workContext, workPrompt } from '../engine/operations/work/by-hand.ts';
export { checkWork } from '../engine/operations/work/check.ts';
export { createWork, doTask, preCommitOffer, runWatchdog, scaffoldWork } from '../engine/operations/work/create.ts';
export { gateBranch } from '../engine/operations/work/gate-branch.ts';
export { inspectWork } from '../engine/operations/work/inspect.ts';
export { currentWork, listWorks, rebuildIndex } from '../engine/operations/work/list.ts';
export { prune } from '../engine/operations/work/prune.ts';
export {
  followWork,
  passTranscript,
  reportWork,
  validationOutput,
  workDiff,
  workEvents,
  workExam,
  workHolder,
  workPlan,
  workText,
} from '../engine/operations/work/read.ts';
export { recordCi } from '../engine/operations/work/record-ci.ts';
export { prepareWork, reviewWork, runWork, stopWork } from '../engine/operations/work/run.ts';
export { verifyWork } from '../engine/operations/work/verify.ts';
export * from '../features/campaign/operations/index.ts';
export * from '../features/dashboard/operations/index.ts';
export * from '../features/delivery/operations/index.ts';
export * from '../features/governance/operations/index.ts';
export * from '../features/learning/operations/index.ts';
export * from '../features/parallel/operations/index.ts';
export * from '../features/scouts/operations/index.ts';
export * from '../features/sessions/operations/index.ts';
