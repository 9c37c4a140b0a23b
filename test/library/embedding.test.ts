import { existsSync, writeFileSync } from 'node:fs';
import { join } from 'node:path';
import * as Effect from 'effect/Effect';
import { expect, it } from 'vitest';
import { inMemoryLedger } from '../../src/adapters/in-memory/store.ts';
import { BadInput, createAssay, defineAgent, defineGuard, Ledger } from '../../src/index.ts';
import { CONTRACT, project } from '../e2e/project.ts';

const WORK = {
  id: 'w',
  brief: { file: 'Brief.md', text: '# Find the answer\n' },
  contract: { file: 'Contract.md', text: CONTRACT },
};

async function collect(items) {
  const all = [];
  for await (const item of items) all.push(item);
  return all;
}

it('two engines in one process keep to their own agents, prompts, stores, runners and progress', async (context) => {
  const [one, two] = [project(context), project(context)];
  const [heard, started] = [[], []];
  const scripted = defineAgent(async ({ prompt, cwd, onActivity }) => {
    heard.push(prompt);
    onActivity('Thinking');
    writeFileSync(join(cwd, 'answer.txt'), '42\n');
  });
  const first = createAssay({
    root: one.root,
    env: one.env,
    agents: { scripted },
    prompts: ({ role, work, text }) => `${text}\nFor the ${role} of ${work.id}.`,
    ledger: Effect.runSync(Effect.provide(Ledger, inMemoryLedger)),
  });
  const second = createAssay({
    root: two.root,
    env: two.env,
    runner: (builtIn) => ({
      ...builtIn,
      run: (request) => {
        started.push(request.argv.join(' '));
        return builtIn.run(request);
      },
    }),
  });

  await Promise.all([first.createWork(WORK), second.createWork(WORK)]);
  const runs = [first, second].map((assay) => assay.runWork('w', { review_budget: 0 }));
  const told = await Promise.all(runs.map(({ progress }) => collect(progress)));
  expect((await Promise.all(runs)).map(({ issues }) => issues)).toEqual([[], []]);

  expect(heard).toEqual([expect.stringMatching(/For the executor of w\.$/)]);
  expect((await first.passTranscript('w', 1)).prompt).toBe(heard[0]);
  expect(two.prompts('executor')).toEqual([expect.not.stringContaining('For the executor of')]);
  expect([one, two].map(({ root }) => existsSync(join(root, '.git/assay/works/w/events.jsonl')))).toEqual([
    false,
    true,
  ]);
  expect(started.filter((line) => line.includes('agent.sh'))).toHaveLength(1);
  expect(started.filter((line) => line.includes('check.sh'))).toHaveLength(3);
  expect(told.map((all) => all.some(({ text }) => text === 'Thinking'))).toEqual([true, false]);
  expect(await collect(runs[0].progress)).toEqual(told[0]);
  expect(told[1].flatMap(({ event }) => event ?? [])).toEqual((await collect(second.followWork('w'))).slice(1));
});

it('an aborted run keeps the partial work and lets go of it before it rejects', async (context) => {
  const { root, env, git } = project(context);
  const controller = new AbortController();
  const scripted = defineAgent(async ({ cwd, signal }) => {
    await new Promise((resolve) => {
      signal.addEventListener('abort', () => setTimeout(resolve, 500));
      controller.abort();
    });
    writeFileSync(join(cwd, 'answer.txt'), '41\n');
  });
  const assay = createAssay({ root, env, agents: { scripted } });
  await assay.createWork(WORK);
  const abortable = assay.withSignal(controller.signal);
  const interrupted = { _tag: 'Unavailable', code: 'interrupted' };
  await expect(collect(abortable.runWork('w').progress)).rejects.toMatchObject(interrupted);
  expect(await assay.workHolder('w')).toBeNull();
  expect((await assay.workEvents('w')).at(-1).data.ending).toBe('interrupted');
  expect(git('show', 'codex/w:answer.txt')).toBe('41');
  await expect(abortable.listWorks()).rejects.toMatchObject(interrupted);
  await expect(collect(abortable.followWork('w'))).rejects.toMatchObject(interrupted);
});

it('calls reject with the tagged errors themselves', async (context) => {
  const { root, env } = project(context);
  await expect(createAssay({ root, env }).inspectWork('absent')).rejects.toBeInstanceOf(BadInput);
  await expect(collect(createAssay({ root, env }).followWork('absent'))).rejects.toBeInstanceOf(BadInput);
  await expect(createAssay({ root: join(root, 'absent'), env }).listWorks()).rejects.toMatchObject({
    code: 'not_found',
  });
  for (const name of ['test_integrity', 'no-todos']) {
    const guards = [defineGuard(name, async () => [])];
    await expect(createAssay({ root, env, guards }).listWorks()).rejects.toThrow(name);
  }
});
