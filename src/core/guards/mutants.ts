// How a run on a mutant is read.

import type { Census } from '../census/census.ts';
import { newFailures, newlyBarren, ranIn } from '../census/census.ts';
import type { ChangedFunction, Mutant } from '../syntax/source-change.ts';
import { stemOf } from '../test-side/file-view.ts';
import { hasTestName, mayHaveTestName } from '../test-side/table.ts';
import { baseName, parentOf } from '../tree.ts';
import type { ValidationResult } from '../work/records.ts';

/** A function is sent back once so many of its mutants have survived, and none was noticed. */
export const MUTANTS_TRIED = 3;

const MINUTE_MS = 60_000;

export const mutantBudgetMs = (suiteMs: number): number =>
  Math.min(Math.max(2 * MINUTE_MS, 6 * suiteMs), 30 * MINUTE_MS);

/** A mutant may loop for ever. */
export const mutantTimeoutMs = (runMs: number): number => 10_000 + 4 * runMs;

export const applyMutant = (text: string, { start, end, replacement }: Mutant): string =>
  text.slice(0, start) + replacement + text.slice(end);

/** A mutant's text with the linters switched off, for a command that runs one before its tests. No line moves. */
export function withoutLinters(path: string, text: string): string | null {
  if (path.endsWith('.py')) return `${text}\n# flake8: noqa\n# pylint: skip-file\n`;
  const comments =
    '/* eslint-disable */ /* biome-ignore-all lint: a mutant */ /* biome-ignore-all format: a mutant */ ';
  return /\.[cm]?[jt]sx?$/.test(path) ? text.replace(/^\ufeff?(?:#!.*\n)?/, `$&${comments}`) : null;
}

const DOES_NOT_COMPILE =
  /\berror TS\d+:|^\s*(?:Syntax|Indentation)Error\b|\[(?:build|setup) failed\]|^error(?:\[E\d+\]|: could not compile)|\.java:\d+: error:|COMPILATION ERROR|Compilation failed|^# [\w./-]+.*\n\S+\.go:\d+:\d+: /m;

/** How eslint, biome, prettier, ruff, black, flake8 and mypy end a command before its tests. */
const LINTER_OBJECTS =
  /^✖ \d+ problems?\b|^Found \d+ errors?\b|Code style issues|^[Ww]ould reformat\b|^\S+\.py:\d+:\d+: [A-Z]\d{3} /m;

/** Whether the tests after this check ran on the mutant. A linter may object to it, and only a build must not. */
export const leavesMutantBuilt = ({ status, output }: MutantRun, isStatic: boolean): boolean =>
  status === 'passed' || (isStatic && status === 'failed' && !DOES_NOT_COMPILE.test(output));

export interface MutantRun extends Pick<ValidationResult, 'status'> {
  readonly output: string;
  readonly census: Census | null;
}

/** `void` is a mutant that did not compile, load or end. Even an empty test would notice that. */
export type Fate = 'noticed' | 'survived' | 'void';

/** Whether a stack trace of Python or Node goes through the top level of this file. */
const failsToLoad = (path: string, output: string): boolean =>
  [...output.matchAll(/File "(.*)", line \d+, in <module>|at Object\.<anonymous> \((.*?):\d+:\d+\)/g)].some(
    ([, python, node]) => `/${path}`.endsWith(`/${python ?? node}`),
  );

/**
 * What a run on a mutant of `path` shows. Where there is a census, only a failing test notices: a linter or a coverage
 * limit in the same command does not.
 */
export function fateOf(path: string, { status, output, census }: MutantRun, sound: Census | null): Fate {
  if (status === 'passed') return 'survived';
  if (status !== 'failed') return 'void';
  if (!sound || !ranIn(sound.totals))
    return DOES_NOT_COMPILE.test(output) || LINTER_OBJECTS.test(output) || failsToLoad(path, output)
      ? 'void'
      : 'noticed';
  if (!census) return 'void';
  const hasMore = newFailures(sound, census).length > 0 || census.totals.failed > sound.totals.failed;
  if (hasMore) return !census.totals.passed && DOES_NOT_COMPILE.test(output) ? 'void' : 'noticed';
  const isWhole = !newlyBarren(sound, census, 'broken').length && ranIn(census.totals) >= ranIn(sound.totals);
  return isWhole ? 'survived' : 'void';
}

/**
 * The test files that a run of only the changed tests can do without. Go compiles a folder's tests together, and any
 * test may import one that it names.
 */
export function otherTestFiles(
  all: ReadonlyArray<string>,
  changed: Readonly<Record<string, string>>,
  isTest: (path: string) => boolean,
): ReadonlyArray<string> {
  const words = new Set(Object.values(changed).flatMap((text) => text.match(/[\w-]+/g) ?? []));
  const packages = new Set(Object.keys(changed).flatMap((path) => (path.endsWith('.go') ? parentOf(path) : [])));
  return all.filter((path) => {
    if (Object.hasOwn(changed, path) || !isTest(path)) return false;
    if (path.endsWith('.go')) return hasTestName(path) && !packages.has(parentOf(path));
    const isNamed = /\.(?:test|spec)\./.test(baseName(path))
      ? Object.values(changed).some((text) => text.includes(baseName(path).replace(/\.\w+$/, '')))
      : words.has(stemOf(path));
    return !isNamed && (hasTestName(path) || mayHaveTestName(path));
  });
}

/** The names that a test's text uses. A word in a title, a message or a comment is none. */
export const namesInTest = (text: string): ReadonlyArray<string> =>
  text.replace(/'[^'\n]*'|"[^"\n]*"|(?:\/\/|# ).*/g, (it) => (/\s/.test(it) ? '' : it)).match(/[\w$]+/g) ?? [];

/** The line of a branch that gives the tests' answer for the tests' input, each as a literal of one test file. */
export const hardCodedLine = (
  { literalBranches }: ChangedFunction,
  literals: ReadonlyArray<ReadonlySet<string>>,
): number | null =>
  literalBranches.find(({ inputs, answers }) =>
    literals.some((known) => [inputs, answers].every((values) => values.some((value) => known.has(value)))),
  )?.line ?? null;
