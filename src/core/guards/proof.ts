// The guards that ask whether the tests hold the new code, and what they record.
import * as Schema from 'effect/Schema';
import { matcher } from '../globs.ts';
import { Count, Strings } from '../primitives.ts';

export const PATTERNS = 'patterns';
export const WITNESS = 'witness';
export const EARLY_EXIT = 'early_exit';
export const MUTANTS = 'mutants';

/** In the order in which they are asked. The operator may approve whatever one of them objects to. */
export const PROOF_GUARDS: ReadonlyArray<string> = [PATTERNS, WITNESS, EARLY_EXIT, MUTANTS];

/** A check that fails without the change and passes with it. */
export const Witness = Schema.Struct({
  check: Schema.String,
  /** The tests that turn green, where the runner names them. */
  tests: Strings,
});
export type Witness = typeof Witness.Type;

export const TriedMutant = Schema.Struct({
  /** Relative to the project root. */
  path: Schema.String,
  line: Count,
  function: Schema.String,
  description: Schema.String,
  /** The check that failed on it. `null` if it survived. */
  noticed_by: Schema.NullOr(Schema.String),
});
export type TriedMutant = typeof TriedMutant.Type;

export const Mutation = Schema.Struct({
  duration_ms: Count,
  /** Without those that did not compile. */
  tried: Schema.Array(TriedMutant),
  /** Sentences that say which changed code no mutant shows to be tested, and why. Any leaves the work not proven. */
  untried: Strings,
  /** Only some stored verdicts have it. It counts functions that `untried` names too. */
  unsettled: Schema.optional(Count),
});
export type Mutation = typeof Mutation.Type;

/** The executor's word that no test can show its change to these globs, and why. */
export const Unwitnessed = Schema.Struct({ paths: Strings, reason: Schema.String });
export type Unwitnessed = typeof Unwitnessed.Type;

export const unwitnessedId = (at: number): string => `UNWITNESSED-${at + 1}`;

/** The reason with which a path was declared. */
export function unwitnessedReasons(declared: ReadonlyArray<Unwitnessed>): (path: string) => string | null {
  const each = declared.map(({ paths, reason }) => ({ paths, reason, matches: matcher(paths) }));
  // Agents also name a file by its whole path.
  return (path) =>
    each.find(({ paths, matches }) => matches(path) || paths.some((it) => it[0] === '/' && it.endsWith(`/${path}`)))
      ?.reason ?? null;
}
