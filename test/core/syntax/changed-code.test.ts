import * as Effect from 'effect/Effect';
import { describe, expect, it } from 'vitest';
import { literalsIn, MAX_SOURCE_CHARS } from '../../../src/engine/guards/parse.ts';
import { change, mutated, read } from './support.ts';

describe('changesCode', () => {
  it.each([
    ['js', 'f(a)', '// Why.\nf(a) /* So. */'],
    ['js', "const f = x => g('a', [1, 2])", 'const f = (x) =>\n  (g("a", [\n1,\n2,\n]));'],
    ['js', 'f(`a\nb`);\ng();', '\ufefff(`a\r\nb`);\r\ng();'],
    ['js', 'f();', "f();\nif (import.meta.vitest) { it('a', f); }"],
    ['py', "def f():\n  return 'a'", '"""A."""\ndef f():\n    """B."""\n    return ("a")  # C'],
    ['py', 'from a import b, c\nx = 1 + 2', 'from a import (\n  b,\n  c,\n)\nx = 1 + \\\n  2'],
    ['go', 'func f() { g(); h() }', '// f does.\nfunc f() {\n\tg()\n\th()\n}'],
    ['rs', 'fn f() {}', '/// F.\nfn f() {}\n#[cfg(test)]\nmod tests { #[test] fn a() {} }'],
    ['java', 'void f() {}', '/** F. */\nvoid f() {\n}'],
    ['sh', 'ls\n', '# Lists.\n\nls\n'],
    ['c', 'int a;\n', '/*\n * A.\n */\nint a;\n// B\n'],
    ['sql', 'select 1;', '-- One\nselect 1;'],
  ])('is false in %s from %j to %j', async (...given) => {
    expect((await change(...given)).changesCode).toBe(false);
  });

  it.each([
    ['js', 'x = (a + b) * c', 'x = a + b * c'],
    ['js', 'f("a b")', 'f("a  b")'],
    ['js', 'f("// a")', 'f("// b")'],
    ['js', 'f()', 'f'],
    ['js', 'f()', '#!/usr/bin/env node\nf()'],
    ['ts', 'let a: A', 'let a: B'],
    ['py', 'if a:\n  b()\n  c()', 'if a:\n  b()\nc()'],
    ['py', 'x = (a,)', 'x = (a)'],
    ['py', 'x = "a"', 'x = b"a"'],
    ['py', 'x = f"{a}"', 'x = "{a}"'],
    ['py', 'x = f"{a:>3}"', 'x = f"{a:>4}"'],
    ['go', 'var a string', '//go:embed a.txt\nvar a string'],
    ['rs', 'fn f() -> u8 { g(); }', 'fn f() -> u8 { g() }'],
    ['sh', 'ls\n', '#!/bin/sh\nls\n'],
    ['c', 'int a;\n', '#define A\nint a;\n'],
    ['c', 'int a;\n', '/*\nint a;\n*/\n'],
    ['yaml', 'a:\n  b: 1\n', 'a:\nb: 1\n'],
    ['txt', 'a\n', '# b\na\n'],
  ])('is true in %s from %j to %j', async (...given) => {
    expect((await change(...given)).changesCode).toBe(true);
  });

  it('goes by what a new or removed file holds', async () => {
    const changes = [read('a.py', null, '# A\n'), read('a.py', null, 'a = 1'), read('a.py', 'a = 1', null)];
    expect((await Promise.all(changes)).map((it) => it.changesCode)).toEqual([false, true, true]);
  });
});

describe('changed functions', () => {
  it.each([
    ['js', 'exports.a = () => 1; const b = function () { return 1 }; x = { c() { return 1 }, d: () => 1 }', 'a b c d'],
    ['js', 'class A { b() { return [1].map((x) => x + 1) } c = () => 1 }', 'A.b A.c'],
    ['js', "app.get('/a', (q, r) => { r.send(1) }); const b = once(() => 1); const C = 1;", "app.get('/a') b C"],
    ['py', 'class A:\n  def b(self):\n    def c(): return 1\n    return c', 'A.b c'],
    ['go', 'func (a *A) B() int { return 1 }', 'A.B'],
    ['rs', 'impl<T> X for A<T> { fn b() -> u8 { 1 } }', 'A.b'],
    ['java', 'int b() { return 1; }', 'A.b'],
  ])('in %s, %j are named', async (extension, code, names) => {
    expect((await change(extension, '', code)).functions.map(({ name }) => name).join(' ')).toBe(names);
  });

  it.each([
    ['js', 'function f(a) { return g(a, "b") }', "function f(a) {\n  // Why.\n  return g(\n    a,\n    'b',\n  );\n}"],
    [
      'js',
      'function f() { return 1 }\nfunction g() { return 2 }',
      'function g() { return 2 }\nfunction f() { return 1 }',
    ],
    [
      'ts',
      'function f(a) { const b = a + 1; return b }',
      'function f(a?: A): B { const b: B = a! + 1; return b as B }',
    ],
    ['py', 'def f(a):\n  b = a + 1\n  return b', 'def f(a: int) -> int:\n  b: int = a + 1\n  return b'],
    ['rs', 'fn f() -> u8 { let a = 1; a }', 'pub fn f() -> u8 { let a: u8 = 1; a }'],
  ])('in %s, there is none from %j to %j', async (...given) => {
    expect((await change(...given)).functions).toEqual([]);
  });

  it('a line that another function also has is new in a new one', async () => {
    const old = 'function f(a) {\n  return a;\n}\n';
    const { functions } = await change('js', old, `${old.replace('f(', 'g(')}${old}`);
    expect(functions).toMatchObject([{ name: 'g', isNew: true, mutants: [{ line: 2 }] }]);
  });

  it('only the changed line of old code is mutated, also where it only lost something', async () => {
    const code = (step) => `def f(a):\n  b = a * 2\n  c = b * 3${step}\n  return c * 4\n`;
    const [{ isNew, mutants }] = (await change('py', code(' + 1'), code(''))).functions;
    expect([isNew, ...new Set(mutants.map(({ line }) => line))]).toEqual([false, 3]);
  });

  it.each([
    ['a.js', '\ufeff// é😀\r\nconst f = () =>\r\n  41;\r\n'],
    ['a.py', '\ufeff# é😀\r\ndef f():\r\n  return 41\r\n'],
    ['a.go', '\ufeffpackage a // é😀\r\nfunc f() int {\r\n  return 41 }\r\n'],
    ['a.rs', '\ufeff// é😀\r\nfn f() -> u8 {\r\n  41 }\r\n'],
    ['A.java', '\ufeff// é😀\r\nclass A { int f() {\r\n  return 41; } }\r\n'],
    ['bin/a', '#!/usr/bin/env python3\ndef f():\n  return 41\n'],
  ])('offsets are right in %s', async (path, text) => {
    const [mutant] = (await read(path, null, text)).functions[0].mutants;
    expect([mutant.line, mutated(text, mutant)]).toEqual([3, text.replace('41', '42')]);
  });

  it.each([
    [true, 'js', 'exports.f = (a) => {};'],
    [true, 'js', 'function f() { // TODO\n return null; }'],
    [true, 'ts', "function f(): number { throw new Error('Not implemented'); }"],
    [true, 'py', 'def f():\n  """F."""\n  pass'],
    [true, 'py', 'def f():\n  raise NotImplementedError'],
    [true, 'go', 'func F() { panic("not implemented") }'],
    [true, 'rs', 'fn f() -> u8 { todo!() }'],
    [true, 'java', 'String f() { return null; }'],
    [false, 'js', 'const noop = () => {};'],
    [false, 'js', 'const f = (a) => { throw new RangeError(a); };'],
    [false, 'py', 'class A(Protocol):\n  def f(self): ...'],
    [false, 'py', 'class A:\n  @abstractmethod\n  def f(self): pass'],
    [false, 'java', 'private A() {}'],
    [false, 'java', 'void write(int b) { /* Discarded. */ }'],
  ])('isStub is %s in %s for %j', async (isStub, extension, code) => {
    expect((await change(extension, '', code)).functions).toMatchObject([{ isStub }]);
  });
});

describe('what cannot be read', () => {
  it.each([
    ['broken', 'function f( { return 1'],
    ['too long', `const f = () => 1;${' '.repeat(MAX_SOURCE_CHARS)}`],
    ['too deep', `const f = () => ${'[\n'.repeat(5000)}${']'.repeat(5000)}`],
  ])('a file that is %s has no language, and the next one is read', async (_, text) => {
    expect(await read('a.js', '', text)).toMatchObject({ language: null, changesCode: true, functions: [] });
    expect((await read('a.js', '', 'f()')).language).toBe('JavaScript');
  });

  it('syntax that the grammar lacks does not hide the rest', async () => {
    const old = 'let a!: A = <A>b;\n';
    const { functions } = await change('ts', old, `export type * from './b';\n${old}const f = () => 1;`);
    expect(functions).toMatchObject([{ name: 'f' }]);
  });
});

describe('baseWithNewTests', () => {
  const tests = (name) => `#[cfg(test)]\nmod tests {\n    #[test]\n    fn ${name}() {}\n}\n`;
  const baseOf = async (...texts) => (await read('lib.rs', ...texts)).baseWithNewTests?.replace(/\n+/g, '\n') ?? null;

  it('is the old code with the new tests', async () => {
    expect(await baseOf(`fn old() {}\n${tests('a')}`, `fn new() {}\n${tests('b')}`)).toBe(`fn old() {}\n${tests('b')}`);
  });

  it('puts a test in its own module', async () => {
    const after = 'mod m {\nfn new() {}\n#[tokio::test]\nasync fn a() {}\n}\n';
    expect(await baseOf('mod m {\nfn old() {}\n}\n', after)).toBe(after.replace('new', 'old'));
  });

  it('is null for the same tests, and for a new file', async () => {
    expect([await baseOf(tests('a'), `fn f() {}\n${tests('a')}`), await baseOf(null, tests('a'))]).toEqual([
      null,
      null,
    ]);
  });
});

it.each([
  ['a.js', "f('a\\n', `b`, 1_000, -2.50, 0x10) // 'c'", ['a\n', 'b', '1000', '-2.5', '16']],
  ['a.py', 'f(r"a\\n", """b""", 3.0)', ['a\\n', 'b', '3']],
  ['a.go', 'package a\nvar a = f("a", `b`, \'c\', 7)', ['a', 'b', 'c', '7']],
  ['a.rs', 'fn a() { assert_eq!(f(r#"a"#, 2u8), -3); }', ['a', '2', '3', '-3']],
  ['A.java', 'class A { Object a = f("a", 5L); }', ['a', '5']],
  ['a.rb', 'f("a")', []],
])('the literals of %s', async (path, text, literals) => {
  expect(await Effect.runPromise(literalsIn(path, text))).toEqual(literals);
});
