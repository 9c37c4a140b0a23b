import * as Effect from 'effect/Effect';
import type { Redacted } from 'effect/Redacted';
import type { AssayError } from '../core/errors.ts';
import type { CommitId, TreeId, Treeish } from '../core/primitives.ts';
import type { Change, TreeEdit, TreeEntry } from '../core/tree.ts';

export type Answer<A> = Effect.Effect<A, AssayError>;

export interface Head {
  /** A short name such as `main`; `null` when detached. */
  readonly branch: string | null;
  /** `null` before the first commit. */
  readonly commit: CommitId | null;
  /** What git is in the middle of, such as `merge`, `rebase` or `cherry-pick`. */
  readonly operation: string | null;
}

export interface Checkout {
  readonly path: string;
  readonly branch: string | null;
}

/** Work in another repository, inside a checkout. */
export interface Nested {
  readonly path: string;
  /**
   * A `repository` is no submodule. A `submodule_commit` is one that no lasting clone or remote is known to keep, and
   * a `submodule_branch` is a branch or a stash at such a commit.
   */
  readonly kind: 'repository' | 'submodule_edits' | 'submodule_commit' | 'submodule_branch';
  /** Differs when the edits or the commit do. */
  readonly state: string;
}

export interface Stash {
  readonly commit: CommitId;
  /** HEAD, the index and, if they were stashed, the untracked files. */
  readonly parents: ReadonlyArray<CommitId>;
  readonly message: string;
}

export interface NewCommit {
  readonly tree: Treeish;
  readonly parents: ReadonlyArray<CommitId>;
  readonly message: string;
  /** Follow the user's `commit.gpgSign`. Otherwise the commit is never signed. */
  readonly maySign?: boolean;
}

/** Its addresses are those that git would use, after `insteadOf`, less any password. */
export interface Remote {
  readonly name: string;
  readonly url: string;
  readonly pushUrl: string;
}

export interface RemoteAccess {
  /** A remote's name, or an address. */
  readonly name: string;
  /** Offered over HTTP, to that server alone, once git's own credentials have failed. */
  readonly token?: Redacted<string>;
}

export interface RefUpdate {
  readonly ref: string;
  /** `null` for a ref that must not be there yet. */
  readonly from: CommitId | null;
  readonly to: CommitId;
}

/**
 * One repository. A `checkout` is the absolute path of the top of one of its worktrees. A `tree` may be the ID of a
 * tree or of a commit. Paths are literal and relative to the top. No call runs a hook or asks a question.
 */
export interface GitService {
  /** The commit that a full ref name or a commit ID stands for. `null` if there is none. */
  readonly resolve: (ref: string) => Answer<string | null>;
  /** The same for many, at the cost of one. */
  readonly resolveAll: (refs: ReadonlyArray<string>) => Answer<ReadonlyArray<string | null>>;
  /** The full ref for a name such as `origin/main`, at the end of any symbolic ones. `null` if it names no ref. */
  readonly fullName: (name: string) => Answer<string | null>;
  /** Full names of the refs under a prefix such as `refs/assay/fix-parser/`, sorted. */
  readonly refs: (prefix: string) => Answer<ReadonlyArray<string>>;
  /** Points a ref at a commit or a tree, or deletes it (`null`). */
  readonly setRef: (ref: string, id: string | null) => Answer<void>;
  /** Compare-and-swap. `from: null` creates. False, with nothing changed, if the ref is no longer at `from`. */
  readonly moveRef: (ref: string, from: CommitId | null, to: CommitId) => Answer<boolean>;
  /** Newest first. All checkouts share them. */
  readonly stashes: Answer<ReadonlyArray<Stash>>;
  /** The entries that were made since then, as far as can be told, those that are gone again included. */
  readonly stashedSince: (sinceMs: number) => Answer<ReadonlyArray<Stash>>;
  readonly storeStash: (stash: Stash) => Answer<void>;
  readonly isValidBranch: (name: string) => Answer<boolean>;
  /** Whether a commit can be made: git knows a name and an email address. */
  readonly hasIdentity: Answer<boolean>;
  /** `Name <address>`, if `format.signOff` says that the user signs off. */
  readonly signOff: Answer<string | null>;

  readonly treeOf: (commit: Treeish) => Answer<TreeId>;
  /** Files, links and submodules at any depth, sorted by path. */
  readonly files: (tree: Treeish) => Answer<ReadonlyArray<TreeEntry>>;
  /** The entries directly inside the given folders, subfolders included. Missing folders add nothing. */
  readonly children: (tree: Treeish, folders: ReadonlyArray<string>) => Answer<ReadonlyArray<TreeEntry>>;
  /** One answer for each path, as UTF-8; `null` where there is no file. Encrypted files are decrypted. */
  readonly read: (tree: Treeish, paths: ReadonlyArray<string>) => Answer<ReadonlyArray<string | null>>;
  /** The files that a filter such as git-crypt keeps encrypted. Nothing of their text may be recorded. */
  readonly encrypted: (tree: Treeish) => Answer<ReadonlyArray<string>>;
  /** A quick proof that each path is absent, or byte for byte the start of a file on disk. None is held in memory. */
  readonly areStartsOf: (tree: Treeish, paths: ReadonlyArray<string>, file: string) => Answer<boolean>;
  /**
   * Applies the edits in order and gives the new tree. Content is stored byte for byte, or encrypted where its path
   * calls for that. Empty folders vanish.
   */
  readonly edit: (tree: Treeish, edits: ReadonlyArray<TreeEdit>) => Answer<TreeId>;
  /** Hands over the bytes of each blob in turn, with few of them in memory at once. An unknown ID is passed over. */
  readonly eachBlob: <R>(
    ids: ReadonlyArray<string>,
    use: (id: string, content: Uint8Array) => Effect.Effect<void, AssayError, R>,
  ) => Effect.Effect<void, AssayError, R>;
  /** Those of the values, each a part of one line, that some file of the tree holds. */
  readonly holding: (tree: Treeish, values: ReadonlyArray<string>) => Answer<ReadonlyArray<string>>;
  /** Those of the files that git would ignore in a checkout of the tree. They need not exist. */
  readonly ignoredBy: (tree: Treeish, paths: ReadonlyArray<string>) => Answer<ReadonlyArray<string>>;
  /** Sorted by path. */
  readonly changes: (from: Treeish, to: Treeish) => Answer<ReadonlyArray<Change>>;
  /**
   * A unified diff, of all paths or only the given ones, free of the user's diff settings and drivers. `decrypt` shows
   * the plain text of encrypted files, and is for a diff that is neither committed nor reported.
   */
  readonly diff: (
    from: Treeish,
    to: Treeish,
    paths?: ReadonlyArray<string>,
    options?: { readonly decrypt?: boolean },
  ) => Answer<string>;

  /** Refuses a tree that would give away the plain text of an encrypted file. */
  readonly commit: (commit: NewCommit) => Answer<CommitId>;
  readonly messageOf: (commit: CommitId) => Answer<string>;
  /** An armoured SSH signature of the text, in the namespace `git`. `null` unless git is set to sign with an SSH key. */
  readonly sign: (text: string) => Answer<string | null>;
  /** The name, among `signers` in the format of `allowed_signers`, of whoever made this signature of the text. */
  readonly signerOf: (text: string, signature: string, signers: string) => Answer<string | null>;
  /** True also when the two are the same commit. False if either is unknown. */
  readonly isAncestor: (ancestor: CommitId, descendant: CommitId) => Answer<boolean>;
  /** The latest commit that both have. `null` if they share none that is here. */
  readonly mergeBase: (one: CommitId, other: CommitId) => Answer<CommitId | null>;
  /** The latest commit of `commit` at which the branch has ever stood, if its reflog still knows. */
  readonly forkPoint: (ref: string, commit: CommitId) => Answer<CommitId | null>;
  /** Commits on the first-parent line of `commit` that changed the file or folder, newest first. */
  readonly history: (commit: CommitId, path: string) => Answer<ReadonlyArray<string>>;
  /** The commits that `tip` has and `base` lacks, each after its parents. */
  readonly commitsSince: (
    base: CommitId,
    tip: CommitId,
  ) => Answer<ReadonlyArray<{ readonly id: string } & Pick<NewCommit, 'parents' | 'message'>>>;
  /** The latest commits that `tip` has, newest first and without merges. `author` is a name. */
  readonly recentCommits: (
    tip: CommitId,
    most: number,
  ) => Answer<ReadonlyArray<{ readonly author: string } & Pick<NewCommit, 'parents' | 'message'>>>;
  /** Merges two commits without touching a checkout. Conflicted text files hold markers. */
  readonly merge: (
    ours: CommitId,
    theirs: CommitId,
  ) => Answer<{ readonly tree: TreeId; readonly conflicts: ReadonlyArray<string> }>;

  /** Sorted by name. One that cannot be reached, or refuses, fails a call with `forge_unavailable`. */
  readonly remotes: Answer<ReadonlyArray<Remote>>;
  /** As `refs`, of a remote. */
  readonly remoteRefs: (remote: RemoteAccess, prefix: string) => Answer<ReadonlyArray<string>>;
  /**
   * Brings the commits here, and says where each full ref stands there: `null` if it is not there. A commit's ID may
   * stand for a ref. Moves no ref here.
   */
  readonly fetch: (remote: RemoteAccess, refs: ReadonlyArray<string>) => Answer<ReadonlyArray<CommitId | null>>;
  /**
   * All or nothing, with LFS objects. False, with nothing changed, if a ref there is at neither `from` nor `to`, so a
   * push whose answer was lost can be repeated.
   */
  readonly push: (remote: RemoteAccess, updates: ReadonlyArray<RefUpdate>) => Answer<boolean>;

  /** Every worktree whose folder exists, the main one first. */
  readonly checkouts: Answer<ReadonlyArray<Checkout>>;
  readonly head: (checkout: string) => Answer<Head>;
  /** The branch of which a rebase is in progress there. */
  readonly rebasing: (checkout: string) => Answer<string | null>;
  /**
   * The tree of the checkout's tracked and unignored files as they are on disk, whatever the user's index says of
   * them. The files and folders in `leave` are taken from HEAD instead. Changes nothing that the user can see.
   */
  readonly snapshot: (checkout: string, leave: ReadonlyArray<string>) => Answer<TreeId>;
  /** The answers of `snapshot`, `ignored` and `nested` without links, at less cost than asking each. */
  readonly survey: (
    checkout: string,
    leave: ReadonlyArray<string>,
  ) => Answer<{
    readonly tree: TreeId;
    readonly ignored: ReadonlyArray<string>;
    readonly nested: ReadonlyArray<Nested>;
  }>;
  /** The untracked paths that git ignores, in submodules too, sorted. A folder ignored whole is one path, ending in `/`. */
  readonly ignored: (checkout: string) => Answer<ReadonlyArray<string>>;
  /** From HEAD to the index. */
  readonly staged: (checkout: string) => Answer<ReadonlyArray<Change>>;
  /** What lies in repositories within the checkout, and in no tree. Of submodules' commits, only `links` are judged. */
  readonly nested: (checkout: string, links: ReadonlyArray<TreeEntry>) => Answer<ReadonlyArray<Nested>>;
  /**
   * Makes these paths, on disk and in the index, what they are in `tree`, by force. Safe to repeat. For a caller that
   * resets the index next, `diskOnly` allows it to be left as it is.
   */
  readonly restore: (
    checkout: string,
    tree: Treeish,
    paths: ReadonlyArray<string>,
    options?: { readonly diskOnly?: boolean },
  ) => Answer<void>;
  /** Points HEAD at a branch, and touches neither the index nor a file. */
  readonly setHead: (checkout: string, branch: string) => Answer<void>;
  /** Makes the index match HEAD, and touches no file. */
  readonly resetIndex: (checkout: string) => Answer<void>;
  /** Checks an existing branch out at a new path. Finishes or redoes an earlier attempt that was cut short. */
  readonly addCheckout: (path: string, branch: string) => Answer<void>;
  /** Removes a linked worktree, whatever is in it. A missing one is no error. */
  readonly removeCheckout: (path: string) => Answer<void>;

  /**
   * Makes `<room>/tree` hold the files of `tree`, rewriting only those that differ on disk. It is a repository of its
   * own, clean at a commit on top of `parent`, for checks that call git. The rest of `room` is the adapter's.
   * Returns the other files, links and empty folders (with a closing slash) in it, ignored or not, and keeps them.
   */
  readonly materialize: (room: string, tree: Treeish, parent: CommitId) => Answer<ReadonlyArray<string>>;
}

export class Git extends Effect.Tag('assay/Git')<Git, GitService>() {}
