import { joinPath } from '../../tree.ts';
import { type FileView, folderOf, stemOf, type Trees } from '../file-view.ts';
import type { InlineTestChange, TestSide } from '../test-side.ts';
import { pythonDoctests } from './python.ts';
import { rustUnits } from './rust.ts';
import type { Unit } from './unit.ts';
import { vitestUnits } from './vitest.ts';

function unitsIn(view: FileView, path: string, runsDocuments: boolean): ReadonlyArray<Unit> {
  if (path.endsWith('.rs')) return rustUnits(path, view.read(path));
  if (/\.[cm]?[jt]sx?$/.test(path)) return vitestUnits(path, view.read(path));
  const hasDoctests = path.endsWith('.py') || (runsDocuments && /\.(?:md|rst|txt)$/.test(path));
  return hasDoctests ? pythonDoctests(path, view.read(path)) : [];
}

const isTest = ({ role }: Unit): boolean => role === 'test' || role === 'doctest';
const isEqual = (one: Unit, other: Unit): boolean => one.tokens.join(' ') === other.tokens.join(' ');
const isNamesake = (one: Unit, other: Unit): boolean =>
  one.path === other.path && one.name === other.name && one.role === other.role;

/** Whether `now` runs wherever `old` did, and starts with all that it checked. */
function covers(now: Unit, old: Unit): boolean {
  const expectsPanic = old.switches.filter((it) => it.startsWith('should_panic'));
  if (now.role !== old.role || !old.tokens.every((token, at) => now.tokens[at] === token)) return false;
  if (!old.cases.every((it) => now.cases.includes(it)) || !now.switches.every((it) => old.switches.includes(it)))
    return false;
  const more = now.tokens.slice(old.tokens.length);
  if (expectsPanic.length > 0) return more.length === 0 && expectsPanic.every((it) => now.switches.includes(it));
  // An item is in scope before the place where it is written.
  const redefines = more.some(
    (token, at) => /^(?:fn|function|const|static|as)$/.test(more[at - 1] ?? '') && old.tokens.includes(token),
  );
  return !redefines && /^(?:\w+|[;{#]|)$/.test(more[0] ?? '');
}

function changedTests(old: ReadonlyArray<Unit>, now: ReadonlyArray<Unit>): ReadonlyArray<InlineTestChange> {
  const unclaimed = new Set(now.filter(isTest));
  const claim = (test: Unit, fits: (other: Unit) => boolean): Unit | undefined => {
    for (const other of unclaimed) if (fits(other) && other.role === test.role && unclaimed.delete(other)) return other;
    return undefined;
  };
  return old
    .filter((test) => isTest(test) && !test.switches.some((it) => /^(?:ignore|\.skip$|\.todo$)/.test(it)))
    .filter((test) => !claim(test, (other) => isNamesake(test, other) && covers(other, test)))
    .filter((test) => !claim(test, (other) => covers(other, test)))
    .map((test) =>
      changeOf(
        test,
        claim(test, (other) => isNamesake(test, other)),
      ),
    );
}

const changeOf = ({ path, name, role, text }: Unit, now: Unit | undefined): InlineTestChange => ({
  path,
  name,
  kind: role === 'doctest' ? 'doctest' : 'test',
  before: text,
  after: now?.text ?? null,
});

const addition = (unit: Unit): InlineTestChange => ({ ...changeOf(unit, unit), before: '' });

/** A helper that is gone matters only through the tests that used it, which then changed too. */
function changedHelpers(old: ReadonlyArray<Unit>, now: ReadonlyArray<Unit>): ReadonlyArray<InlineTestChange> {
  const earlier = (unit: Unit): ReadonlyArray<Unit> =>
    old.filter((it) => it.role === unit.role && it.name === unit.name);
  const isUsedBy = (test: Unit, { path, name }: Unit): boolean =>
    test.role === 'test' &&
    test.path === path &&
    test.tokens.some(
      (it, at, all) =>
        it === name && !/^[.:]$/.test(all[at - 1] ?? '') && (all[at + 1] === '(' || /^[A-Z_]+$/.test(it)),
    );
  return now.flatMap((unit) => {
    if (unit.role !== 'helper' && unit.role !== 'shadow') return [];
    if (earlier(unit).some((it) => isEqual(it, unit))) return [];
    const replaced = earlier(unit).find((it) => !now.some((other) => other.name === it.name && isEqual(other, it)));
    if (replaced) return [changeOf(replaced, unit)];
    // A new helper with the name of something that old tests call takes its place.
    return unit.role === 'shadow' || old.some((test) => isUsedBy(test, unit)) ? [addition(unit)] : [];
  });
}

/** Where a module's file went with its `mod` line, the tests in that file are compared instead. */
function changedModules(
  old: ReadonlyArray<Unit>,
  now: ReadonlyArray<Unit>,
  { candidate }: Trees,
): ReadonlyArray<InlineTestChange> {
  return old.flatMap((unit) => {
    if (unit.role !== 'module') return [];
    const other = now.find((it) => isNamesake(it, unit));
    if (other) return other.switches.every((it) => unit.switches.includes(it)) ? [] : [changeOf(unit, other)];
    const isRoot = /^(?:lib|main|mod)$/.test(stemOf(unit.path));
    const stem = joinPath(folderOf(unit.path), isRoot ? null : stemOf(unit.path), unit.name);
    const isOrphaned =
      candidate.has(`${stem}.rs`) ||
      candidate.has(`${stem}/mod.rs`) ||
      unit.switches.some((it) => it.startsWith('path'));
    const isMoved = !candidate.has(unit.path) && now.some((it) => it.role === 'module' && it.name === unit.name);
    return isOrphaned && !isMoved ? [changeOf(unit, undefined)] : [];
  });
}

/** `sources` are the changed source files. A test may also have moved to one of `others`. */
export function inlineChanges(
  trees: Trees,
  sources: ReadonlyArray<string>,
  others: ReadonlyArray<string>,
  runsDocuments: boolean,
): Pick<TestSide, 'inline' | 'touchesInlineTests'> {
  const old = sources.flatMap((path) => unitsIn(trees.base, path, runsDocuments));
  const now = sources.flatMap((path) => unitsIn(trees.candidate, path, runsDocuments));
  const moved = others.filter((path) => path.endsWith('.rs')).flatMap((path) => unitsIn(trees.candidate, path, false));
  return {
    inline: [...changedTests(old, [...now, ...moved]), ...changedHelpers(old, now), ...changedModules(old, now, trees)],
    touchesInlineTests: [...old, ...now].some((unit) => isTest(unit) || unit.role === 'module'),
  };
}
