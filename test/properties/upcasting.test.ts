import * as Effect from 'effect/Effect';
import { afterAll, beforeAll, expect, it } from 'vitest';
import { WORK_UPCASTERS } from '../../migrations/upcasters.ts';
import { NO_HEAD, seal } from '../../src/core/ledger/chain.ts';
import { WORK_LEDGER } from '../../src/core/work/events.ts';
import { streamOf } from '../../src/engine/ledger/history.ts';
import { mergeWork } from '../../src/engine/operations/work/merge.ts';
import { Ledger } from '../../src/services/ledger.ts';
import { ID, ran } from '../engine/story.ts';

// The registry gains a version 0 of one event, whose data lay in a wrapper.
beforeAll(() => void WORK_UPCASTERS.push({ type: 'review_recorded', from: 0, upcast: ({ old }) => old }));
afterAll(() => void WORK_UPCASTERS.pop());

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
