import * as Effect from 'effect/Effect';
import { describe, expect, it } from 'vitest';
import { openPull, syncPull, watchPulls } from '../../../src/features/delivery/operations/index.ts';
import { Ledger } from '../../../src/services/ledger.ts';
import { BRANCH, ID } from '../../engine/story.ts';
import { opened, ready } from './story.ts';

/** Ends a program as it is about to record an event of this type. */
async function killedBefore(world, type, program) {
  const dying = Effect.updateService(program, Ledger, (ledger) => ({
    ...ledger,
    append: (stream, after, lines) =>
      lines.join().includes(`"${type}"`) ? Effect.dieMessage('Killed.') : ledger.append(stream, after, lines),
  }));
  await expect(world.run(dying)).rejects.toThrow('Killed.');
}

it.each(['commits_taken', 'run_started'])(
  "keeps a teammate's commits on both sides of a kill before %s",
  async (type) => {
    const world = await opened();
    await world.push(BRANCH, { 'first.md': 'First.\n' });
    await killedBefore(world, type, syncPull(ID));
    const theirs = await world.push(BRANCH, { 'second.md': 'Second.\n' });
    expect([await world.sync(), world.tip()]).toEqual([[], theirs]);
  },
);

describe.each(['pull_opened', 'pull_linked'])('a pull request whose opening was killed before %s', (type) => {
  async function addedTo() {
    const world = await ready();
    await killedBefore(world, type, openPull(ID));
    return { world, theirs: await world.push(BRANCH, { 'theirs.md': 'Mine.\n' }) };
  }

  it('is watched', async () => {
    const { world, theirs } = await addedTo();
    await world.run(watchPulls({ once: true }));
    expect(world.forge.checks(theirs)).toMatchObject([{ name: 'assay', status: 'passed' }]);
  });

  it('is neither pushed nor opened again once it is merged', async () => {
    const { world } = await addedTo();
    await world.run(world.forge.merge(1));
    world.forge.origin.refs.delete(`refs/heads/${BRANCH}`);
    await world.run(openPull(ID));
    await world.run(watchPulls({ once: true }));
    expect([world.forge.writes, world.tip(), (await world.view()).status]).toEqual([
      ['openPull'],
      undefined,
      'archived',
    ]);
  });
});

it('does not take an older pull request from the same branch for one whose opening was killed', async () => {
  const world = await ready();
  const { forge } = world;
  forge.origin.refs.set(`refs/heads/${BRANCH}`, world.tip('main'));
  await world.run(forge.client.openPull({ title: 'Old', body: '', isDraft: false, branch: BRANCH, base: 'main' }));
  forge.close(1);
  await killedBefore(world, 'pull_opened', openPull(ID));
  // As if the request had never arrived.
  forge.topics.pop();
  expect((await world.run(openPull(ID))).pull).toMatchObject({ number: 2, state: 'open' });
});

it('a watch finishes an archiving that was killed', async () => {
  const world = await opened();
  await world.run(world.forge.merge(1));
  await killedBefore(world, 'work_archived', syncPull(ID));
  await world.run(watchPulls({ once: true }));
  expect((await world.view()).status).toBe('archived');
});
