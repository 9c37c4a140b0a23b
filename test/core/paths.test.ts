import { expect, it } from 'vitest';
import { matcher, reachOf } from '../../src/core/globs.ts';
import { perishable, removals } from '../../src/core/validation/strays.ts';

it.each([
  [['src'], 'src/deep/a.js', true],
  [['./src/'], 'src/a.js', true],
  [['src'], 'src2/a.js', false],
  [['*.md'], 'docs/a.md', false],
  [['**/*.yml'], '.github/ci.yml', true],
  [['.'], 'any/file', true],
  [['src', '!src/made'], 'src/made/a.js', false],
  [['!src'], 'lib/a.js', false],
  [[], 'a.js', false],
  [['app/[id]/page.tsx'], 'app/[id]/page.tsx', true],
])('the globs %j match %s: %s', (globs, path, expected) => {
  expect(matcher(globs)(path)).toBe(expected);
});

it('matches a folder with round brackets in its name', () => {
  expect(matcher(['app/(auth)'])('app/(auth)/page.tsx')).toBe(true);
});

it.each([
  ['.env', { base: '.env', deep: true }],
  ['config/*.json', { base: 'config', deep: false }],
  ['config/**/*.json', { base: 'config', deep: true }],
])('%s reaches %j', (glob, reach) => {
  expect(reachOf(glob)).toEqual(reach);
});

it('spares a build folder only beside the manifest of a tool that checks it', () => {
  const strays = ['core/target/debug/a', 'web/target/a', 'dist/a.js'];
  expect(perishable(strays, ['core/Cargo.toml', 'web/pom.xml'])).toEqual(['web/target/a', 'dist/a.js']);
});

it('removes a whole folder only if nothing in it is kept', () => {
  const doomed = ['dist/a.js', 'dist/deep/b.js', 'src/cache/a.pyc', 'src/a.log'];
  expect(removals(doomed, ['src/a.py'])).toEqual(['dist', 'src/cache', 'src/a.log']);
});
