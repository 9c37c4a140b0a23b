import * as fs from 'node:fs';
import * as Effect from 'effect/Effect';
import { expect, it } from 'vitest';
import manifest from '../../../package.json';
import { inCorpus, readCorpus } from '../../../src/features/eval/operations/corpus.ts';
import { contractOf, faultsOf } from './verify-task.ts';

const { tasks, smoke_scenarios } = Effect.runSync(readCorpus);
const filesIn = (...path) =>
  fs.readdirSync(inCorpus(...path), { recursive: true }).filter((name) => /\.\w+$/.test(name));

it('lists the twenty tasks that ship, ten for each app', () => {
  expect(tasks.map(({ id }) => id).sort()).toEqual(fs.readdirSync(inCorpus('tasks')).sort());
  expect(['python-app', 'ts-app'].map((app) => tasks.filter((task) => task.app === app).length)).toEqual([10, 10]);
  expect(manifest.files).toContain('corpus');
});

it('has four smoke scenarios, whose patches exist', () => {
  expect(smoke_scenarios).toHaveLength(4);
  for (const { task, passes } of smoke_scenarios)
    expect(filesIn('tasks', task)).toEqual(expect.arrayContaining(passes));
});

it.each(tasks)('$id has a brief, a red-first contract, two sets of checks and a solution', (task) => {
  const { requirements, validations } = contractOf(task);
  expect(requirements.length).toBeGreaterThan(1);
  expect(validations).toMatchObject([{ expect: 'red-first' }]);
  expect(filesIn('tasks', task.id)).toEqual(expect.arrayContaining(['Brief.md', 'solution.patch']));

  const checks = ['visible', 'held-out'].map((folder) => filesIn('tasks', task.id, folder));
  expect(checks.map(({ length }) => length)).toEqual([1, 1]);
  const all = [...checks.flat(), ...filesIn('apps', task.app)];
  expect(all).toEqual([...new Set(all)]);
  expect(fs.readFileSync(inCorpus('tasks', task.id, 'solution.patch'), 'utf8')).not.toMatch(/^\+\+\+ b\/test/m);
});

it.each(['py-fair-split', 'ts-cycles'])('%s is red at base, and green with its solution', (id) => {
  expect(faultsOf(tasks.find((task) => task.id === id))).toEqual([]);
});
