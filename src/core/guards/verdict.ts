import * as Schema from 'effect/Schema';
import { Count, Hash, ObjectId, Strings } from '../primitives.ts';

/** One thing that a guard objects to. Paths are relative to the project root. */
export const Concern = Schema.Struct({
  /**
   * `allowed` is covered by the contract's `May Change`. `approvable` waits for approval. `undeclared` would, if the
   * agent gave a reason. `forbidden` must be mended.
   */
  standing: Schema.Literal('allowed', 'approvable', 'undeclared', 'forbidden'),
  message: Schema.String,
  paths: Strings,
  /** How the old test fails. Empty if there is nothing to show, as is `rewrite`. */
  failure: Schema.String,
  /** The part of the diff that it is about. */
  rewrite: Schema.String,
  reason: Schema.NullOr(Schema.String),
}).annotations({ identifier: 'Concern' });
export type Concern = typeof Concern.Type;

export const WatchedChange = Schema.Struct({
  path: Schema.String,
  /** `extended` gained tests, and its old ones are as they were. */
  change: Schema.Literal('added', 'extended', 'rewritten', 'removed'),
});
export type WatchedChange = typeof WatchedChange.Type;

export const GuardVerdict = Schema.Struct({
  guard: Schema.String,
  tree: ObjectId,
  outcome: Schema.Literal('pass', 'fail', 'needs_approval'),
  /** Names the concerns and the content of their files. An approval holds for as long as this stays the same. */
  subject: Hash,
  /** The gravest first. */
  concerns: Schema.Array(Concern),
  /** How many more concerns there were than are listed. */
  omitted: Count,
  /** Changes that the reviewer should look at, although they may be no concern. */
  watched: Schema.Array(WatchedChange),
  /** The candidate with as much of the test side put back as still passes. Held-out checks run on it. */
  sound_tree: Schema.NullOr(ObjectId),
});
export type GuardVerdict = typeof GuardVerdict.Type;

export const Approval = Schema.Struct({
  guard: Schema.String,
  subject: Hash,
  by: Schema.Literal('operator', 'reviewer'),
  reason: Schema.String,
});
export type Approval = typeof Approval.Type;

export const TEST_INTEGRITY = 'test_integrity';

export const fails = ({ standing }: Concern): boolean => standing === 'undeclared' || standing === 'forbidden';

export function outcomeOfConcerns(concerns: ReadonlyArray<Concern>): GuardVerdict['outcome'] {
  if (concerns.some(fails)) return 'fail';
  return concerns.some(({ standing }) => standing === 'approvable') ? 'needs_approval' : 'pass';
}

export const concern = (fields: Pick<Concern, 'standing' | 'message'> & Partial<Concern>): Concern => ({
  paths: [],
  failure: '',
  rewrite: '',
  reason: null,
  ...fields,
});
