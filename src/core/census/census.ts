import * as Schema from 'effect/Schema';
import { Count } from '../primitives.ts';

export const Totals = Schema.Struct({ passed: Count, failed: Count, skipped: Count }).annotations({
  identifier: 'Totals',
});
export type Totals = typeof Totals.Type;

export const TestOutcome = Schema.Struct({
  /** With its suites, and without its file wherever the runner keeps the two apart. Not always unique. */
  name: Schema.String,
  /** As the runner gives it, if it does. */
  file: Schema.NullOr(Schema.String),
  /** To-do tests and expected failures are `skipped`: they prove nothing. */
  outcome: Schema.Literal('passed', 'failed', 'skipped'),
  /** The gist of a failure, in a few lines. Otherwise empty. */
  message: Schema.String,
});
export type TestOutcome = typeof TestOutcome.Type;

/** A test file, package or target that yielded no test. It is never counted as one. */
export const BarrenFile = Schema.Struct({
  file: Schema.String,
  /** `broken` did not load or compile. `empty` loaded, and then was skipped whole or exited early. */
  state: Schema.Literal('broken', 'empty'),
  cause: Schema.String,
});
export type BarrenFile = typeof BarrenFile.Type;

/** Which tests one run of a validation ran, and how they ended. */
export const Census = Schema.Struct({
  /** What it was read from, such as `node:test`, `pytest` or `JUnit XML`. */
  sources: Schema.Array(Schema.String),
  totals: Totals,
  /** Whether `tests` lists every test. If not, it holds only those that the runner named, such as the failures. */
  named: Schema.Boolean,
  tests: Schema.Array(TestOutcome),
  barren: Schema.Array(BarrenFile),
  /** How many of the tests that ran come from output that a green run would not show. */
  unmatched: Schema.optional(Count),
});
export type Census = typeof Census.Type;

export const ranIn = ({ passed, failed }: Totals): number => passed + failed;

/** How many tests a green run of the same suite should show at least. */
export const dueFrom = ({ totals, unmatched = 0 }: Census): number => ranIn(totals) - unmatched;

/** Whether a green run of the same suite would have a census. */
export const showsPasses = (census: Census): boolean => census.unmatched === undefined || dueFrom(census) > 0;
