import { execFileSync } from 'node:child_process';
import * as fs from 'node:fs';
import { tmpdir } from 'node:os';
import { join } from 'node:path';
import { expect, it, onTestFinished } from 'vitest';

const PROJECT = ['src', 'migrations', 'scripts', 'package.json', 'tsconfig.json'];
const ENTRY_POINT = /^(?:(?:cli|library|mcp|hook|testing)\/|index\.ts$)/;
const LINK = /^(import|export) (?:type )?(\{[^}]*\}|\*) from '[./]*features\/learning\/[^']*';\n/gm;

/** Takes out what a file imports from the feature, and the one entry that this has in a list. */
function withoutLearning(source) {
  const imported = [...source.matchAll(LINK)].filter(([, keyword]) => keyword === 'import');
  const names = imported.flatMap(([, , braces]) => braces.match(/\w+/g));
  expect(names.length).toBeLessThanOrEqual(1);
  const entry = (name) => new RegExp(String.raw`(?<=[[(,]\s*)(?:\.\.\.)?${name}(?:\([^()]*\))?(?:,|(?=\s*[\])]))`);
  return names.reduce((rest, name) => rest.replace(entry(name), ''), source.replace(LINK, ''));
}

it('type-checks, builds and plays the demo once learning is deleted', { timeout: 600_000 }, () => {
  const copy = fs.realpathSync(fs.mkdtempSync(join(tmpdir(), 'assay-without-learning-')));
  onTestFinished(() => fs.rmSync(copy, { recursive: true, force: true }));
  for (const name of PROJECT) fs.cpSync(name, join(copy, name), { recursive: true });
  fs.symlinkSync(fs.realpathSync('node_modules'), join(copy, 'node_modules'));
  fs.mkdirSync(join(copy, 'home'));

  fs.rmSync(join(copy, 'src/features/learning'), { recursive: true });
  const entryPoints = fs.readdirSync('src', { recursive: true }).filter((path) => ENTRY_POINT.test(path));
  for (const path of entryPoints.filter((each) => each.endsWith('.ts')))
    fs.writeFileSync(join(copy, 'src', path), withoutLearning(fs.readFileSync(join('src', path), 'utf8')));

  const env = { PATH: process.env.PATH, HOME: join(copy, 'home') };
  const node = (...args) => execFileSync(process.execPath, args, { cwd: copy, env, encoding: 'utf8', stdio: 'pipe' });
  for (const project of ['.', 'src/features/dashboard/browser']) node('node_modules/typescript/bin/tsc', '-p', project);
  node('scripts/build.mjs');

  expect(() => node('dist/assay.cjs', 'memory', 'list')).toThrow();
  expect(node('dist/assay.cjs', '--help')).not.toMatch(/\b(memory|skills)\b/);
  expect(JSON.parse(node('dist/assay.cjs', 'demo', '--json'))).toMatchObject({ ok: true });
});
