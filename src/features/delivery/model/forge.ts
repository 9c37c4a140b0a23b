// What a forge holds, as plain data that is the same for each kind.

export type ForgeKind = 'github' | 'gitea';

export interface ForgeIssue {
  readonly number: number;
  readonly url: string;
  readonly title: string;
  readonly body: string;
  readonly author: string;
  readonly isOpen: boolean;
  /** Issues and pull requests share their numbers. */
  readonly isPull: boolean;
  readonly labels: ReadonlyArray<string>;
}

/** A comment under an issue or a pull request. Later ones have greater IDs. */
export interface Comment {
  readonly id: number;
  /** Empty for an account that is gone. */
  readonly author: string;
  readonly body: string;
}

/** A comment on a line of a pull request, in a review that has been submitted. */
export interface LineComment extends Comment {
  /** The ID of the first comment of its thread. */
  readonly thread: number;
  readonly path: string;
  readonly line: number | null;
  readonly isResolved: boolean;
}

/** A submitted review. Its comments on lines are listed apart. */
export interface PullReview extends Comment {
  readonly verdict: 'approved' | 'changes_requested' | 'commented' | 'dismissed';
  /** The commit that the reviewer saw. */
  readonly commit: string | null;
}

export interface PullText {
  /** Without the prefix by which a forge may mark a draft. */
  readonly title: string;
  readonly body: string;
  readonly isDraft: boolean;
}

export interface NewPull extends PullText {
  readonly branch: string;
  readonly base: string;
}

export interface Pull extends NewPull {
  readonly number: number;
  readonly url: string;
  readonly state: 'open' | 'closed' | 'merged';
  readonly headCommit: string;
  /** The commit that brought it to the base, once it is merged. */
  readonly mergeCommit: string | null;
}

export interface CommitStatus {
  readonly name: string;
  readonly status: 'passed' | 'failed' | 'pending';
  readonly description: string;
  readonly url: string | null;
}

/** The latest word of one commit status or check run. One that was skipped has passed, and one that was cancelled is pending. */
export interface RemoteCheck extends CommitStatus {
  /** By which the forge finds its log, if it keeps one. */
  readonly job: number | null;
}
