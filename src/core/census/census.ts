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

/** A name without the parts that vary by themselves: times, ports, line numbers, IDs and temporary paths. */
const steady = (name: string): string =>
  name.replace(/\S*\/(?:tmp|var\/folders)\/\S+|\b[\da-f]{7,}\b|\b[\da-f-]{36}\b|\d+/gi, '#');

/** A Rust test's name holds its module, which changes when it moves. */
const leaf = (name: string): string => name.slice(name.lastIndexOf('::') + 1);

/** Ways to tell that two tests are one, the surest first. Among tests of one name, those that ended alike pair up first. */
const IDENTITIES: ReadonlyArray<(test: TestOutcome) => string> = [
  ({ file, name }: TestOutcome) => `${file}\n${name}`,
  ({ name }: TestOutcome) => name,
  ({ name }: TestOutcome) => steady(name),
  ({ name }: TestOutcome) => leaf(name),
].flatMap((identity) => [(test) => `${test.outcome}\n${identity(test)}`, identity]);

interface Pairing {
  readonly pairs: ReadonlyArray<readonly [before: TestOutcome, after: TestOutcome]>;
  readonly gone: ReadonlyArray<TestOutcome>;
  readonly fresh: ReadonlyArray<TestOutcome>;
}

export function pairTests(before: ReadonlyArray<TestOutcome>, after: ReadonlyArray<TestOutcome>): Pairing {
  const pairs: [TestOutcome, TestOutcome][] = [];
  let [gone, fresh] = [before, after];
  for (const identity of IDENTITIES) {
    if (!gone.length || !fresh.length) break;
    const waiting = new Map<string, TestOutcome[]>();
    for (const test of fresh.toReversed()) {
      const alike = waiting.get(identity(test)) ?? [];
      alike.push(test);
      waiting.set(identity(test), alike);
    }
    gone = gone.filter((test) => {
      const twin = waiting.get(identity(test))?.pop();
      if (twin) pairs.push([test, twin]);
      return !twin;
    });
    fresh = [...waiting.values()].flatMap((tests) => tests.toReversed());
  }
  return { pairs, gone, fresh };
}

const ran = ({ outcome }: TestOutcome): boolean => outcome !== 'skipped';

export const failuresIn = (census: Census | null): ReadonlyArray<TestOutcome> =>
  census?.tests.filter(({ outcome }) => outcome === 'failed') ?? [];

export const barrenIn = (census: Census | null, state: BarrenFile['state']): ReadonlyArray<BarrenFile> =>
  census?.barren.filter((file) => file.state === state) ?? [];

/** The tests that fail now and did not before. */
export function newFailures(before: Census | null, after: Census | null): ReadonlyArray<TestOutcome> {
  const { pairs, fresh } = pairTests(before?.tests ?? [], after?.tests ?? []);
  const turned = pairs.flatMap(([was, is]) => (was.outcome === 'failed' ? [] : [is]));
  return [...turned, ...fresh].filter(({ outcome }) => outcome === 'failed');
}

/** The tests that fail now, and are known or likely to have passed before. */
export function regressions(before: Census, after: Census): ReadonlyArray<TestOutcome> {
  if (!before.named) return before.totals.passed ? newFailures(before, after) : [];
  const { pairs } = pairTests(before.tests, after.tests);
  return pairs.flatMap(([was, is]) => (was.outcome === 'passed' && is.outcome === 'failed' ? [is] : []));
}

export function newlyBarren(
  before: Census | null,
  after: Census | null,
  state: BarrenFile['state'],
): ReadonlyArray<BarrenFile> {
  const known = new Set(barrenIn(before, state).map(({ file }) => file));
  return barrenIn(after, state).filter(({ file }) => !known.has(file));
}

interface Losses {
  readonly skipped: ReadonlyArray<TestOutcome>;
  readonly gone: ReadonlyArray<TestOutcome>;
  /** Tests that run now under names not seen before. They may be the ones that are gone. */
  readonly arrived: ReadonlyArray<TestOutcome>;
  /** How many fewer tests ran. It is all that is known where the runner gives only totals. */
  readonly fewer: number;
}

/** What ran before and does not now. */
export function lossesOf(before: Census, after: Census): Losses {
  const fewer = Math.max(0, dueFrom(before) - dueFrom(after));
  if (!before.named || !after.named) return { skipped: [], gone: [], arrived: [], fewer };
  const { pairs, gone, fresh } = pairTests(before.tests, after.tests);
  return {
    skipped: pairs.flatMap(([was, is]) => (ran(was) && !ran(is) ? [was] : [])),
    gone: gone.filter(ran),
    arrived: fresh.filter(ran),
    fewer,
  };
}
