import * as Effect from 'effect/Effect';
import * as Stream from 'effect/Stream';
import { expect, it } from 'vitest';
import { replayTo } from '../../../src/core/work/replay.ts';
import { readFolded, readHistory } from '../../../src/engine/ledger/history.ts';
import { replayLedger } from '../../../src/engine/operations/ledger/show.ts';
import { Ledger } from '../../../src/services/ledger.ts';
import { bluffs, fixes, ID, ran } from '../story.ts';

const world = await ran({ executor: [bluffs(), fixes()] });
const { text, events } = await world.history();

it.each([
  ['sound', text],
  ['torn', `${text}{"seq"`],
  ['changed in a line that still reads', text.replace('All tests pass.', 'No tests pass.')],
  ['without a line', text.split('\n').toSpliced(3, 1).join('\n')],
])('folds a ledger that is %s alike, in whatever pieces it comes', async (_, stored) => {
  const read = (program, size) => {
    const pieces = Stream.fromIterable(stored.match(new RegExp(`[^]{1,${size}}`, 'g')));
    return Effect.updateService(program, Ledger, (ledger) => ({ ...ledger, read: () => pieces })).pipe(
      Effect.match({ onFailure: ({ issues }) => issues, onSuccess: ({ work, head, torn }) => ({ work, head, torn }) }),
      world.run,
    );
  };
  const whole = await read(readHistory(ID), stored.length);
  for (const size of [50, 777, stored.length]) expect(await read(readFolded(ID), size)).toEqual(whole);
});

it('replays to each event untouched by those after it', async () => {
  for (const { seq } of events) expect(await world.run(replayLedger(ID, seq))).toEqual(replayTo(events, seq));
});
