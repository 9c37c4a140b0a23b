import * as Effect from 'effect/Effect';
import { type Extracted, ingestMemories } from '../../engine/operations/memory-ingest.ts';
import { arg, command } from '../cli/command.ts';
import { Terminal } from '../cli/terminal.ts';
import { STATEMENT_FLAGS } from './flags.ts';
import { memoryTable } from './render.ts';

function whyNone({ skipped }: Extracted): string {
  if (skipped === 'disabled') return 'Memory is switched off by `[memory] enabled`, so nothing was read.';
  if (skipped === 'opted_out') return 'The text asks not to be remembered, so it was not.';
  return 'Nothing in it reads as lasting. To keep it as written, use `assay memory add`.';
}

export const ingest = command({
  name: 'memory ingest',
  summary: 'Extract and review what is worth remembering in a text, as if it were a prompt',
  example: 'assay memory ingest "From now on, answer in Chinese"',
  args: { text: arg.required('The prompt') },
  flags: { scope: STATEMENT_FLAGS.scope },
  anywhere: true,
  run: ({ text, scope }) =>
    Effect.zipWith(ingestMemories(text, { scope }), Terminal, (data, { paint }) => ({
      data,
      text: data.memories.length ? memoryTable(paint, data.memories) : whyNone(data),
    })),
});
