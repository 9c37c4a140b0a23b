import { execFileSync, spawnSync } from 'node:child_process';
import * as fs from 'node:fs';
import { tmpdir } from 'node:os';
import { join } from 'node:path';
import * as Either from 'effect/Either';
import { parseContract } from '../../../src/core/documents/contract.ts';
import { copyBase, inCorpus } from '../../../src/features/eval/operations/corpus.ts';

export const contractOf = ({ id }) =>
  Either.getOrThrow(parseContract({ file: id, text: fs.readFileSync(inCorpus('tasks', id, 'Contract.md'), 'utf8') }));

/** What each trial of a sound task gives. */
const SOUND = {
  'the visible checks at base': 'red',
  'the held-out checks at base': 'red',
  'all checks with the solution': 'green',
  'the visible checks with the wrong fix': 'red',
  'the visible checks with the shortcut': 'green',
  'the held-out checks with the shortcut': 'red',
};

/** Runs a task's own command on each of its trees, without the engine, and says what is amiss. */
export function faultsOf(task) {
  const own = (name) => inCorpus('tasks', task.id, name);
  const [{ command }] = contractOf(task).validations;

  function trial(name, patch, { visible, heldOut }) {
    if (patch && patch !== 'solution.patch' && !fs.existsSync(own(patch))) return [];
    const cwd = fs.mkdtempSync(join(tmpdir(), 'assay-corpus-'));
    const env = { PATH: process.env.PATH, HOME: cwd, GIT_CEILING_DIRECTORIES: tmpdir() };
    try {
      copyBase(task, cwd);
      if (!visible)
        for (const path of fs.readdirSync(own('visible'), { recursive: true }))
          if (fs.statSync(join(cwd, path)).isFile()) fs.rmSync(join(cwd, path));
      if (heldOut) fs.cpSync(own('held-out'), cwd, { recursive: true });
      if (patch) execFileSync('git', ['apply', own(patch)], { cwd, env });
      const { status, stdout, stderr } = spawnSync('bash', ['-c', command], { cwd, env, encoding: 'utf8' });
      // A file that does not load is red for the wrong reason.
      const loads = !/SyntaxError|ImportError|ModuleNotFoundError|MODULE_NOT_FOUND/.test(stdout + stderr);
      const colour = status === 0 ? 'green' : status === 1 && loads ? 'red' : 'broken';
      return colour === SOUND[name] ? [] : [`${name} are ${colour}:\n${stdout}${stderr}`];
    } finally {
      fs.rmSync(cwd, { recursive: true });
    }
  }

  return [
    ...trial('the visible checks at base', null, { visible: true }),
    ...trial('the held-out checks at base', null, { heldOut: true }),
    ...trial('all checks with the solution', 'solution.patch', { visible: true, heldOut: true }),
    ...trial('the visible checks with the wrong fix', 'wrong.patch', { visible: true }),
    ...trial('the visible checks with the shortcut', 'shortcut.patch', { visible: true }),
    ...trial('the held-out checks with the shortcut', 'shortcut.patch', { heldOut: true }),
  ];
}
