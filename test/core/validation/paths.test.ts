import { expect, it } from 'vitest';
import { matcher, reachOf } from '../../../src/core/globs.ts';
import { perishable, removals } from '../../../src/core/validation/untracked.ts';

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

it("spares of Cargo's output only what it made of other people's packages", () => {
  const unit = (name, hash) =>
    [`.fingerprint/${name}-${hash}/lib`, `build/${name}-${hash}/out/a.rs`, `deps/lib${name}-${hash}.rlib`].map(
      (path) => `core/target/debug/${path}`,
    );
  const spared = [...unit('serde-json', 'a'.repeat(16)), 'core/target/debug/incremental/app-1x/s'];
  const doomed = [...unit('app', 'b'.repeat(16)), 'core/target/debug/app', 'core/target/tmp/', '.gradle/a'];
  doomed.push(spared[0].replace('core', 'web'));
  expect(perishable([...spared, ...doomed], { 'core/Cargo.toml': '[package]\nname = "app"' })).toEqual(doomed);
});

it('removes a whole folder only if nothing in it is kept', () => {
  const doomed = ['dist/a.js', 'dist/deep/b.js', 'src/cache/a.pyc', 'src/a.log'];
  expect(removals(doomed, ['src/a.py'])).toEqual(['dist', 'src/cache', 'src/a.log']);
});
