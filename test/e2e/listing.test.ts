import * as fs from 'node:fs';
import * as Effect from 'effect/Effect';
import { expect, it } from 'vitest';
import { Artifacts, Git, inspectWork, listWorks, liveLayer, verifyLedgers } from '../../src/index.ts';
import { project } from './project.ts';

it('lines up a name in wide characters, with the library that the bundle loads only then', async (context) => {
  const repo = project(context);
  await repo.create('検索修正');
  const { stdout } = await repo.text('work', 'list');
  expect(stdout).toMatch(/^WORK {6}STATUS.*\n検索修正 {2}created/);
});

it('spares git and long reads while nothing changes, and shows each change that matters', async (context) => {
  const repo = project(context);
  await repo.create();
  await repo.ok('work', 'run', 'w');
  const run = (program) => Effect.runPromise(Effect.provide(program, liveLayer({ root: repo.root, env: repo.env })));
  const codes = (issues) => issues.map(({ code }) => code);
  const obstacles = async (list = listWorks) => codes((await run(list)).works[0].obstacles);
  const without = (name, program) =>
    Effect.updateService(program, Git, (git) => ({ ...git, [name]: () => Effect.dieMessage(name) }));
  const tip = repo.git('rev-parse', 'HEAD');

  expect(await obstacles()).toEqual([]);
  repo.write({ 'answer.txt': '41\n' });
  expect(await obstacles()).toEqual(['dirty_tree']);
  repo.git('commit', '-am', 'Move the branch');
  repo.git('switch', 'main');
  const moved = repo.git('rev-parse', 'codex/w');
  expect(await obstacles()).toEqual(['evidence_stale']);

  const point = (commit) => {
    repo.git('branch', '--force', 'codex/w', commit);
    repo.git('pack-refs', '--all');
  };
  point(tip);
  expect(await obstacles(without('treeOf', listWorks))).toEqual([]);
  point(moved);
  expect(await obstacles()).toEqual(['evidence_stale']);
  repo.git('branch', '-D', 'codex/w');
  expect(await obstacles()).toEqual(['branch_mismatch']);
  point(tip);

  const { state } = await run(without('read', inspectWork('w')));
  expect((await run(without('read', verifyLedgers('w'))))[0].issues).toEqual([]);

  const { log } = state.results.find(({ purpose }) => purpose === 'candidate');
  fs.writeFileSync(await run(Effect.map(Artifacts, ({ locate }) => locate(log))), 'Spoiled');
  await expect(obstacles(without('treeOf', listWorks))).rejects.toThrow(/treeOf/);

  repo.git('switch', 'codex/w');
  const copy = 'docs/exec-plans/active/w/events.jsonl';
  repo.write({ [copy]: repo.read(copy).replace('"complete"', '"continue"') });
  expect(codes((await run(verifyLedgers('w')))[0].issues)).toEqual(['ledger_diverged', 'artifact_missing']);
  repo.git('commit', '-am', 'Forge the copy');
  expect(codes((await run(inspectWork('w'))).work.obstacles)).toEqual(['ledger_diverged']);
});
