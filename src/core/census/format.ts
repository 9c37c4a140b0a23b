import { oneLine } from '../text.ts';
import type { BarrenFile, TestOutcome, Totals } from './census.ts';
import type { Transcript } from './transcript.ts';

export type Outcome = TestOutcome['outcome'];

/** What one run of one runner said. */
export interface Reading {
  readonly source: string;
  readonly tests: ReadonlyArray<TestOutcome>;
  readonly barren: ReadonlyArray<BarrenFile>;
  /** The totals that the runner printed at its end. */
  readonly stated?: Totals | undefined;
  /** By default, the names are taken as complete if they add up to the stated totals. */
  readonly named?: boolean;
  /** Had all passed, the runner would have said nothing of its tests. */
  readonly failuresOnly?: boolean;
  /** Nothing marks its start or end, so it may be just what a test printed. */
  readonly loose?: boolean;
}

export interface Place {
  readonly text: Transcript;
  readonly at: number;
  /** Where the run before this one ended. */
  readonly since: number;
  readonly opensAnother: (at: number) => boolean;
}

/** How to tell one runner's output, and read it. The lines that a format takes are shown to no other. */
export interface Format {
  readonly opens: (text: Transcript, at: number) => boolean;
  /** `end` is the first line that it did not take. */
  readonly read: (place: Place) => { readonly end: number; readonly reading: Reading | null };
  /** What its tests print can come before the line by which it is known. */
  readonly opensLate?: boolean;
  /** What its tests print can come after its summary. */
  readonly endsEarly?: boolean;
  /** It reports package by package with no grand total, so a gap in the output hides whole packages. */
  readonly piecewise?: boolean;
}

const GIST_LINES = 6;
const STACK_FRAME = /^\s*at \S/;

export function gist(lines: ReadonlyArray<string>): string {
  const kept: string[] = [];
  for (const line of lines) {
    if (line.trim() && !STACK_FRAME.test(line) && kept.push(oneLine(line)) === GIST_LINES) break;
  }
  return kept.join('\n');
}

/** The gist of a crash, from the line that names the error. */
export function causeIn(lines: ReadonlyArray<string>): string {
  const at = lines.findLastIndex((line) => /^\s*[\w.]*(?:Error|Exception)\b(?: \[\w+\])?:/.test(line));
  return gist(lines.slice(Math.max(at, 0)));
}

export const test = (name: string, file: string | null, outcome: Outcome, message = ''): TestOutcome => ({
  name,
  file,
  outcome,
  message: outcome === 'failed' ? message : '',
});

export const broken = (file: string, cause: string): BarrenFile => ({
  file,
  state: 'broken',
  cause: cause || 'It did not load.',
});

export const empty = (file: string, cause = 'It ended without running a test.'): BarrenFile => ({
  file,
  state: 'empty',
  cause,
});

/** A run that stops halfway has failed, whatever its exit code. The failure goes to the test under way, if known. */
export const cutShort = (file: string | null, name = '(end of run)', why = 'The run ended early.'): TestOutcome =>
  test(name, file, 'failed', why);

export function totalsOf(tests: ReadonlyArray<TestOutcome>): Totals {
  const totals = { passed: 0, failed: 0, skipped: 0 };
  for (const { outcome } of tests) totals[outcome]++;
  return totals;
}

/** The sum of the figures before some words in a summary such as `1 failed, 3 passed`. */
export function figure(summary: string, ...words: ReadonlyArray<string>): number {
  const found = [...summary.matchAll(/\b(\d{1,9}) ([a-z]+)/g)];
  return found.reduce((sum, [, count, word = '']) => sum + (words.includes(word) ? Number(count) : 0), 0);
}

/** Gives each failure its message, from a part of the output that lists them by name. */
export const explained = (
  tests: ReadonlyArray<TestOutcome>,
  messageOf: (test: TestOutcome) => string | undefined,
): ReadonlyArray<TestOutcome> =>
  tests.map((it) => (it.outcome === 'failed' ? { ...it, message: messageOf(it) || it.message } : it));
