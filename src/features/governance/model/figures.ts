import * as Record from 'effect/Record';
import * as Schema from 'effect/Schema';
import { Count } from '../../../core/primitives.ts';

/** Every figure is a sum or a ratio of two, so a work, a day and a period are all measured in the same way. */
export const Counts = Schema.Struct({
  works_created: Count,
  works_merged: Count,
  works_abandoned: Count,
  /** Works with a pass that was found green or red; those with a green one; those whose first was green. */
  works_judged: Count,
  works_green: Count,
  works_green_at_once: Count,
  passes: Count,
  /** The passes of the works that became green, up to the first green one. */
  passes_until_green: Count,
  /** Passes that claimed completion and were judged, and those of them that were red. */
  claims: Count,
  false_claims: Count,
  reviews: Count,
  reviews_failed: Count,
  checks_run: Count,
  checks_flaky: Count,
  tokens: Count,
}).annotations({ identifier: 'Counts' });
export type Counts = typeof Counts.Type;

/** What one moment of a ledger adds to the counts. */
export interface Mark extends Partial<Counts> {
  readonly at: string;
}

/** A ratio is `null` where there is nothing to divide by. */
export interface Figures extends Counts {
  readonly first_pass_rate: number | null;
  readonly passes_to_green: number | null;
  readonly false_claim_rate: number | null;
  readonly flaky_rate: number | null;
}

export const countsOf = (marks: ReadonlyArray<Mark>): Counts =>
  Record.map(Counts.fields, (_, name) => marks.reduce((sum, mark) => sum + (mark[name] ?? 0), 0));

const ratio = (part: number, whole: number): number | null => (whole ? part / whole : null);

export const figuresOf = (counts: Counts): Figures => ({
  first_pass_rate: ratio(counts.works_green_at_once, counts.works_judged),
  passes_to_green: ratio(counts.passes_until_green, counts.works_green),
  false_claim_rate: ratio(counts.false_claims, counts.claims),
  flaky_rate: ratio(counts.checks_flaky, counts.checks_run),
  ...counts,
});
