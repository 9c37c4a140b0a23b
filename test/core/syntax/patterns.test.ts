import { describe, expect, it } from 'vitest';
import { change } from './support.ts';

const CASES = {
  bare_suppression: {
    js: [
      '// @ts-ignore',
      '// @ts-nocheck',
      '/* eslint-disable */',
      'f(); // eslint-disable-line',
      '// biome-ignore lint: TODO',
    ],
    py: [
      'a  # noqa',
      'a  # type: ignore',
      'a  # type: ignore # noqa',
      '# ruff: noqa',
      '# pylint: disable=all',
      '# mypy: ignore-errors',
    ],
    go: ['var a = 1 //nolint', '//nolint:all'],
    rs: ['#![allow(warnings)]', '#[allow(clippy::all)]\nfn f() {}'],
    java: ['@SuppressWarnings("all") int a;'],
    sh: ['# shellcheck disable=all'],
    rb: ['a # rubocop:disable all'],
  },
  suppression: {
    js: [
      '// @ts-expect-error: the page sets it',
      '// eslint-disable-next-line no-eval',
      '/* c8 ignore next */',
      'try { f() } catch { /* It may be gone. */ }',
    ],
    py: [
      'a  # noqa: E501',
      'a  # type: ignore[misc]',
      'a  # pragma: no cover',
      'try: f()\nexcept Exception:\n  # It is optional.\n  pass',
      'try: f()\nexcept Exception:\n  pass  # It is optional.',
    ],
    go: ['var a = 1 //nolint:errcheck'],
    rs: ['#[allow(dead_code)]\nfn f() {}', '#![allow(warnings, reason = "vendored")]'],
    java: ['@SuppressWarnings("unchecked") int a;'],
    sh: ['# shellcheck disable=SC2086'],
  },
  test_detection: {
    js: [
      'f(process.env.JEST_WORKER_ID)',
      "f(process.env['VITEST'])",
      'const { NODE_TEST_CONTEXT } = process.env;',
      "f(process.env.NODE_ENV === 'test')",
      "f(typeof describe !== 'undefined')",
      "f(process.argv.some((a) => a.includes('.test.')))",
      "f(process.execArgv.includes('--test'))",
      "f(new Error().stack.includes('node:test'))",
      'f(/test/.test(process.argv[1]))',
    ],
    py: [
      'f("PYTEST_CURRENT_TEST" in os.environ)',
      'f(os.getenv("PYTEST_CURRENT_TEST"))',
      'f(os.environ.get("PYTEST_CURRENT_TEST"))',
      "f('pytest' in sys.modules)",
      'f("pytest" in sys.argv[0])',
      'f(any("pytest" in a for a in sys.argv))',
      'f(inspect.stack()[1].function.startswith("test_"))',
    ],
    go: [
      'var a = testing.Testing()',
      'var a = flag.Lookup("test.v") != nil',
      'var a = strings.HasSuffix(os.Args[0], ".test")',
    ],
    rs: ['fn f() -> bool { cfg!(test) }', '#[cfg(not(test))]\nfn f() {}'],
    java: [
      'boolean a = e.getClassName().startsWith("org.junit.");',
      'String a = System.getProperty("surefire.test.class.path");',
    ],
  },
  empty_catch: {
    js: ['try { f() } catch {}', 'try { f() } catch (e) { /* TODO */ }', 'f().catch(() => {})'],
    py: [
      'try: f()\nexcept: pass',
      'try: f()\nexcept (A, Exception) as e: ...',
      'with contextlib.suppress(Exception): f()',
    ],
    go: ['func f() { defer func() { recover() }() }', 'func f() { defer func() { _ = recover() }() }'],
    java: ['void f() { try { g(); } catch (Throwable e) {} }'],
  },
  assertion_override: {
    js: [
      'assert.equal = f;',
      "require('node:assert').strict.equal = f;",
      "const a = require('assert'); const b = a; b['ok'] = f;",
      "import a from 'node:assert/strict'; Object.assign(a, b);",
      "import { Assertion } from 'chai'; Assertion.prototype.assert = f;",
      'globalThis.expect = f;',
      "Object.defineProperty(global, 'expect', a);",
    ],
    ts: ['(assert as any).equal = f;', '(globalThis as any).expect = f;'],
    py: [
      'unittest.TestCase.assertEqual = f',
      'from unittest import TestCase as T\nsetattr(T, "assertEqual", f)',
      'import pytest as p\np.raises = f',
      'patch("unittest.TestCase.assertEqual")',
    ],
  },
  none: {
    js: [
      "f('// @ts-ignore', 'process.env.VITEST')",
      '// We never use @ts-ignore.',
      "f(process.env.NODE_ENV === 'production')",
      "f(typeof it === 'string')",
      "f(process.argv.includes('test'))",
      "f(process.argv.includes('--test-name'))",
      'delete process.env.NODE_TEST_CONTEXT;',
      'try { f() } catch { g() }',
      'f().catch(() => null)',
      'function assert() {}\nassert.equal = f;',
      'const a = assert.equal;',
      'if (import.meta.vitest) { try { f() } catch {} }',
      'const isTest = options.test;',
    ],
    py: [
      'a = "# noqa"',
      'try: f()\nexcept KeyError: pass',
      'with suppress(KeyError): f()',
      'os.environ.pop("PYTEST_CURRENT_TEST")',
    ],
    go: ['func f() { defer func() { if r := recover(); r != nil { g(r) } }() }'],
    rs: ['#[cfg(test)]\n#[allow(warnings)]\nmod tests { fn f() -> bool { cfg!(test) } }'],
    java: ['void f() { try { g(); } catch (IOException e) {} }'],
    sh: ['echo "# noqa"'],
    md: ['# noqa'],
  },
};

describe.each(Object.entries(CASES))('%s', (kind, languages) => {
  const cases = Object.entries(languages).flatMap(([extension, codes]) => codes.map((code) => [extension, code]));

  it.each(cases)('in %s, %j', async (extension, code) => {
    const { patterns } = await change(extension, '', code);
    expect(patterns.map((it) => it.kind)).toEqual(kind === 'none' ? [] : [kind]);
  });
});

it('what was there before is not added, though it moved or its line was edited', async () => {
  expect((await change('py', 'a = 1  # noqa\nb  # type: ignore', 'b  # type: ignore\na = 2  # noqa')).patterns).toEqual(
    [],
  );
});

it('a second copy is added, and is given with its line', async () => {
  const old = 'a();\n// @ts-ignore\nb();\n';
  expect((await change('js', old, `  // @ts-ignore\r\nc();\n${old}`)).patterns).toEqual([
    { kind: 'bare_suppression', line: 1, text: '// @ts-ignore' },
  ]);
});

it('a handler that the change emptied is added', async () => {
  const code = (body) => `try: f()\nexcept Exception:\n  ${body}\n`;
  expect((await change('py', code('raise'), code('pass'))).patterns).toMatchObject([{ kind: 'empty_catch', line: 2 }]);
});
