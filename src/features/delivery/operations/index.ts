export type { IntakeRequest } from './intake.ts';
export { openPull, type PullReport, type PullRequest } from './open.ts';
export { type PullOutcome, syncPull } from './sync.ts';
export { doForgeTask, type ForgeTaskRequest, type IssueBrief, readIssue } from './task.ts';
export { intake, type Visit, type WatchRequest, watchPulls } from './watch.ts';
