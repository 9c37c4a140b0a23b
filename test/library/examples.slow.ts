import { execFile } from 'node:child_process';
import { join } from 'node:path';
import { promisify } from 'node:util';
import { expect, it } from 'vitest';
import { FIX, PACKAGE, project } from '../e2e/project.ts';

const APPROVE = `printf '{"result":"PASS","met":["%s"]}' "$ASSAY_OBLIGATIONS" >"$ASSAY_OUTPUT"`;

const example = async (name, { root, env, scratch }, ...args) =>
  (await promisify(execFile)(process.execPath, [join(PACKAGE, 'examples', name), root, ...args], { env, cwd: scratch }))
    .stdout;

it('the wrapper drives a work to merge in a worktree', async (context) => {
  const repo = project(context);
  const said = await example('wrapper.mjs', repo, 'w', 'Brief.md', 'Contract.md');
  expect(said).toContain(`Ready in ${repo.env.HOME}/.assay/`);
  expect(said).toContain(`Merged as ${repo.git('rev-parse', 'main')}`);
  expect([repo.branch(), repo.read('answer.txt'), repo.status()]).toEqual(['main', '42\n', []]);
});

it("the custom agent's change is checked and merged", async (context) => {
  const repo = project(context, {
    reviewer: [APPROVE],
    files: {
      'WORKFLOW.md': '## Execution\n- agent: codemod\n\n## Review\n- agent: scripted\n',
      'answer.txt': 'unknown\n',
    },
  });
  expect(await example('custom-agent.mjs', repo, 'unknown', '42', 'sh check.sh')).toBe('Edited answer.txt. Merged.\n');
  expect(repo.read('answer.txt')).toBe('42\n');
});

it('the custom guard sends a change back until it is fixed', async (context) => {
  const repo = project(context, {
    reviewer: [APPROVE],
    workflow: '## Guard Modules\n- no_new_todos\n',
    executor: [`${FIX}; echo TODO >notes.txt`, 'rm notes.txt'],
  });
  const said = await example('custom-guard.mjs', repo, 'Find the answer', 'sh check.sh');
  expect(said.match(/^no_new_todos.*/gm)).toEqual(['no_new_todos: fail', 'no_new_todos: pass']);
  expect(repo.prompts('executor')[1]).toContain('notes.txt gains a TODO.');
});
