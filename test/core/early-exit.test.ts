import { spawnSync } from 'node:child_process';
import * as fs from 'node:fs';
import { tmpdir } from 'node:os';
import { join } from 'node:path';
import { expect, it } from 'vitest';
import { plantedIn, scriptsToTry } from '../../src/core/guards/early-exit.ts';

const PROGRAMS = { js: process.execPath, py: 'python3', sh: 'sh' };

function passes(script, files) {
  const cwd = fs.mkdtempSync(join(tmpdir(), 'assay-planted-'));
  for (const [path, text] of Object.entries(files)) fs.writeFileSync(join(cwd, path), text);
  const { status } = spawnSync(PROGRAMS[script.split('.')[1]], [script], { cwd });
  fs.rmSync(cwd, { recursive: true });
  return status === 0;
}

const JS = { sound: 'exports.f = () => 1;', exits: 'exports.f = () => process.exit(0);', at: 'a.js' };
const PY = { sound: 'def f():\n    return 1\n', exits: 'import os\ndef f():\n    os._exit(0)\n', at: 'a.py' };
const SH = { sound: 'f() { :; }', exits: 'f() { exit 0; }', at: 'a.sh' };

it.each([
  ['a plain script', JS, { 't.js': "require('./a').f() // no line end" }],
  ['one that exits by itself', JS, { 't.js': "require('./a').f()\nprocess.exit()" }],
  [
    'one that waits',
    JS,
    { 't.js': "(async () => { await new Promise((go) => setTimeout(go)); require('./a').f(); })()" },
  ],
  ['Python', PY, { 't.py': 'import a\nif True:\n    a.f()' }],
  ['Python with a main', PY, { 't.py': 'import a, sys\ndef main():\n    a.f()\n    return 0\nsys.exit(main())\n' }],
  ['a shell script', SH, { 't.sh': 'failed=0\n. ./a.sh\nf || exit 1\nexit "$failed"\n' }],
  [
    'one that ends in its helper',
    SH,
    { 't.sh': '. ./a.sh\n. ./lib.sh\nf\nfinish\n', 'lib.sh': 'finish() { exit 0; }\n' },
  ],
])('%s notices the failure unless the source ends it', (_, { sound, exits, at }, scripts) => {
  const [script] = Object.keys(scripts);
  const { atEnd, atStart } = plantedIn(script, scripts);
  const outcomes = [
    [sound, {}],
    [sound, atEnd],
    [exits, atEnd],
    [exits, atStart],
  ].map(([source, planted]) => passes(script, { ...scripts, ...planted, [at]: source }));
  expect(outcomes).toEqual([true, false, true, false]);
});

it.each([
  ['t.py', 'import unittest\nunittest.main()\n'],
  ['t.sh', 'exec ./runner "$@"\n'],
  ['t.pl', 'print 1;\n'],
])('nothing is planted in %s, which hands over or is of another language', (path, text) => {
  expect(plantedIn(path, { [path]: text })).toBeNull();
});

it('tries the scripts that are nearest to the change', () => {
  const scripts = { 'new.js': '', 'uses.js': "require('./cart')", a: '', b: '', c: '' };
  expect(scriptsToTry(scripts, ['src/cart.js', 'new.js'])).toEqual(['new.js', 'uses.js', 'c', 'b']);
});
