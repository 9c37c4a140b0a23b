// What a user does with the installed package. Each use throws if it goes wrong.
import assert from 'node:assert/strict';
import { execFileSync } from 'node:child_process';
import * as fs from 'node:fs';
import { dirname, join } from 'node:path';

const TSC = join(import.meta.dirname, '../../node_modules/.bin/tsc');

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

const typeChecks = (module, moduleResolution) => (project) => {
  const compilerOptions = { module, moduleResolution, strict: true, noEmit: true, types: ['node'] };
  fs.writeFileSync(join(project, 'use.ts'), TYPED_USE);
  fs.writeFileSync(join(project, 'tsconfig.json'), JSON.stringify({ compilerOptions }));
  execFileSync(TSC, { cwd: project, stdio: 'inherit' });
};

/** With a home and a temporary folder inside the project, so that nothing of the user's is read or left behind. */
function start(project, program, args, input = '') {
  const home = join(project, 'home');
  fs.mkdirSync(home, { recursive: true });
  const env = { PATH: process.env.PATH, HOME: home, TMPDIR: home };
  return execFileSync(join(project, 'node_modules/.bin', program), args, {
    cwd: project,
    env,
    input,
    encoding: 'utf8',
    stdio: 'pipe',
  });
}

const assay = (project, ...args) => JSON.parse(start(project, 'assay', [...args, '--json']));

function demo(project) {
  const { work, repository } = assay(project, 'demo');
  assert.ok(work.merged_as, 'The demo merged nothing.');

  const page = join(dirname(repository), 'report.html');
  assay(project, 'work', 'report', work.id, '--html', '--output', page, '--project-root', repository);
  for (const name of ['page.js', 'page.css']) {
    const built = fs.readFileSync(join(project, 'node_modules/assay-harness/dist/page', name), 'utf8');
    assert.ok(fs.readFileSync(page, 'utf8').includes(built), `The report lacks ${name}.`);
  }
}

function hook(project) {
  const call = { hook_event_name: 'PreToolUse', tool_name: 'Bash', tool_input: { command: 'git reset --hard' } };
  assert.match(start(project, 'assay-hook', ['claude'], JSON.stringify(call)), /"deny"/);
}

export const USES = {
  'the three entries import': (cwd) =>
    execFileSync(process.execPath, ['--input-type=module', '--eval', IMPORTS], { cwd, stdio: 'inherit' }),
  'type-checks under nodenext, without skipLibCheck': typeChecks('nodenext', 'nodenext'),
  'type-checks under bundler, without skipLibCheck': typeChecks('preserve', 'bundler'),
  'the demo merges its work, and its report is one page': demo,
  'the hook denies a destructive command': hook,
};
