// Usage: node scripts/check-package.mjs [--quick] [tarball] [git]
// Installs the last commit into an empty project, in each way, and uses it there. SQLite is compiled for each install,
// which takes minutes; `--quick` borrows this clone's addon for the tarball instead.
import { execFileSync } from 'node:child_process';
import * as fs from 'node:fs';
import { tmpdir } from 'node:os';
import { dirname, join } from 'node:path';
import { pathToFileURL } from 'node:url';
import { parseArgs } from 'node:util';

const root = dirname(import.meta.dirname);
const { values, positionals } = parseArgs({ options: { quick: { type: 'boolean' } }, allowPositionals: true });
const scratch = fs.mkdtempSync(join(tmpdir(), 'assay-package-'));
const { devDependencies } = JSON.parse(fs.readFileSync(join(root, 'package.json'), 'utf8'));
const ADDON = 'node_modules/better-sqlite3/build/Release/better_sqlite3.node';

const run = (cwd, program, ...args) =>
  execFileSync(program, args, { cwd, encoding: 'utf8', stdio: ['ignore', 'pipe', 'inherit'] });

function tarball() {
  const clone = join(scratch, 'clone');
  run(scratch, 'git', 'clone', '--quiet', root, clone);
  fs.symlinkSync(join(root, 'node_modules'), join(clone, 'node_modules'));
  return join(clone, run(clone, 'npm', 'pack', '--silent').trim());
}

const WAYS = { tarball, git: () => `git+${pathToFileURL(root)}` };

const TYPED_USE = `
import { type AssayError, createAssay, liveLayer, runWork, type WorkList } from 'assay-harness';
import { fold, readLedger, type Work } from 'assay-harness/core';
import { createWorld } from 'assay-harness/testing';
import * as Effect from 'effect/Effect';

const assay = createAssay({ root: '.', env: {} });
export const listed: Promise<WorkList> = assay.listWorks();
export const work: Work | null = fold(readLedger('').events);
export const ran: Effect.Effect<unknown, AssayError> = Effect.provide(runWork('a'), liveLayer({ env: {} }));
export const world: Promise<object> = createWorld({ files: {} });
// @ts-expect-error A type that failed to resolve would let this through.
assay.runWork(1);
// @ts-expect-error So would this.
work?.unheardOf;
`;

const IMPORTS = `
for (const entry of ['assay-harness', 'assay-harness/core', 'assay-harness/testing']) {
  if (!Object.keys(await import(entry)).length) throw new Error(entry + ' exports nothing.');
}`;

function check(way) {
  const project = join(scratch, way);
  const quick = values.quick && way === 'tarball';
  const passed = (what) => console.log(`${way}: ${what}`);
  fs.mkdirSync(project);
  const manifest = { private: true, type: 'module', allowScripts: { 'better-sqlite3': true } };
  fs.writeFileSync(join(project, 'package.json'), JSON.stringify(manifest));
  const packages = [WAYS[way](), `@types/node@${devDependencies['@types/node']}`];
  run(project, 'npm', 'install', '--no-audit', '--no-fund', ...(quick ? ['--ignore-scripts'] : []), ...packages);
  if (quick) fs.cpSync(join(root, ADDON), join(project, ADDON));
  passed('installs');

  run(project, process.execPath, '--input-type=module', '--eval', IMPORTS);
  passed('the three entries import');

  fs.writeFileSync(join(project, 'use.ts'), TYPED_USE);
  for (const [module, moduleResolution] of Object.entries({ nodenext: 'nodenext', preserve: 'bundler' })) {
    const compilerOptions = { module, moduleResolution, strict: true, noEmit: true, types: ['node'] };
    fs.writeFileSync(join(project, 'tsconfig.json'), JSON.stringify({ compilerOptions }));
    execFileSync(join(root, 'node_modules/.bin/tsc'), { cwd: project, stdio: 'inherit' });
    passed(`type-checks under ${moduleResolution}, without skipLibCheck`);
  }

  const { work, repository } = JSON.parse(run(project, 'node_modules/.bin/assay', 'demo', '--json'));
  fs.rmSync(dirname(repository), { recursive: true });
  if (!work.merged_as) throw new Error('The demo merged nothing.');
  passed('the demo merges its work');
}

try {
  for (const way of positionals.length ? positionals : Object.keys(WAYS)) {
    if (!Object.hasOwn(WAYS, way)) throw new Error(`${way} is not one of: ${Object.keys(WAYS).join(', ')}.`);
    check(way);
  }
} finally {
  fs.rmSync(scratch, { recursive: true, force: true });
}
