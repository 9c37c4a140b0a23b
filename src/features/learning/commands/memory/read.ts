import * as Effect from 'effect/Effect';
import { arg, command, flag, type Reply, type Values } from '../../../../commands/frame/command.ts';
import { Terminal } from '../../../../commands/frame/terminal.ts';
import { cell, moreThan, paragraphs, table } from '../../../../commands/render/table.ts';
import type { AssayError } from '../../../../core/errors.ts';
import type { Services } from '../../../../engine/program.ts';
import { MemoryKind, MemoryScope, MemoryStatus } from '../../model/memory/events.ts';
import { DEFAULT_HITS } from '../../model/memory/statements.ts';
import { listMemories, memoryQueue, searchMemories, showMemory } from '../../operations/memory/read.ts';
import { ONE_MEMORY } from './flags.ts';
import { describeMemory, memoryTable } from './render.ts';

export const search = command({
  name: 'memory search',
  summary: "Find this project's and your own active memories, best first",
  example: 'assay memory search "how do we migrate the database?"',
  args: { query: arg.required('Any text; nothing in it is syntax') },
  flags: { limit: flag.count('N', `How many (default: ${DEFAULT_HITS})`, { min: 1 }) },
  anywhere: true,
  run: ({ query, limit }) =>
    Effect.zipWith(searchMemories(query, { limit }), Terminal, (data, { paint }) => {
      const rows = data.memories.map(({ id, scope, text }) => [id, scope, cell(text, 200)]);
      return { data, text: rows.length ? table(paint, ['MEMORY', 'SCOPE', 'TEXT'], rows) : 'No memory matches.' };
    }),
});

const USUALLY_SHOWN = 50;

const pageFlags = (status: MemoryStatus) => ({
  status: flag.choice([...MemoryStatus.literals, 'all'], `Which ones (default: ${status})`),
  scope: flag.choice(MemoryScope.literals, 'Only those of this scope'),
  kind: flag.choice(MemoryKind.literals, 'Only those of this kind'),
  allProjects: flag.switch('Those of other projects too'),
  limit: flag.count('N', `How many (default: ${USUALLY_SHOWN}, or all with --json)`, { min: 1 }),
});

const pageReply = (
  read: typeof listMemories,
  { allProjects, limit, ...filter }: Values<ReturnType<typeof pageFlags>>,
  advice: { readonly none: string; readonly some?: string },
): Effect.Effect<Reply, AssayError, Services | Terminal> =>
  Effect.gen(function* () {
    const { paint, json } = yield* Terminal;
    const data = yield* read({
      ...filter,
      everywhere: allProjects,
      limit: limit ?? (json ? undefined : USUALLY_SHOWN),
    });
    if (data.total === 0)
      return { data, text: Object.values(filter).some(Boolean) ? 'No memory matches.' : advice.none };
    const rest = moreThan(data.memories.length, data.total, '--limit');
    return { data, text: paragraphs(memoryTable(paint, data.memories), rest, advice.some) };
  });

export const list = command({
  name: 'memory list',
  summary: 'List memories, the latest first',
  example: 'assay memory list --kind preference',
  flags: pageFlags('active'),
  anywhere: true,
  run: (input) =>
    pageReply(listMemories, input, { none: 'No memory is active here. Add one with `assay memory add`.' }),
});

export const queue = command({
  name: 'memory queue',
  summary: 'List the memories that review held back, and why',
  example: 'assay memory queue --status quarantined',
  flags: pageFlags('quarantined'),
  anywhere: true,
  run: (input) =>
    pageReply(memoryQueue, input, {
      none: 'No memory waits for review.',
      some: 'Decide with `assay memory promote ID` or `assay memory reject ID`.',
    }),
});

export const show = command({
  name: 'memory show',
  summary: 'Show one memory, with its quotes and history',
  example: 'assay memory show 3f9a1c',
  args: ONE_MEMORY,
  anywhere: true,
  run: ({ id }) =>
    Effect.zipWith(showMemory({ id, everywhere: true }), Terminal, (data, { paint }) => ({
      data,
      text: describeMemory(paint, data),
    })),
});
