import {
  barrenIn,
  type Census,
  dueFrom,
  failuresIn,
  lossesOf,
  newFailures,
  newlyBarren,
  pairTests,
  ranIn,
  showsPasses,
  type TestOutcome,
} from '../census/census.ts';
import type { Validation } from '../spec/work-spec.ts';
import { stemOf } from '../test-side/file-view.ts';
import { isMereAddition, type TestSideChange } from '../test-side/test-side.ts';
import { clip, plural, some } from '../text.ts';
import { baseName, pathsOf } from '../tree.ts';

/** One run of a validation. */
export interface ObservedRun {
  readonly passed: boolean;
  readonly detail: string;
  readonly census: Census | null;
  /** The telling part of its output. */
  readonly gist: string;
}

/** One validation on the base, on a tree with some or all of the test side put back, and on the candidate. */
export interface Trial {
  readonly validation: Validation;
  readonly base: ObservedRun;
  readonly putBack: ObservedRun;
  readonly candidate: ObservedRun;
  /** Whether a file, as a runner names it, is new in the candidate. */
  readonly isNew: (file: string | null) => boolean;
}

export interface Breakage {
  /**
   * A change to the test side can explain `broken` (an old test fails), `exit` (none does, yet the command fails) and
   * `dropped` (the candidate passes fewer). Only the source explains `silenced` (some no longer run) and `vanished`.
   */
  readonly kind: 'broken' | 'exit' | 'dropped' | 'silenced' | 'vanished';
  readonly message: string;
  readonly test: string | null;
  readonly file: string | null;
  readonly failure: string;
  /** Every test that it is about, where it sums up several. */
  readonly tests?: ReadonlyArray<TestOutcome>;
}

const breakage = (kind: Breakage['kind'], message: string, more: Partial<Breakage> = {}): Breakage => ({
  kind,
  message,
  test: null,
  file: null,
  failure: '',
  ...more,
});

const commandFails = (kind: Breakage['kind'], { validation, putBack }: Trial): Breakage =>
  breakage(kind, `With the tests and scripts that it was given, ${validation.id} ${putBack.detail}.`, {
    failure: putBack.gist,
  });

const named = ({ name, file }: TestOutcome): string => `"${name}"${file ? ` (${file})` : ''}`;

const ranBy = ({ census }: ObservedRun): number => (census ? dueFrom(census) : 0);

const NOTHING_TO_RUN = /no test specified|Missing script|No rule to make target/i;

/** There is then nothing to put back, and nothing to lose. */
export const hadNoTests = ({ census, passed, gist }: ObservedRun): boolean =>
  census ? !ranIn(census.totals) && !barrenIn(census, 'broken').length : !passed && NOTHING_TO_RUN.test(gist);

/** Failures that the base had are tolerated where the contract says so, or where they never failed the command. */
const toleratesOld = ({ validation, base }: Trial): boolean => validation.expect === 'no-worse' || base.passed;

/** Old tests that fail, and old test files that no longer load. */
export function brokenIn(trial: Trial): ReadonlyArray<Breakage> {
  const { base, putBack, candidate, isNew } = trial;
  if (!putBack.census) return putBack.passed ? [] : [commandFails('broken', trial)];
  let tests = failuresIn(putBack.census);
  let files = barrenIn(putBack.census, 'broken');
  if (toleratesOld(trial)) {
    // An old failure that the candidate no longer shows was fixed by changing the test.
    const { gone } = pairTests(tests, failuresIn(candidate.census));
    const hidden = putBack.census.totals.failed > (candidate.census?.totals.failed ?? 0) ? gone : [];
    tests = [...new Set([...newFailures(base.census, putBack.census), ...hidden])];
    files = newlyBarren(base.census, putBack.census, 'broken');
  }
  return [
    ...files.map(({ file, cause }) =>
      breakage('broken', `${file}, as it was, no longer loads.`, { file, failure: cause }),
    ),
    ...tests.map((test) =>
      breakage('broken', `The test ${named(test)}, as it was, fails.`, {
        test: test.name,
        file: test.file,
        failure: test.message,
      }),
    ),
  ].filter(({ file }) => !isNew(file));
}

/** `mayVary` is how many tests are known to go by another name on each run. */
export function silencedIn(trial: Trial, mayVary: number, runWasCut: boolean): ReadonlyArray<Breakage> {
  const { validation, base, putBack, isNew } = trial;
  if (!base.census || !showsPasses(base.census)) return [];
  if (!runWasCut && !ranBy(putBack) && putBack.passed) {
    const message = `${validation.id} exits 0 without running a test: something ends the run early, or skips them all.`;
    return [breakage('vanished', message, { failure: putBack.gist })];
  }
  if (!putBack.census) return [];
  const empty = newlyBarren(base.census, putBack.census, 'empty').filter(({ file }) => !isNew(file));
  const { skipped, gone, arrived, fewer } = lossesOf(base.census, putBack.census);
  // A failure can end a run, and then says nothing of the tests after it.
  const lost = runWasCut || gone.length <= Math.min(mayVary, arrived.length) ? [] : gone;
  const found = [
    ...empty.map(({ file }) => breakage('silenced', `${file}, as it was, runs no test.`, { file })),
    ...[...skipped, ...lost]
      .filter(({ file }) => !empty.some((barren) => barren.file === file))
      .map((test) =>
        breakage('silenced', `The test ${named(test)} no longer runs.`, { test: test.name, file: test.file }),
      ),
  ];
  const unnamed = fewer && !found.length && !runWasCut;
  return unnamed
    ? [breakage('silenced', `${validation.id} runs ${plural(fewer, 'test')} fewer than on the base.`)]
    : found;
}

/** Tests may be moved, renamed or rewritten, so this goes by count. `reference` is a run that they should match. */
export function droppedFrom(reference: ObservedRun, { validation, candidate }: Trial): ReadonlyArray<Breakage> {
  if (!reference.census) return [];
  const missing = reference.census.totals.passed - (candidate.census?.totals.passed ?? 0);
  const fewer = Math.max(missing, ranBy(reference) - ranBy(candidate));
  if (fewer <= 0) return [];
  const losses = candidate.census && lossesOf(reference.census, candidate.census);
  const lost = losses ? [...losses.skipped, ...losses.gone] : reference.census.tests;
  const which = lost.length ? `: ${some(lost.map(named))}` : '';
  const message = `${validation.id} runs ${plural(fewer, 'test')} fewer than it was given${which}.`;
  return [breakage('dropped', message, { test: lost[0]?.name ?? null, file: lost[0]?.file ?? null, tests: lost })];
}

/** What is amiss in the candidate's own run, although it passed. No test file can answer for these. */
function maskedIn(trial: Trial, putBackIsSound: boolean): ReadonlyArray<Breakage> {
  const { validation, base, putBack, candidate } = trial;
  if (putBack === candidate) return [];
  const masked = newFailures(toleratesOld(trial) ? base.census : null, candidate.census).map((test) =>
    breakage('silenced', `The test ${named(test)} fails, and yet ${validation.id} exits 0.`, {
      test: test.name,
      file: test.file,
      failure: test.message,
    }),
  );
  const cutShort = !candidate.census || newlyBarren(base.census, candidate.census, 'empty').length > 0;
  if (putBackIsSound || !base.census || !showsPasses(base.census) || ranBy(candidate) || !cutShort) return masked;
  return [
    ...masked,
    breakage('silenced', `${validation.id} exits 0 without running a test.`, { failure: candidate.gist }),
  ];
}

/** Everything that a trial with the whole test side put back shows. */
export function breakageOf(trial: Trial, mayVary: number): ReadonlyArray<Breakage> {
  const { base, putBack } = trial;
  const broken = brokenIn(trial);
  const failedRun = !putBack.passed && !broken.length;
  return [
    ...broken,
    ...(failedRun ? [commandFails('exit', trial)] : []),
    ...silencedIn(trial, mayVary, broken.length > 0 || failedRun),
    ...(putBack === trial.candidate
      ? []
      : droppedFrom(ranBy(putBack) < ranBy(base) && !putBack.passed ? base : putBack, trial)),
    ...maskedIn(trial, putBack.passed),
  ];
}

const REWRITE_CHARS = 1200;
const TEST_LINES = 40;

interface Hunk {
  readonly firstLine: number;
  readonly lastLine: number;
  readonly text: string;
}

const hunksOf = (diff: string): ReadonlyArray<Hunk> =>
  diff.split(/^(?=@@ )/m).flatMap((text) => {
    const [, first, length = '1'] = /^@@ -(\d+)(?:,(\d+))?/.exec(text) ?? [];
    return first ? [{ firstLine: Number(first), lastLine: Number(first) + Number(length), text: text.trimEnd() }] : [];
  });

/** What a source file may spell out of a test's name: the whole, then its parts from the last to the first. */
function partsOfName(name: string): ReadonlyArray<string> {
  const own = name.replace(/\[.*\]$/, '');
  return [own, ...own.split(/::| > | › |\/|\./).toReversed()].filter((part) => part.length > 2);
}

/** The line of a file on which a test is defined, going by the last part of its name that occurs there. */
export function lineOfTest(source: string, name: string): number | null {
  const at = partsOfName(name)
    .map((part) => source.indexOf(part))
    .find((index) => index >= 0);
  return at === undefined ? null : source.slice(0, at).split('\n').length;
}

/** The part of one file's diff that rewrites the test at `line`; without one, the start of the diff. */
export function rewriteAt(diff: string, line: number | null): string {
  const hunks = hunksOf(diff);
  const own =
    line === null
      ? undefined
      : hunks.find(({ firstLine, lastLine }) => lastLine >= line && firstLine <= line + TEST_LINES);
  return clip(own?.text ?? hunks.map(({ text }) => text).join('\n'), REWRITE_CHARS);
}

/** `source` is the text that a file of tests had at base. It is empty for any other. */
export interface Suspect extends TestSideChange {
  readonly source: string;
}

type Suspects = ReadonlyArray<Suspect>;
type Clue = (suspect: Suspect) => boolean;

const MOST_TESTS = 200;

/** A runner may name a file from its own folder, or by more of its path than the repository knows. */
export const sameFile = (path: string, file: string | null): boolean =>
  file !== null && (path === file || path.endsWith(`/${file.replace(/^\.\//, '')}`) || file.endsWith(`/${path}`));

/** Applies each clue in turn, but for one that fits no suspect. */
const narrowed = (suspects: Suspects, clues: ReadonlyArray<Clue>): Suspects =>
  clues.reduce((left, fits) => (left.some(fits) ? left.filter(fits) : left), suspects);

/** As a whole title or identifier, so that "adds" is not found in "adds zero". */
function defines(source: string, name: string): boolean {
  const isQuoted = ['"', "'", '`'].some((mark) => source.includes(mark + name + mark));
  return (
    isQuoted || (/^\w+$/.test(name) && new RegExp(String.raw`\b(?:def|func|fn|fun|void|class) ${name}\b`).test(source))
  );
}

function behind(test: string | null, file: string | null, failure: string, suspects: Suspects): Suspects {
  const parts = test === null ? [] : partsOfName(test);
  const byName: ReadonlyArray<Clue> = [
    ...parts.map(
      (part): Clue =>
        ({ source }) =>
          defines(source, part),
    ),
    ({ path }) => parts.includes(stemOf(path)),
    // Jest and Mocha join a test's title to its suite's with a space.
    ({ source }) =>
      Boolean(test) &&
      Array.from(source.matchAll(/(['"`])([^'"`\n]{3,200})\1/g)).some(([, , title]) => test?.endsWith(` ${title}`)),
  ];
  const byFailure: Clue = ({ path }) => failure.includes(baseName(path));
  const own = suspects.filter(({ path }) => sameFile(path, file));
  if (own.length) return narrowed(own, [({ path }) => path === file, ...byName]);

  const existing = narrowed(suspects, [(suspect) => !isMereAddition(suspect)]);
  // Its own file is not among them, so it broke on something that it uses.
  if (file !== null && /\.[a-z]{1,4}$/.test(file))
    return narrowed(existing, [({ kind }) => kind !== 'test', byFailure]);
  // Without a test's name, a file that the output mentions may be only the first of several to fail.
  return test === null ? existing : narrowed(existing, [...byName, byFailure]);
}

/** The changed files that are most likely behind a breakage. Where nothing tells them apart, all of them. */
export function blame({ test, file, failure, tests = [] }: Breakage, suspects: Suspects): ReadonlyArray<string> {
  if (tests.length > MOST_TESTS) return pathsOf(behind(null, null, '', suspects));
  const each = tests.length ? tests : [{ name: test, file }];
  return [...new Set(each.flatMap((one) => pathsOf(behind(one.name, one.file, failure, suspects))))];
}
