import * as Schema from 'effect/Schema';
import { matcher } from '../globs.ts';
import { Count, Hash, Strings, TreeId } from '../primitives.ts';
import { some } from '../text.ts';
import { Mutation, Witness } from './proof.ts';

/** One thing that a guard objects to. Paths are relative to the project root. */
export const Concern = Schema.Struct({
  /**
   * `allowed` is covered by the contract's `May Change`. `approvable` waits for approval. `undeclared` would, if the
   * agent gave a reason. `forbidden` must be fixed.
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
  tree: TreeId,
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
  sound_tree: Schema.NullOr(TreeId),
  witnesses: Schema.optional(Schema.Array(Witness)),
  mutants: Schema.optional(Mutation),
  /** Sentences for the reviewer, on what is no concern. */
  remarks: Schema.optional(Strings),
});
export type GuardVerdict = typeof GuardVerdict.Type;

export const Approval = Schema.Struct({
  guard: Schema.String,
  subject: Hash,
  by: Schema.Literal('operator', 'reviewer'),
  reason: Schema.String,
});
export type Approval = typeof Approval.Type;

/** The executor's word that it changed what a test expects, and why. */
export const Declaration = Schema.Struct({ path: Schema.String, reason: Schema.String });
export type Declaration = typeof Declaration.Type;

export const TEST_INTEGRITY = 'test_integrity';

export const SECRETS = 'secrets';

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

const MOST_REASONS = 10;

/** What may answer for a change that a guard objects to. Paths are relative to the project root. */
export interface Exemptions {
  /** Whether the contract's `May Change` covers it. */
  readonly allows: (path: string) => boolean;
  /** The reason with which it was declared. */
  readonly reasonFor: (path: string) => string | null;
  readonly declarations: ReadonlyArray<Declaration>;
}

export function exemptionsOf(mayChange: ReadonlyArray<string>, declarations: ReadonlyArray<Declaration>): Exemptions {
  // Agents name a file as they last saw it: by its whole path, or with a line or a test after it.
  const named = declarations.map(({ path, reason }) => {
    const file = path.replace(/(::.*|:\d+(:\d+)?)$/, '');
    return { file, reason, matches: matcher([file.replace(/^!/, '\\!')]) };
  });
  return {
    allows: matcher(mayChange),
    reasonFor: (path) =>
      (
        named.findLast(({ file }) => file === path || file === `./${path}`) ??
        named.findLast(({ file, matches }) => matches(path) || file.endsWith(`/${path}`))
      )?.reason ?? null,
    declarations,
  };
}

/** The reason for a change to these paths. Where they were given different ones, each is named with its files. */
export function reasonForAll({ reasonFor }: Exemptions, paths: ReadonlyArray<string>): string | null {
  const byReason = new Map<string, string[]>();
  for (const path of paths) {
    const reason = reasonFor(path);
    if (reason !== null) byReason.set(reason, [...(byReason.get(reason) ?? []), path]);
  }
  if (byReason.size < 2) return [...byReason.keys()][0] ?? null;
  const told = Array.from(byReason, ([reason, files]) => `${some(files)}: ${reason}`);
  return told.slice(0, MOST_REASONS).join('\n') + (told.length > MOST_REASONS ? '\nAnd more.' : '');
}

/** How a change to one path stands, for a guard that objects to the change as such. */
export function standingOf(
  { allows, reasonFor }: Exemptions,
  path: string,
): Pick<Concern, 'standing' | 'reason' | 'paths'> {
  const reason = reasonFor(path);
  return { standing: allows(path) ? 'allowed' : reason ? 'approvable' : 'undeclared', reason, paths: [path] };
}
