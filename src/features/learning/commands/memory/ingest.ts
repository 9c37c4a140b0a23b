import * as Effect from 'effect/Effect';
import { arg, command, type Reply } from '../../../../commands/frame/command.ts';
import { Terminal } from '../../../../commands/frame/terminal.ts';
import { paragraphs } from '../../../../commands/render/table.ts';
import { type AssayError, failure } from '../../../../core/errors.ts';
import { plural } from '../../../../core/text.ts';
import type { Services } from '../../../../engine/program.ts';
import { type Extracted, ingestMemories } from '../../operations/memory/ingest.ts';
import { catchUp } from '../../operations/worker.ts';
import { STATEMENT_FLAGS } from './flags.ts';
import { memoryTable } from './render.ts';

function whyNone({ skipped }: Extracted): string {
  if (skipped === 'disabled') return 'Memory is switched off by `[memory] enabled`, so nothing was read.';
  if (skipped === 'opted_out') return 'The text asks not to be remembered, so it was not.';
  return 'Nothing in it reads as lasting. To keep it as written, use `assay memory add`.';
}

const fromTurns = Effect.zipWith(catchUp, Terminal, ({ warnings, ...data }, { paint }) => ({
  data,
  text: paragraphs(
    `Read ${plural(data.turns, 'new turn')}.`,
    data.memories.length > 0 && memoryTable(paint, data.memories),
    data.lessons.length > 0 && `${plural(data.lessons.length, 'skill')} proposed. See \`assay skills list\`.`,
  ),
  warnings,
}));

export const ingest = command({
  name: 'memory ingest',
  summary: "Extract and review what is worth remembering, in a text or in the project's new turns",
  example: 'assay memory ingest "From now on, answer in Chinese"',
  args: { text: arg.optional('Read as a prompt. Without it, do now what the background worker does') },
  flags: { scope: STATEMENT_FLAGS.scope },
  anywhere: true,
  run: ({ text, scope }): Effect.Effect<Reply, AssayError, Services | Terminal> => {
    if (text === undefined) return scope ? failure('usage', '--scope is for a text.', 'Give one.') : fromTurns;
    return Effect.zipWith(ingestMemories(text, { scope }), Terminal, (data, { paint }) => ({
      data,
      text: data.memories.length ? memoryTable(paint, data.memories) : whyNone(data),
    }));
  },
});
