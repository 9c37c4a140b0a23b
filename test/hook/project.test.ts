import * as fs from 'node:fs';
import { join } from 'node:path';
import { it } from 'vitest';
import { CONTEXT_CHARS } from '../../src/features/sessions/model/hook/payload.ts';
import { CONTRACT, project } from '../e2e/project.ts';
import { bareProject, session } from './session.ts';

it.concurrent("follows the project's workflow as it is edited", (test) => {
  const { expect } = test;
  const repo = project(test, { workflow: '## Protected Paths\n- migrations\n\n## Validation IDs\n- P: `./prove`\n' });
  fs.symlinkSync('migrations', join(repo.root, 'steps'));
  repo.write({ 'migrations/1.sql': '' });
  const agent = session(repo);
  for (const path of ['WORKFLOW.md', '.assay/config.toml', 'migrations/2.sql', 'steps/1.sql']) {
    expect(agent.denialOfWrite(path), path).toContain('protected');
  }
  expect(agent.denialOf('echo x >> migrations/1.sql')).toContain('protected');
  expect([agent.denialOfWrite('answer.txt'), agent.denialOfWrite('AGENTS.md')]).toEqual([null, null]);
  agent.ran('cat a.js');
  agent.edited('a.js');
  agent.ran('./prove');
  expect(agent.stop()).toBeNull();

  // A mistake elsewhere in the file does not lift the protection.
  repo.write({ 'WORKFLOW.md': '## Protected Paths\n- answer.txt\n\n## Checks\n- `npm test`\n' });
  expect(agent.denialOfWrite('migrations/2.sql')).toBeNull();
  expect(agent.denialOfWrite('answer.txt')).toContain('protected');
});

it.concurrent('hands over the active work, and keeps writes in its worktree until it ends', async (test) => {
  const { expect } = test;
  const repo = project(test, { workflow: '## Protected Paths\n- check.sh\n- locked.txt\n' });
  const many = Array.from({ length: 200 }, (_, at) => `- REQ-${at + 2}: ${'It holds. '.repeat(50)}\n`).join('');
  const contract = `${CONTRACT.replace('\n\n', `\n${many}\n`).replace('  - covers: REQ-1\n', '')}\n## May Change\n- check.sh\n`;
  fs.writeFileSync(join(repo.scratch, 'Contract.md'), contract);
  await repo.create();
  const { checkout } = (await repo.ok('work', 'checkout', 'w', '--worktree')).work;
  const [outside, inside] = [session(repo), session(repo, { cwd: checkout, id: 's2' })];
  for (const agent of [outside, inside]) {
    expect(agent.denialOfWrite(join(repo.root, 'answer.txt'))).toContain(checkout);
    expect(agent.denialOfWrite(join(checkout, 'answer.txt'))).toBeNull();
  }
  expect(inside.denialOfWrite('check.sh')).toBeNull();
  for (const path of ['locked.txt', 'src/AGENTS.md']) expect(inside.denialOfWrite(path)).toContain('protected');

  // A work that an earlier release checked out has no view until a session starts.
  fs.rmSync(join(repo.root, '.git/assay/active'), { recursive: true });
  const context = inside.start('compact');
  expect(context.length).toBeLessThan(CONTEXT_CHARS);
  for (const part of ['REQ-1 The answer is 42.', 'sh check.sh', 'assay work check w', checkout, 'project_token']) {
    expect(context).toContain(part);
  }
  const injected = inside.spooled().at(-1);
  expect(injected).toMatchObject({ type: 'context_injected', links: [{ kind: 'work', id: 'w' }] });
  expect(fs.readdirSync(join(inside.home, 'projects'))).toEqual([injected.project]);
  expect(outside.denialOfWrite('answer.txt')).not.toBeNull();

  await repo.ok('work', 'abandon', 'w', '--reason', 'Enough');
  expect(outside.denialOfWrite('answer.txt')).toBeNull();
});

it.concurrent('hands over the campaign', async (test) => {
  const { expect } = test;
  const repo = project(test);
  const plan = { goal: 'Know the answer', features: [{ id: 'F001', name: 'Find it', verification: 'sh check.sh' }] };
  fs.writeFileSync(join(repo.scratch, 'features.json'), JSON.stringify(plan));
  await repo.ok('campaign', 'init', '--from', join(repo.scratch, 'features.json'), '--name', 'answer');
  expect(session(repo).start()).toMatch(/^The Assay campaign answer .*\nGoal: Know the answer/);
});

it('protects nothing, and says nothing, in a repository that does not use Assay', (test) => {
  const { expect } = test;
  const repo = bareProject(test);
  expect([session(repo).start(), session(repo).denialOfWrite('WORKFLOW.md')]).toEqual([null, null]);
  expect(fs.readdirSync(join(repo.root, '.git'))).toEqual(['HEAD']);

  const [token] = session(repo, { args: ['--plugin'] })
    .start()
    .match(/[0-9a-f]{32}/);
  const grant = fs.readFileSync(join(repo.env.HOME, `.assay/tokens/${token}.json`), 'utf8');
  expect(JSON.parse(grant).root).toBe(repo.root);

  repo.write({ 'home/.assay/config.toml': '[observer.guard]\nprotected = ["**/.env"]\n' });
  expect(session(repo).denialOfWrite('app/.env')).toContain('protected');
});
