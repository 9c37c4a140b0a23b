import { AssertionError } from 'node:assert';
import { once } from 'node:events';
import { existsSync } from 'node:fs';
import { writeFile } from 'node:fs/promises';
import * as Effect from 'effect/Effect';
import * as Layer from 'effect/Layer';
import { expect, it } from 'vitest';
import { inMemoryFiles } from '../../src/adapters/in-memory/files.ts';
import { inMemoryGit } from '../../src/adapters/in-memory/git.ts';
import { inMemoryLedger } from '../../src/adapters/in-memory/store.ts';
import { defineAgent } from '../../src/library/extensions.ts';
import { Agent } from '../../src/services/agent.ts';
import { Ledger } from '../../src/services/ledger.ts';
import { Project } from '../../src/services/project.ts';
import { conformance } from '../../src/testing/index.ts';

const failuresOf = async (tests) =>
  (await Promise.allSettled(tests.map(({ run }) => run()))).flatMap(({ reason }, at) =>
    reason ? [{ name: tests[at].name, reason }] : [],
  );

it('fails a store that does not list its streams, with the assertions themselves', async () => {
  const forgetful = Effect.map(Ledger, (ledger) => ({ ...ledger, list: () => Effect.succeed([]) }));
  const failures = await failuresOf(conformance.ledger(Layer.provide(Layer.effect(Ledger, forgetful), inMemoryLedger)));
  expect(failures[0]).toEqual({ name: expect.stringMatching(/^lists/), reason: expect.any(AssertionError) });
});

it('gives each test a scratch project of its own, and removes it', async () => {
  const checkouts = new Set();
  const noting = Layer.effectDiscard(Effect.map(Project, ({ checkout }) => checkouts.add(checkout)));
  const tests = conformance.ledger(Layer.merge(inMemoryLedger, noting));
  expect(await failuresOf(tests)).toEqual([]);
  expect([checkouts.size, [...checkouts].filter(existsSync)]).toEqual([tests.length, []]);
});

it('lets an adapter bring files of its own', async () => {
  expect(await failuresOf(conformance.git(Layer.provideMerge(inMemoryGit, inMemoryFiles)))).toEqual([]);
});

it('passes an agent that is one async function', async () => {
  const agent = defineAgent(async ({ prompt, cwd, signal, onActivity }) => {
    if (prompt === 'fail') throw new Error('No.');
    if (prompt === 'hang') await once(signal, 'abort');
    if (prompt !== 'edit') return;
    onActivity('writing made.txt');
    await writeFile(`${cwd}/made.txt`, '');
    return { answer: 'done' };
  });
  expect(await failuresOf(conformance.agent(Layer.succeed(Agent, agent)))).toEqual([]);
});
