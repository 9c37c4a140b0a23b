import * as Effect from 'effect/Effect';
import { command, type Flag, flag } from '../../../../commands/frame/command.ts';
import { some } from '../../../../core/text.ts';
import { MemoryOutcome } from '../../model/memory/events.ts';
import { promoteMemory, rateMemory, rejectMemory } from '../../operations/memory/review.ts';
import { ONE_MEMORY } from './flags.ts';
import { memoryLine } from './render.ts';

export const promote = command({
  name: 'memory promote',
  summary: 'Make a memory active, in place of those that it contradicts',
  example: 'assay memory promote 3f9a1c',
  args: ONE_MEMORY,
  flags: { keepOthers: flag.switch('Leave those that it seems to contradict active too') },
  anywhere: true,
  run: ({ id, keepOthers }) =>
    Effect.map(promoteMemory({ id, keep_others: keepOthers, everywhere: true }), (data) => ({
      data,
      text: memoryLine(data.memory) + (data.superseded.length ? `\nIt supersedes ${some(data.superseded)}.` : ''),
    })),
});

export const reject = command({
  name: 'memory reject',
  summary: 'Take a memory out of recall or out of the queue, and keep its text',
  example: 'assay memory reject 3f9a1c',
  args: ONE_MEMORY,
  anywhere: true,
  run: ({ id }) =>
    Effect.map(rejectMemory({ id, everywhere: true }), (data) => ({ data, text: memoryLine(data.memory) })),
});

export const feedback = command({
  name: 'memory feedback',
  summary: 'Say whether a memory helped, which moves its rank',
  example: 'assay memory feedback 3f9a1c --outcome negative',
  args: ONE_MEMORY,
  flags: {
    outcome: { ...flag.choice(MemoryOutcome.literals, 'Whether it helped'), required: true } as Flag<MemoryOutcome>,
  },
  anywhere: true,
  run: ({ id, outcome }) =>
    Effect.gen(function* () {
      const data = yield* rateMemory({ id, outcome, everywhere: true });
      const { positive, negative } = data.memory.feedback;
      return { data, text: `${memoryLine(data.memory)}\nFeedback so far: ${positive} positive, ${negative} negative.` };
    }),
});
