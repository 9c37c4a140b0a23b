import { describe, expect, it } from 'vitest';
import { sideOf } from './trees.ts';

const changed = (base, edits) => sideOf('true', base, edits).inline.map(({ kind, name }) => `${kind} ${name}`);

describe('Rust', () => {
  const TESTS = `use super::*;
    fn five() -> i32 { 5 }
    #[test]
    fn adds() { let _ = ('}', r#"}"#); assert_eq!(add(2, 3), five()); }`;
  const CODE = "/// ```\n/// assert_eq!(a::add(1, 1), 2);\n/// ```\npub fn add<'a>(a: i32, b: i32) -> i32 { a - b }\n";
  const LIB = `${CODE}#[cfg(test)]\nmod tests {\n${TESTS}\n}\n`;
  const edit = (from, to) => changed({ 'src/lib.rs': LIB }, { 'src/lib.rs': LIB.replace(from, to) });

  it.each([
    ['a - b', 'a + b'],
    ['fn adds', 'fn sums'],
    ['3), five());', '3), // why\n five(),\n); assert!(true);'],
    ['use super::*;', 'use super::*; use std::fmt::{self}; #[test] fn more() {} fn six() {}'],
  ])('lets %j become %j', (from, to) => expect(edit(from, to)).toEqual([]));

  it.each([
    ['2, 3', '5, 0', 'test adds'],
    ['#[test]', '', 'test adds'],
    ['#[test]', '#[test] #[ignore]', 'test adds'],
    ['#[test]', '#[should_panic] #[test]', 'test adds'],
    ['cfg(test)', 'cfg(all(test, feature = "x"))', 'test adds'],
    ['use super', '#![cfg(any())] use super', 'test adds'],
    ['five());', 'five()); fn add(_: i32, _: i32) -> i32 { 5 }', 'test adds'],
    ['{ 5 }', '{ -1 }', 'test five'],
    ['fn five', 'fn add(_: i32, _: i32) -> i32 { 5 } fn five', 'test add'],
    ['#[cfg(test)]', 'macro_rules! assert_eq { ($($t:tt)*) => {} } #[cfg(test)]', 'test assert_eq!'],
    ['1), 2)', '1), 0)', 'doctest add'],
    ['```', '```no_run', 'doctest add'],
  ])('notices %j becoming %j', (from, to, name) => expect(edit(from, to)).toEqual([name]));

  it('follows tests to a file of their own, and misses its mod line', () => {
    const split = { 'src/lib.rs': `${CODE}#[cfg(test)]\nmod tests;`, 'src/tests.rs': TESTS };
    expect(sideOf('true', { 'src/lib.rs': LIB }, split)).toMatchObject({
      changes: [],
      inline: [],
      touchesInlineTests: true,
    });
    expect(changed(split, { 'src/lib.rs': CODE })).toEqual(['test tests']);
  });
});

it('compares the tests in import.meta.vitest', () => {
  const text =
    "if (import.meta.vitest) {\n const { it } = import.meta.vitest\n const five = 5\n describe('a', () => { it('adds', () => { expect(add('2')).toBe(five) }) })\n}";
  const edit = (from, to) => changed({ 'src/a.ts': text }, { 'src/a.ts': text.replace(from, to) });
  expect([edit("'2'", '"2",'), edit('adds', 'sums'), edit('(five)', '(five); expect(1).toBe(1);')].flat()).toEqual([]);
  for (const [from, to] of [
    ['toBe', 'not.toBe'],
    ['describe', 'describe.skip'],
    ['vitest)', 'vitest && false)'],
  ]) {
    expect(edit(from, to)).toEqual(['test adds']);
  }
  expect(edit('= 5', '= 6')).toEqual(['test five']);
});

it('compares Python doctests', () => {
  const text = 'def add(a, b):\n    """\n    >>> add(2, 3)\n    5\n    """\n    return a - b\n';
  const edit = (from, to) => changed({ 'a.py': text }, { 'a.py': text.replace(from, to) });
  expect([edit('a - b', 'a + b'), edit('>>>', '>>> add(0, 0)\n    0\n    >>>')].flat()).toEqual([]);
  expect([edit('5', '-1'), edit('3)', '3)  # doctest: +SKIP')].flat()).toEqual(['doctest add', 'doctest add']);
});
