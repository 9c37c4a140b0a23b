import { oneLine } from '../text.ts';
import type { BarrenFile, TestOutcome, Totals } from './census.ts';

// biome-ignore lint/suspicious/noControlCharactersInRegex: these are the terminal's own codes.
const TERMINAL_CODES = /\u001b(?:\[[0-?]*[ -/]*[@-~]|\][^\u0007\u001b\n]*(?:\u0007|\u001b\\)|\(B)|^\ufeff/g;

export const withoutColour = (text: string): string => text.replace(TERMINAL_CODES, '');

/** A command's output, as lines without colour or trailing space. */
export interface Transcript {
  readonly length: number;
  /** Empty beyond either end. */
  readonly line: (at: number) => string;
  readonly slice: (from: number, to: number) => ReadonlyArray<string>;
  /** The first line from here on that matches, or `length`. Pass a constant: answers are kept, so scans stay linear. */
  readonly find: (pattern: RegExp, from: number) => number;
}

export function transcriptOf(output: string): Transcript {
  const lines = withoutColour(output)
    .split(/\r\n?|\n/)
    .map((line) => line.trimEnd());
  const answers = new Map<RegExp, { readonly from: number; readonly at: number }>();
  return {
    length: lines.length,
    line: (at) => lines[at] ?? '',
    slice: (from, to) => lines.slice(from, to),
    find(pattern, from) {
      const known = answers.get(pattern);
      if (known && known.from <= from && from <= known.at) return known.at;
      let at = Math.min(from, lines.length);
      while (at < lines.length && !pattern.test(lines[at] ?? '')) at++;
      answers.set(pattern, { from, at });
      return at;
    },
  };
}

export const indentOf = (line: string): number => line.length - line.trimStart().length;

const PACKAGE_PREFIX = /^[\w@./-]{1,200}[ :]test[\w:-]{0,40}:(?: |$)/;

/** Pnpm interleaves its packages' lines, each after a prefix. This gives one package after another, without it. */
export function byPackage(output: string): string {
  const packages = new Map<string, string[]>();
  for (const line of withoutColour(output).split('\n')) {
    const prefix = PACKAGE_PREFIX.exec(line)?.[0];
    if (!prefix) continue;
    const lines = packages.get(prefix.trim()) ?? [];
    packages.set(prefix.trim(), lines);
    lines.push(line.slice(prefix.length));
  }
  return [...packages.values()].flat().join('\n');
}

export type TestState = TestOutcome['outcome'];

/** What one run of one runner said. */
export interface RunReport {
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

export interface ReadPosition {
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
  readonly read: (place: ReadPosition) => { readonly end: number; readonly reading: RunReport | null };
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

export const test = (name: string, file: string | null, outcome: TestState, message = ''): TestOutcome => ({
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

/** The totals of such a summary, given the words by which its runner counts each state. */
export const totalsIn = (summary: string, passed: string, failed: string, skipped: string): Totals => ({
  passed: figure(summary, ...passed.split(' ')),
  failed: figure(summary, ...failed.split(' ')),
  skipped: figure(summary, ...skipped.split(' ')),
});

/** From the first line that matches, or all of them. */
export function fromFirst(lines: ReadonlyArray<string>, pattern: RegExp): ReadonlyArray<string> {
  const at = lines.findIndex((line) => pattern.test(line));
  return lines.slice(Math.max(at, 0));
}

/** Gives each failure its message, from a part of the output that lists them by name. */
export const explained = (
  tests: ReadonlyArray<TestOutcome>,
  messageOf: (test: TestOutcome) => string | undefined,
): ReadonlyArray<TestOutcome> =>
  tests.map((it) => (it.outcome === 'failed' ? { ...it, message: messageOf(it) || it.message } : it));

const SEPARATOR = ' > ';
const PATH_CHARS = 1000;

export const within = (suites: string, title: string): string =>
  suites && title ? suites.slice(0, PATH_CHARS) + SEPARATOR + title : suites || title;

export interface OpenSuite {
  readonly indent: number;
  readonly name: string;
  /** How many results there were when it opened, and how many of them were failures. */
  readonly tests: number;
  readonly failures: number;
}

/** The suites that are open, in output that nests them by indentation. */
export class Outline {
  private readonly open: OpenSuite[] = [];

  /** That of the innermost open suite. */
  get indent(): number | undefined {
    return this.open.at(-1)?.indent;
  }

  /** Closes the suites that a line at this depth is not inside, and gives the one at this very depth. */
  leave(indent: number): OpenSuite | undefined {
    let closed: OpenSuite | undefined;
    while ((this.indent ?? -1) >= indent) closed = this.open.pop();
    return closed?.indent === indent ? closed : undefined;
  }

  enter(indent: number, title: string, tests = 0, failures = 0): void {
    this.leave(indent);
    this.open.push({ indent, name: this.nameOf(title), tests, failures });
  }

  nameOf(title: string): string {
    return within(this.open.at(-1)?.name ?? '', title);
  }
}
