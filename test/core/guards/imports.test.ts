import { expect, it } from 'vitest';
import { importedBy } from '../../../src/core/guards/imports.ts';

it.each([
  ['web/src/a.ts', "import { b } from '../docs/b.js';", 'web/docs/b.ts', true],
  ['src/a.js', "require('../bench')", 'bench/index.js', true],
  ['src/a.js', "require('./bench')", 'bench/index.js', false],
  ['scripts/a.js', "require('../bench')", 'bench/index.js', false],
  ['py/shop/a.py', 'from examples import b, c\r\n', 'py/examples/c.py', true],
  ['shop/a.py', 'def f():\n    import tests.b\n', 'tests/b.py', true],
  ['shop/a.py', 'import b\n', 'tests/b.py', false],
  ['cmd/a.go', 'import (\n\t"example.com/shop/doc"\r\n)\n', 'doc/b.go', true],
  ['a.go', 'import "fmt"\n', 'doc/b.go', false],
])('%s with %j imports %s: %s', (path, text, other, isImported) => {
  expect(importedBy({ [path]: text }, { [other]: '' }).has(other)).toBe(isImported);
});

it('follows one import to the next, and ends in a circle', () => {
  const others = { 'docs/a.js': "require('./b')", 'docs/b.js': "require('./a')", 'docs/c.js': '' };
  expect([...importedBy({ 'a.js': "require('./docs/a')" }, others)]).toEqual(['docs/a.js', 'docs/b.js']);
});
