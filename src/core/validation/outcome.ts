import { barrenIn, type Census, dueFrom, lossesOf, newFailures, newlyBarren } from '../census/census.ts';
import { formatDuration } from '../documents/duration.ts';
import { clip, plain, plural, some } from '../text.ts';
import type { ValidationResult } from '../work/records.ts';

export interface ProcessEnding {
  readonly ending: 'exited' | 'timed_out' | 'idle' | 'killed' | 'not_found';
  readonly exitCode: number | null;
  readonly signal: string | null;
}

export type ProcessOutcome = Pick<ValidationResult, 'status' | 'detail'>;

/** How a shell reports what became of its child. */
const SHELL_NOT_FOUND = 127;
const SHELL_SIGNALS: Readonly<Record<number, string>> = {
  134: 'SIGABRT',
  137: 'SIGKILL',
  139: 'SIGSEGV',
  143: 'SIGTERM',
};

/** The signal that ended a process. A sandbox, like a shell, tells of it only by its own status. */
export const killerOf = ({ ending, exitCode, signal }: ProcessEnding): string | null =>
  ending === 'killed' ? signal : (SHELL_SIGNALS[exitCode ?? 0] ?? null);

/** A timeout, a missing program, a kill and a failure call for different remedies, so each has its own words. */
export function outcomeOf(ran: ProcessEnding, timeoutMs: number): ProcessOutcome {
  const { ending, exitCode } = ran;
  if (ending === 'timed_out' || ending === 'idle') {
    return { status: 'timed_out', detail: `timed out after ${formatDuration(timeoutMs)}` };
  }
  if (ending === 'not_found' || exitCode === SHELL_NOT_FOUND) {
    return { status: 'not_found', detail: 'could not start: a command or its folder was not found' };
  }
  const killer = killerOf(ran);
  if (killer) return { status: 'killed', detail: `was killed by ${killer}` };
  return exitCode === 0
    ? { status: 'passed', detail: 'passed' }
    : { status: 'failed', detail: `failed with exit ${exitCode}` };
}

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

const TROUBLE = /^\s*(not ok\b|--- FAIL|FAIL(ED)?\b|E {3}|[✖✗×●]|\d+\) )|\b(\w*Error|error|ERROR|panicked)[:[\] ]/;
const LINES_BEFORE = 2;
const LINES_AFTER = 14;
const LINE_CHARS = 400;

/** The parts of a long output that say what went wrong, and its end. A short one is given whole. */
export function excerpt(output: string, maxChars: number): string {
  const text = plain(output);
  if (text.length <= maxChars) return text;
  const tail = text.slice(-Math.floor(maxChars / 3)).toWellFormed();
  const lines = text.slice(0, -tail.length).split('\n');
  const kept: string[] = [];
  let roomChars = maxChars - tail.length;
  let nextLine = 0;
  for (let at = 0; at < lines.length && roomChars > 0; at++) {
    if (at < nextLine || !TROUBLE.test(lines[at]?.slice(0, LINE_CHARS) ?? '')) continue;
    const from = Math.max(nextLine, at - LINES_BEFORE);
    const window = lines.slice(from, at + LINES_AFTER).map((line) => line.slice(0, LINE_CHARS));
    const piece = [...(from > nextLine ? ['[…]'] : []), ...window].join('\n').slice(0, roomChars);
    kept.push(piece.toWellFormed());
    roomChars -= piece.length;
    nextLine = at + LINES_AFTER;
  }
  return kept.length ? [...kept, '[…]', tail].join('\n') : clip(text, maxChars);
}
