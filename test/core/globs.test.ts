import { expect, it } from 'vitest';
import { claimsOverlap } from '../../src/core/globs.ts';

it.each([
  [['src'], ['src/a.ts'], true],
  [['./src/'], ['lib/../src//a'], true],
  [['src/**/*.ts'], ['src/a/b.md'], true],
  [['**/*.md'], ['src'], true],
  [['.'], ['src'], true],
  [['src'], ['src2', 'src.ts'], false],
  [['src/a/*'], ['src/b/**'], false],
  [['lib', '!src'], ['src'], false],
  [[], ['**'], false],
])('%j and %j overlap: %s', (a, b, expected) => {
  expect([claimsOverlap(a, b), claimsOverlap(b, a)]).toEqual([expected, expected]);
});
