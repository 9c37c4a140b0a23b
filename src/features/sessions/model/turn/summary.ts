import { plain } from '../../../../core/plain.ts';

export type Verdict = 'succeeded' | 'failed';

/** What the checks of a command line say of themselves. `null` where nothing sums up. */
export interface Summary {
  readonly tests: Verdict | null;
  /** Compilers, linters and task runners. */
  readonly others: Verdict | null;
}

/** A runner sums up last. */
const TAIL_CHARS = 8000;
const LINE_CHARS = 300;

const TESTS_FAILED = [
  /^(?:[#ℹ] (?:fail|cancelled) +[1-9]|not ok \d)/,
  /^(?:(?:Tests?|Executed)\b.*?|[\d=].*?)?\b[1-9]\d* (?:fail(?:ed|ing|ures?)?\b|errors?(?: in [\d.]+s|, \d+ skips| occurred))/,
  /^(?:--- )?FAIL(?:ED|URES)?\b|^test result: FAILED|^Failed!|^ERRORS!|\b(?:Failures|Errors):? +[1-9]/,
];

/** One test's `ok` is not among these: a failure may be in what the pipe cut off. */
const TESTS_PASSED = [
  /^[#ℹ] fail +0$|^0 fail$|^(?:(?:Tests:?|=+) +)?(?:\d+ (?:skipped|todo), )*[1-9]\d* pass(?:ed|ing)\b/,
  /^OK(?: \(.*\))?$|^ok\s+\S+\s+(?:[\d.]+s|\(cached\))|^test result: ok\b|^Passed!|^ok \| \d+ passed/,
  /^(?:Executed )?[1-9]\d* (?:examples?|runs?|tests?),.* 0 failures\b|^100% tests passed|\bAll tests passed!$/,
  /\bBUILD SUCCESS/,
];

const OTHERS_FAILED = [
  /^Found [1-9]\d* errors?\b(?!.* 0 remaining)|^[1-9]\d* errors?\b|^✖ \d+ problems? \([1-9]|\b[1-9]\d* offenses? detected/,
  /\berror (?:TS|CS)\d+:|^error(?:\[E\d+\]|: could not compile)|\bBUILD FAIL|^Build FAILED/,
  /^g?make(?:\[\d+\])?: \*\*\*|^npm (?:ERR!|error) |\bELIFECYCLE\b|^error Command failed/,
];

const OTHERS_PASSED = [
  /^Build (?:succeeded|complete)|^Finished .*target\(s\) in\b|^✓ built in\b|\bCompiled successfully/,
  /^Success: no issues found|^All checks passed!|^Found 0 errors|^0 errors, \d+ warnings|\bno offenses detected/,
];

export function summaryIn(output: string): Summary {
  const lines = plain(output.slice(-TAIL_CHARS))
    .split('\n')
    .map((line) => line.trim().slice(0, LINE_CHARS));
  const says = (patterns: ReadonlyArray<RegExp>) => lines.some((line) => patterns.some((it) => it.test(line)));
  return {
    tests: says(TESTS_FAILED) ? 'failed' : says(TESTS_PASSED) ? 'succeeded' : null,
    others: says(OTHERS_FAILED) ? 'failed' : says(OTHERS_PASSED) ? 'succeeded' : null,
  };
}

/** The check does not exist here, which says nothing of the code. */
export const neverStarted = (output: string): boolean =>
  output.length < 1000 &&
  /Missing script: |No rule to make target [`'][\w-]+'\. |python[\d.]*: No module named|: (?:command )?not found$/m.test(
    output,
  );
