import type { Invocation } from '../../../../core/shell/invocation.ts';
import type { Outcome, ToolResult } from '../../../../core/shell/tool-call.ts';
import type { Check } from './check-words.ts';
import { neverStarted, type Summary, summaryIn, type Verdict } from './summary.ts';

/** One program of a command line. */
export interface Step {
  readonly invocation: Invocation;
  readonly check: Check | null;
}

/** A line has one exit status and one output. This is what they tell of its steps. */
export interface Outcomes {
  /** The step that failed the line. Those after it did not run. */
  readonly culprit: Step | undefined;
  /** A check that is not here showed nothing. */
  readonly ofChecks: ReadonlyMap<Step, Outcome>;
}

const decides = ({ invocation }: Step): boolean => invocation.status === 'decides';
const isTests = ({ check }: Step): boolean => check?.reach?.judges === 'tests';

/** The one that the output points to, or else the last check, or else the last step. */
function culpritAmong(deciding: ReadonlyArray<Step>, summary: Summary): Step | undefined {
  const tests = deciding.findLast(isTests);
  if (tests && summary.tests === 'failed') return tests;
  const suspects = tests && summary.tests === 'succeeded' ? deciding.slice(deciding.indexOf(tests) + 1) : deciding;
  const checks = suspects.filter(({ check }) => check !== null);
  const other = summary.others === 'failed' ? checks.findLast((step) => !isTests(step)) : undefined;
  return other ?? checks.at(-1) ?? deciding.at(-1);
}

function toldOf(step: Step, { tests, others }: Summary): Verdict | null {
  if (isTests(step)) return others === 'failed' ? others : tests;
  return others === 'failed' || (tests === 'failed' && !step.check?.reach) ? 'failed' : (others ?? tests);
}

export function outcomesOf(steps: ReadonlyArray<Step>, { outcome, output }: ToolResult): Outcomes {
  const ofChecks = new Map<Step, Outcome>();
  const checks = steps.filter(({ check }) => check !== null);
  // The usual case needs no look at the output.
  if (outcome !== 'failed' && checks.every((step) => decides(step) && step.invocation.certain)) {
    return { culprit: undefined, ofChecks: new Map(checks.map((step) => [step, outcome])) };
  }
  if (checks.length === 0) return { culprit: steps.findLast(decides), ofChecks };

  const summary = summaryIn(output);
  const culprit = outcome === 'failed' ? culpritAmong(steps.filter(decides), summary) : undefined;
  const summedUp = checks.findLast(isTests) ?? checks.at(-1);
  for (const step of checks) {
    const { status, certain } = step.invocation;
    const told = step === summedUp ? toldOf(step, summary) : null;
    if (step === culprit) {
      if (!neverStarted(output)) ofChecks.set(step, 'failed');
    } else if (status === 'decides' && outcome === 'failed') {
      if (isTests(step) && summary.tests === 'succeeded') ofChecks.set(step, 'succeeded');
    } else if (status === 'decides' && certain) ofChecks.set(step, outcome);
    // `npm test || true` can own up to a failure, but never passes.
    else if (told === 'failed' || (told !== null && status !== 'lost')) ofChecks.set(step, told);
  }
  return { culprit, ofChecks };
}
