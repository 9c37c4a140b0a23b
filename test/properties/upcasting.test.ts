import * as Effect from 'effect/Effect';
import { expect, it, vi } from 'vitest';

// The registry gains a version 0 of one event, whose data lay in a wrapper. Other test files share loaded modules.
const REGISTRY = '../../migrations/upcasters.ts';
vi.resetModules();
vi.doMock(REGISTRY, async (original) => ({
  WORK_UPCASTERS: [
    ...(await original()).WORK_UPCASTERS,
    { type: 'review_recorded', from: 0, upcast: ({ old }) => old },
  ],
}));
const { NO_HEAD, seal } = await import('../../src/core/ledger/chain.ts');
const { WORK_LEDGER } = await import('../../src/core/work/events.ts');
const { streamOf } = await import('../../src/engine/ledger/history.ts');
const { mergeWork } = await import('../../src/engine/operations/merge.ts');
const { Ledger } = await import('../../src/services/ledger.ts');
const { ID, ran } = await import('../engine/story.ts');
vi.doUnmock(REGISTRY);
vi.resetModules();

/** A ready work, as if its ledger had been written with another version of one type of event. */
async function writtenWith(type, version) {
  const world = await ran();
  const before = await world.history();
  const format = { ...WORK_LEDGER, versionOf: (each) => (each === type ? version : WORK_LEDGER.versionOf(each)) };
  let [head, text] = [NO_HEAD, ''];
  for (const event of before.events) {
    const sealed = seal(format, head, [event.type === type ? { type, data: { old: event.data } } : event], event.at);
    [head, text] = [sealed.head, `${text}${sealed.lines[0]}\n`];
  }
  await world.run(Effect.flatMap(Ledger, (ledger) => ledger.replace(streamOf(ID), text)));
  return { world, before, text };
}

it('reads an old version through the registry, and leaves its bytes alone', async () => {
  const { world, before, text } = await writtenWith('review_recorded', 0);
  expect(text).not.toBe(before.text);
  expect(await world.history()).toMatchObject({ work: before.work, events: before.events, text });
});

it.each([
  ['an old version that has no upcaster', 0, 'ledger_corrupt'],
  ['a version from the future', 1000, 'ledger_too_new'],
])('refuses to merge on %s', async (_, version, code) => {
  const { world } = await writtenWith('pass_finished', version);
  expect(await world.codes(mergeWork(ID))).toEqual([code]);
});
