import type { Invocation } from '../../../../core/shell/invocation.ts';
import type { ToolOutcome, ToolResult } from '../../../../core/shell/tool-call.ts';
import { plain } from '../../../../core/text.ts';
import type { CheckCommand } from './checks.ts';

/** One program of a command line. */
export interface LineStep {
  readonly invocation: Invocation;
  readonly check: CheckCommand | null;
}

/** A line has one exit status and one output. This is what they tell of its steps. */
export interface LineResult {
  /** The step that failed the line. Those after it did not run. */
  readonly failedStep: LineStep | undefined;
  /** A check that is not here showed nothing. */
  readonly ofChecks: ReadonlyMap<LineStep, ToolOutcome>;
}

const decides = ({ invocation }: LineStep): boolean => invocation.status === 'decides';
const isTests = ({ check }: LineStep): boolean => check?.reach?.judges === 'tests';

/** The one that the output points to, or else the last check, or else the last step. */
function failedStepAmong(deciding: ReadonlyArray<LineStep>, summary: Summary): LineStep | undefined {
  const tests = deciding.findLast(isTests);
  if (tests && summary.tests === 'failed') return tests;
  const suspects = tests && summary.tests === 'succeeded' ? deciding.slice(deciding.indexOf(tests) + 1) : deciding;
  const checks = suspects.filter(({ check }) => check !== null);
  const other = summary.others === 'failed' ? checks.findLast((step) => !isTests(step)) : undefined;
  return other ?? checks.at(-1) ?? deciding.at(-1);
}

function toldOf(step: LineStep, { tests, others }: Summary): StatedResult | null {
  if (isTests(step)) return others === 'failed' ? others : tests;
  return others === 'failed' || (tests === 'failed' && !step.check?.reach) ? 'failed' : (others ?? tests);
}

export function outcomesOf(steps: ReadonlyArray<LineStep>, { outcome, output }: ToolResult): LineResult {
  const ofChecks = new Map<LineStep, ToolOutcome>();
  const checks = steps.filter(({ check }) => check !== null);
  // The usual case needs no look at the output.
  if (outcome !== 'failed' && checks.every((step) => decides(step) && step.invocation.certain)) {
    return { failedStep: undefined, ofChecks: new Map(checks.map((step) => [step, outcome])) };
  }
  if (checks.length === 0) return { failedStep: steps.findLast(decides), ofChecks };

  const summary = summaryIn(output);
  const failedStep = outcome === 'failed' ? failedStepAmong(steps.filter(decides), summary) : undefined;
  const summedUp = checks.findLast(isTests) ?? checks.at(-1);
  for (const step of checks) {
    const { status, certain } = step.invocation;
    const told = step === summedUp ? toldOf(step, summary) : null;
    if (step === failedStep) {
      if (!neverStarted(output)) ofChecks.set(step, 'failed');
    } else if (status === 'decides' && outcome === 'failed') {
      if (isTests(step) && summary.tests === 'succeeded') ofChecks.set(step, 'succeeded');
    } else if (status === 'decides' && certain) ofChecks.set(step, outcome);
    // `npm test || true` can own up to a failure, but never passes.
    else if (told === 'failed' || (told !== null && status !== 'lost')) ofChecks.set(step, told);
  }
  return { failedStep, ofChecks };
}

export type StatedResult = 'succeeded' | 'failed';

/** What the checks of a command line say of themselves. `null` where nothing sums up. */
export interface Summary {
  readonly tests: StatedResult | null;
  /** Compilers, linters and task runners. */
  readonly others: StatedResult | null;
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

function summaryIn(output: string): Summary {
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
const neverStarted = (output: string): boolean =>
  output.length < 1000 &&
  /Missing script: |No rule to make target [`'][\w-]+'\. |python[\d.]*: No module named|: (?:command )?not found$/m.test(
    output,
  );
