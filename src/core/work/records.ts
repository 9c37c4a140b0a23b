import * as Schema from 'effect/Schema';
import { Totals } from '../census/census.ts';
import { CommitId, Count, Hash, Strings, TreeId } from '../primitives.ts';

/** `input_tokens` includes the cached ones. */
export const Usage = Schema.Struct({ input_tokens: Count, cached_input_tokens: Count, output_tokens: Count });
export type Usage = typeof Usage.Type;

export const NO_USAGE: Usage = { input_tokens: 0, cached_input_tokens: 0, output_tokens: 0 };

export const addUsage = (a: Usage, b: Usage): Usage => ({
  input_tokens: a.input_tokens + b.input_tokens,
  cached_input_tokens: a.cached_input_tokens + b.cached_input_tokens,
  output_tokens: a.output_tokens + b.output_tokens,
});

export const totalTokens = (usage: Usage): number => usage.input_tokens + usage.output_tokens;

/** Why an agent's turn ended without an answer. */
export const AgentFailure = Schema.Struct({
  kind: Schema.Literal(
    'usage_limit',
    'overloaded',
    'network',
    'login',
    'quota',
    'bad_request',
    'sandbox',
    'missing',
    'context_overflow',
    'idle',
    'out_of_time',
    'crashed',
  ),
  message: Schema.String,
  /** When a usage limit lifts, in epoch milliseconds, if the agent said. */
  resets_at_ms: Schema.NullOr(Count),
});
export type AgentFailure = typeof AgentFailure.Type;

/** A commit, and the tree that evidence is about: the commit's files without the dossiers. */
export const Point = Schema.Struct({ commit: CommitId, tree: TreeId }).annotations({ identifier: 'Point' });
export type Point = typeof Point.Type;

/** What a run is for, and what the operator asked of it beyond the workflow. */
export const RunOptions = Schema.Struct({
  /**
   * `complete` drives the agent until the gate opens. The others give the executor no pass, and stop once the present
   * tree is committed (`capture`), checked (`check`) or reviewed (`review`).
   */
  goal: Schema.Literal('complete', 'review', 'check', 'capture'),
  /** The artifact that holds a reviewer's answer, so that none is asked. */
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
  /** A red base, to see that it was not red by chance. */
  'base_again',
  'held_out',
  'held_out_base',
  /** With the examiner's tests. */
  'exam',
  'exam_base',
  'merged',
  /** Today's base, as the baseline of a merged tree. */
  'moved_base',
);
export type Purpose = typeof Purpose.Type;

/** The runs that look for a witness. */
export const isWithoutChange = (purpose: Purpose): boolean => purpose === 'new_tests' || purpose === 'base_again';

export const isHeldOut = (purpose: Purpose): boolean =>
  ['held_out', 'held_out_base', 'exam', 'exam_base'].includes(purpose);

export const ValidationResult = Schema.Struct({
  purpose: Purpose,
  tree: TreeId,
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

/** The reviewer's word that a requirement calls for a declared change. */
export const Citation = Schema.Struct({ path: Schema.String, requirement: Schema.String });
export type Citation = typeof Citation.Type;

/** The reviewer's word that a failing test of the examiner is wrong. `key` is that of the failure. */
export const Dismissal = Schema.Struct({ key: Hash, test: Schema.String, reason: Schema.String });
export type Dismissal = typeof Dismissal.Type;

export const Blocker = Schema.Struct({ requirement: Schema.NullOr(Schema.String), message: Schema.String });
export type Blocker = typeof Blocker.Type;

/** Where a finding comes from that the operator did not type: a forge, or a remote check that is recorded under the name `id`. */
export const Origin = Schema.Struct({
  source: Schema.Literal('forge', 'ci'),
  id: Schema.String,
  /** The telling parts of a check's output. */
  log: Schema.optional(Schema.String),
});
export type Origin = typeof Origin.Type;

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

/** Something that an agent or a reader may find useful. It binds nobody, and no gate reads it. */
export interface Advice {
  readonly heading: string;
  /** Markdown, in which other people's words are already escaped. */
  readonly text: string;
}
