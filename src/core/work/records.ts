import * as Schema from 'effect/Schema';
import { Totals } from '../census/census.ts';
import { Count, Hash, ObjectId, Strings } from '../primitives.ts';

/** A commit, and the tree that evidence is about: the commit's files without the dossiers. */
export const Point = Schema.Struct({ commit: ObjectId, tree: ObjectId }).annotations({ identifier: 'Point' });
export type Point = typeof Point.Type;

/** What a run is for, and what the operator asked of it beyond the workflow. */
export const RunOptions = Schema.Struct({
  /**
   * `complete` drives the agent until the gate opens. The others give the executor no pass, and stop once the present
   * tree is committed (`capture`), checked (`check`) or reviewed (`review`).
   */
  goal: Schema.Literal('complete', 'review', 'check', 'capture'),
  /** The artifact that holds a reviewer's answer, which then stands in for asking one. */
  imported_review: Schema.optional(Hash),
  review_budget: Schema.optional(Count),
  review_model: Schema.optional(Schema.String),
  review_reasoning_effort: Schema.optional(Schema.String),
  max_iterations: Schema.optional(Count),
  max_time_ms: Schema.optional(Count),
  max_tokens: Schema.optional(Count),
});
export type RunOptions = typeof RunOptions.Type;

/** Why a tree was validated. */
export const Purpose = Schema.Literal(
  'base',
  'candidate',
  /** A checkout's tree that is not, or not yet, the candidate. */
  'present',
  /** The candidate, with the test side as at base. */
  'put_back',
  /** The base, with the candidate's tests. */
  'new_tests',
  'held_out',
  'held_out_base',
  'merged',
  /** Today's base, as the baseline of a merged tree. */
  'moved_base',
);
export type Purpose = typeof Purpose.Type;

export const isHeldOut = (purpose: Purpose): boolean => purpose === 'held_out' || purpose === 'held_out_base';

export const ValidationResult = Schema.Struct({
  purpose: Purpose,
  tree: ObjectId,
  id: Schema.String,
  /** Names all the inputs. A pass is reused only under the same key. */
  key: Hash,
  status: Schema.Literal('passed', 'failed', 'timed_out', 'not_found', 'killed', 'setup_failed'),
  /** The status in words, such as `exited with 1`. */
  detail: Schema.String,
  duration_ms: Count,
  log: Hash,
  reused: Schema.Boolean,
  /** It failed, and then passed on the same tree. */
  flaky: Schema.Boolean,
  flaky_tests: Strings,
  /** `hash` is the artifact that holds each test's name and outcome. `null` where no census could be read. */
  census: Schema.NullOr(Schema.Struct({ totals: Totals, hash: Hash })),
  /** It left files, such as a build, that the validations after it may need. */
  left_files: Schema.Boolean,
  /** The sequence number of the earlier result for this validation and tree that this one replaces. */
  supersedes: Schema.NullOr(Count),
}).annotations({ identifier: 'ValidationResult' });
export type ValidationResult = typeof ValidationResult.Type;

/** The executor's word that it changed what a test expects, and why. */
export const Declaration = Schema.Struct({ path: Schema.String, reason: Schema.String });
export type Declaration = typeof Declaration.Type;

/** The reviewer's word that a requirement calls for a declared change. */
export const Citation = Schema.Struct({ path: Schema.String, requirement: Schema.String });
export type Citation = typeof Citation.Type;

export const Blocker = Schema.Struct({ requirement: Schema.NullOr(Schema.String), message: Schema.String });
export type Blocker = typeof Blocker.Type;

export const ReviewVerdict = Schema.Struct({
  /** `INVALID` is Assay's own verdict on a review that is missing, malformed, incomplete or not read-only. */
  result: Schema.Literal('PASS', 'FIX_REQUIRED', 'INVALID'),
  summary: Schema.String,
  met: Strings,
  blockers: Schema.Array(Blocker),
  /** It is `INVALID` because the reviewer said that it cannot tell. */
  undecided: Schema.optional(Schema.Boolean),
});
export type ReviewVerdict = typeof ReviewVerdict.Type;
