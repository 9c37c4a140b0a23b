import * as Context from 'effect/Context';
import type * as Effect from 'effect/Effect';
import type * as Redacted from 'effect/Redacted';
import type { AssayError } from '../../../core/errors.ts';
import type {
  Comment,
  CommitStatus,
  ForgeIssue,
  ForgeKind,
  Labelling,
  LineComment,
  NewPull,
  Pull,
  PullReview,
  PullText,
  RemoteCheck,
} from '../model/forge.ts';

export type Answer<A> = Effect.Effect<A, AssayError>;

export interface ForgeAddress {
  readonly kind: ForgeKind;
  /** Of its web pages, with no slash at the end. */
  readonly url: string;
  /** `owner/name` of the repository that has the issues and takes the pull requests. */
  readonly repository: string;
  /** The one to which branches are pushed: the same, or a fork of it. */
  readonly headRepository: string;
  readonly token: Redacted.Redacted<string>;
}

/**
 * One repository on a forge. Lists are whole and oldest first. An issue or a pull request that is not there is
 * `not_found`, and any other failure is `forge_unavailable`. A write whose answer is lost is never sent again.
 */
export interface ForgeClient {
  /** The token's account. `null` if it has none, as in a CI job. */
  readonly viewer: Answer<string | null>;
  /** False also for an account that is unknown. A token that is not told goes by what this client has read of it. */
  readonly mayWrite: (login: string) => Answer<boolean>;

  readonly issue: (number: number) => Answer<ForgeIssue>;
  /** The open ones, without pull requests. None, if there is no such label. */
  readonly issuesLabelled: (label: string) => Answer<ReadonlyArray<ForgeIssue>>;
  /** `null` if the forge has no record of it. */
  readonly labelling: (number: number, label: string) => Answer<Labelling | null>;
  /** Of an issue or a pull request. */
  readonly comments: (number: number) => Answer<ReadonlyArray<Comment>>;
  readonly comment: (number: number, body: string) => Answer<Comment>;

  readonly pull: (number: number) => Answer<Pull>;
  /** Those from this branch of the head repository, in any state. Gitea may leave out one that was closed long ago. */
  readonly pullsFrom: (branch: string) => Answer<ReadonlyArray<Pull>>;
  readonly openPull: (pull: NewPull) => Answer<Pull>;
  readonly editPull: (number: number, text: Partial<PullText>) => Answer<void>;
  readonly reviews: (number: number) => Answer<ReadonlyArray<PullReview>>;
  readonly lineComments: (number: number) => Answer<ReadonlyArray<LineComment>>;
  /** Adds to the thread of a comment. It then shows among `lineComments`, and in no review's body. */
  readonly reply: (number: number, to: LineComment, body: string) => Answer<void>;

  /** Commit statuses and check runs alike. */
  readonly checks: (commit: string) => Answer<ReadonlyArray<RemoteCheck>>;
  /** The end of its log. `null` if the forge has none to give. */
  readonly logOf: (check: RemoteCheck) => Answer<string | null>;
  /** False if the token may not set one, as for a pull request from a fork. */
  readonly setStatus: (commit: string, status: CommitStatus) => Answer<boolean>;
}

export interface ForgeService {
  /** Asks a host, with no token, which kind of forge it is. `null` if it is none, or does not answer. */
  readonly identify: (url: string) => Effect.Effect<ForgeKind | null>;
  /** Sends nothing yet. */
  readonly connect: (address: ForgeAddress) => Effect.Effect<ForgeClient>;
}

/** Opaque, so that the service stays out of the package's types. */
export type Forge = { readonly _tag: 'assay/Forge' };

export const Forge = Context.GenericTag<Forge, ForgeService>('assay/Forge');

declare module '../../../engine/program.ts' {
  interface FeatureServices {
    readonly delivery: Forge;
  }
}
