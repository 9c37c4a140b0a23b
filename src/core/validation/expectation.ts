import { barrenIn, type Census, dueFrom, lossesOf, newFailures, newlyBarren } from '../census/census.ts';
import { plural, some } from '../text.ts';
import type { ProcessOutcome } from './outcome.ts';

/** What `expect: no-worse` measures against. */
export interface Baseline {
  readonly census: Census | null;
  /** Lost tests are left to `test_integrity`, where a declaration or `May Change` can answer for them. */
  readonly lossIsJudgedElsewhere: boolean;
}

const failed = (detail: string): ProcessOutcome => ({ status: 'failed', detail });

const troubleIn = (census: Census): number => census.totals.failed + barrenIn(census, 'broken').length;

/** A suite with old failures passes when its census shows no new failure and no lost test. */
export function noWorse(outcome: ProcessOutcome, census: Census | null, baseline: Baseline): ProcessOutcome {
  if (outcome.status !== 'passed' && outcome.status !== 'failed') return outcome;
  const before = baseline.census;
  if (!before || !census) {
    if (outcome.status === 'failed') return failed(`${outcome.detail}, and no census shows that the failures are old`);
    return before && dueFrom(before) && !baseline.lossIsJudgedElsewhere ? failed('ran no test') : outcome;
  }
  const worse = [
    ...newFailures(before, census).map(({ name }) => name),
    ...newlyBarren(before, census, 'broken').map(({ file }) => file),
  ];
  if (outcome.status === 'failed') {
    if (worse.length) return failed(`has ${plural(worse.length, 'new failure')}: ${some(worse, 3)}`);
    if (!troubleIn(census) || census.totals.failed > before.totals.failed) return outcome;
  }
  const { fewer, skipped, gone } = lossesOf(before, census);
  if (fewer && !baseline.lossIsJudgedElsewhere) {
    const names = [...skipped, ...gone].map(({ name }) => name);
    return failed(`has lost ${plural(fewer, 'test')}${names.length ? `: ${some(names, 3)}` : ''}`);
  }
  if (outcome.status === 'passed') return outcome;
  return { status: 'passed', detail: `is no worse, with ${plural(troubleIn(census), 'old failure')}` };
}
