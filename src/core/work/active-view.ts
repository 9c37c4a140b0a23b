/** What the hook needs of a workflow or a work. Globs are relative to the project's root. */
export interface Rules {
  readonly protected_paths: ReadonlyArray<string>;
  /** The commands of its validations. */
  readonly checks: ReadonlyArray<string>;
}

/** An open work that has been checked out. The hook has no time to fold a ledger, so it reads these. */
export interface ActiveView extends Rules {
  readonly id: string;
  readonly branch: string;
  readonly directory: string;
  readonly worktree: boolean;
  readonly by_hand: boolean;
  readonly may_change: ReadonlyArray<string>;
}

/** Names a worker's branch or worktree after its work's. No work ID has a `+`, so no other work can want the name. */
export const forWorker = (workName: string, worker: string): string => `${workName}+${worker}`;
