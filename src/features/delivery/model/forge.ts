// What a forge holds, as plain data that is the same for each kind.

import { oneLine } from '../../../core/text.ts';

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

/** The last time that a label was put on an issue. A name is empty where the forge does not tell it. */
export interface Labelling {
  readonly by: string;
  /** Who has changed the title or the body since, or may have. */
  readonly editors: ReadonlyArray<string>;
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

/** GitHub refuses a longer comment or body. A client shortens titles and descriptions, and never a body. */
export const MOST_BODY_CHARS = 65_536;

/** Forges tell neither accounts, repositories nor labels apart by case. */
export const isSameName = (a: string, b: string): boolean => a.toLowerCase() === b.toLowerCase();

const DRAFT_PREFIX = /^(?:\s*(?:WIP:|\[WIP\]))+\s*/i;

/** Reads a title as Gitea does, and as people do where a repository allows no drafts. */
export const readTitle = (title: string): Pick<PullText, 'title' | 'isDraft'> => ({
  title: title.replace(DRAFT_PREFIX, ''),
  isDraft: DRAFT_PREFIX.test(title),
});

/** One line that either forge takes. */
export const writeTitle = (title: string, isMarked: boolean): string =>
  oneLine(`${isMarked ? 'WIP: ' : ''}${readTitle(title).title}`, 255);

/** A status as both forges take it. GitHub's description holds 140 characters, and none of four bytes. */
export const writeStatus = ({ name, status, description, url }: CommitStatus) =>
  ({
    context: name,
    state: ({ passed: 'success', failed: 'failure', pending: 'pending' } as const)[status],
    description: oneLine(description.replace(/[\u{10000}-\u{10ffff}]/gu, ''), 140),
    ...(url && { target_url: url }),
  }) as const;
