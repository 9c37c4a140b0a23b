import { spawnSync } from 'node:child_process';
import { expect, it } from 'vitest';
import { change, mutantsOf, mutated } from './support.ts';

const partsOf = async (extension, code, before = '') =>
  (await change(extension, before, code)).functions.map(
    ({ kind, name, isMinor }) => `${isMinor ? 'minor ' : ''}${kind} ${name}`,
  );

it.each([
  ['js', 'exports.f = Number;', 'alias f'],
  ['js', 'module.exports = { f: Number };', 'alias f'],
  ['js', "exports.f = require('pad');", 'alias f'],
  ['js', "const { escape: f } = require('url');\nmodule.exports = { f };", 'alias f'],
  ['js', "import f from 'pad';\nexport { f };", 'alias f'],
  ['js', "import { g as f } from './g.js';\nexport { f };", 'alias f'],
  ['ts', "export { g as f } from './g.js';", 'alias f'],
  ['ts', "export { f } from 'pad';", 'alias f'],
  ['ts', "export { A as Options } from './g.js';", 'minor alias Options'],
  ['js', 'if (require.main === module) console.log(1 + 2);', 'main the main block'],
  ['js', "register('a');", 'value line 1'],
  ['py', 'f = str', 'alias f'],
  ['py', 'f = functools.partial(str)', 'alias f'],
  ['py', 'from html import escape as f', 'alias f'],
  ['py', 'class F(str):\n  pass', 'value F'],
  ['py', 'if __name__ == "__main__":\n  print(1 + 2)', 'main the main block'],
  ['py', 'def __repr__(self): return "a"', 'minor function __repr__'],
  ['py', 'class AError(Exception):\n  def __init__(self, a): self.a = a', 'minor function AError.__init__'],
  ['go', 'var F = strings.TrimSpace', 'alias F'],
  ['go', 'func main() { f(1) }', 'main main'],
  ['rs', 'pub use x::g as f;', 'alias f'],
  ['rs', 'pub const F: fn(&str) -> &str = str::trim;', 'value F'],
  ['rs', 'macro_rules! f { ($a:expr) => { $a }; }', 'value f'],
  ['rs', '#[cfg(windows)]\nfn f() -> u8 { 1 }', 'function f'],
  ['rs', 'impl fmt::Debug for A { fn fmt() -> u8 { 1 } }', 'minor function A.fmt'],
  ['java', 'static Function<String, String> F = String::trim;', 'value F'],
])('in %s, %j needs a test', async (extension, code, part) => {
  expect(await partsOf(extension, code)).toEqual([part]);
});

it.each([
  ['js', "const { a } = require('a');\nconst b = require('b').c;\nconst d = require('d');"],
  ['js', "const { f } = require('./f');\nmodule.exports = { f };\nexports.g = require('./g.js');"],
  ['js', 'function f() {}\nexports.f = f;\nmodule.exports = f;', 'function f() {}'],
  ['js', 'function f() {}\nexport { f };\nexport default f;', 'function f() {}'],
  ['ts', "export { f } from './f.js';\nexport * from './g.js';\nexport { default as h } from './h.js';"],
  ['ts', "export type { A as b } from 'a';\nexport interface B { a: 1 }\nexport class AError extends Error {}"],
  ['py', 'from __future__ import annotations\nimport json\nfrom .a import f\n__all__ = ["f"]'],
  ['py', 'if TYPE_CHECKING:\n  from a import b\nlog = logging.getLogger(__name__)\nclass A:\n  a: int'],
  ['go', 'import "io"\ntype A struct{ a int }\nvar _ io.Reader = (*A)(nil)\nconst (\nB = iota\nC\n)'],
  ['rs', 'pub mod a;\npub use a::f;\npub use a::{g, h};\nuse b::c as d;\n#[derive(Debug)]\nstruct A;'],
  ['java', 'private int a;\nenum B { C, D }'],
])('in %s, %j needs none', async (extension, code, before) => {
  expect(await partsOf(extension, code, before)).toEqual([]);
});

it('an old function whose changed line has no mutant gets those of its other lines', async () => {
  const code = (base) => `func F(a string) int64 {\nn, _ := strconv.ParseInt(a, ${base}, 0)\nreturn n\n}`;
  expect((await change('go', code(10), code(0))).functions).toMatchObject([{ isWide: true, mutants: [{ line: 4 }] }]);
});

it('the mutant of a main block leaves its condition alone', async () => {
  const mutants = await mutantsOf('py', '', 'if __name__ == "__main__":\n  print(1 + 2)');
  expect(new Set(mutants.map(({ line }) => line))).toEqual(new Set([2]));
});

it.skipIf(spawnSync('python3', ['-V']).error)('run in Python, an alias gives another result', async () => {
  const code = 'f = abs\nfrom math import floor as g, pi as p\n';
  const printed = (await mutantsOf('py', '', code)).map((mutant) =>
    String(spawnSync('python3', ['-c', `${mutated(code, mutant)}print(f(-2), g(2.5), int(p))`]).stdout).trim(),
  );
  expect(printed).toEqual(['3 2 3', '2 3 3', '2 2 4']);
});
