import * as Arr from 'effect/Array';
import * as Effect from 'effect/Effect';
import { arg, command, type Flag, flag, type Reply, type Values } from '../../../commands/frame/command.ts';
import { Terminal } from '../../../commands/frame/terminal.ts';
import { located } from '../../../commands/parameters.ts';
import type { Paint } from '../../../commands/render/status.ts';
import { barred, cell, columns, listed, moreThan, paragraphs, table } from '../../../commands/render/table.ts';
import { parseDuration } from '../../../core/documents/duration.ts';
import { type AssayError, failure } from '../../../core/errors.ts';
import { issue } from '../../../core/issue.ts';
import { plural, some, timeOf } from '../../../core/text.ts';
import type { Services } from '../../../engine/program.ts';
import {
  type Memory,
  MemoryKind,
  MemoryOutcome,
  type MemoryReason,
  MemoryScope,
  MemoryStatus,
} from '../model/memory/ledger.ts';
import { DEFAULT_HITS, type SkippedStatement } from '../model/memory/statements.ts';
import { type Extracted, ingestMemories } from '../operations/extract.ts';
import {
  addMemory,
  importMemories,
  listMemories,
  memoryQueue,
  promoteMemory,
  rateMemory,
  rejectMemory,
  type ShownMemory,
  type StatementTerms,
  searchMemories,
  showMemory,
} from '../operations/memories.ts';
import { catchUp } from '../operations/worker.ts';

export const ONE_MEMORY = { id: arg.required('A memory, or the start of its ID') };

const STATEMENT_FLAGS = {
  scope: flag.choice(MemoryScope.literals, 'Where it holds (default: this project, or the user outside one)'),
  kind: flag.choice(MemoryKind.literals, 'A preference may be given to any task (default: fact)'),
  expiresIn: flag.parsed('DURATION', 'Stop recalling it after this long, such as 30d', parseDuration),
};

const termsOf = ({ scope, kind, expiresIn }: Values<typeof STATEMENT_FLAGS>): StatementTerms => ({
  scope,
  kind,
  expires_in_ms: expiresIn,
});

const REASONS: Readonly<Record<MemoryReason, string>> = {
  malformed: 'malformed',
  secret: 'held a secret',
  dangerous: 'a dangerous instruction',
  no_evidence: 'a quote is missing from its source',
  not_from_user: 'you did not say it',
  unsupported: 'says more than its quotes',
  low_confidence: 'may not be meant to last',
  expired: 'past its time',
  duplicate: 'repeats another',
  conflict: 'contradicts another',
  feedback: 'repeated negative feedback',
  operator: 'by you',
};

export const memories = (count: number): string => plural(count, 'memory', 'memories');

const whyOf = ({ reasons, related }: Memory): string =>
  reasons.map((reason) => REASONS[reason]).join('; ') + (related.length ? ` (${some(related, 2)})` : '');

const textCell = ({ text }: Memory): string => (text === null ? '[not stored]' : cell(text));

const memoryLine = (memory: Memory): string => `${memory.id} is ${memory.status}: ${textCell(memory)}`;

function memoryTable(paint: Paint, rows: ReadonlyArray<Memory>): string {
  const hasReasons = rows.some(({ reasons }) => reasons.length > 0);
  return table(
    paint,
    ['MEMORY', 'STATUS', 'SCOPE', 'KIND', ...(hasReasons ? ['WHY'] : []), 'TEXT'],
    rows.map((row) => [row.id, row.status, row.scope, row.kind, ...(hasReasons ? [whyOf(row)] : []), textCell(row)]),
  );
}

function describeMemory(paint: Paint, { memory, related, history }: ShownMemory): string {
  const { id, status, project, by, origin, confidence, feedback, expires_at } = memory;
  const rows = {
    Why: whyOf(memory),
    Scope: project === null ? 'user' : `project ${cell(project)}`,
    From: by === 'operator' ? 'you' : `the ${by}, in ${origin ?? 'a given text'}, with confidence ${confidence}`,
    Feedback: `${feedback.positive} positive, ${feedback.negative} negative`,
    Expires: expires_at ? timeOf(expires_at) : '',
  };
  return paragraphs(
    `${paint('bold', `${memory.kind} ${id}`)}  ${status}`,
    barred(memory.text ?? '[not stored]'),
    columns(Object.entries(rows).filter(([, value]) => value)),
    listed('Quotes:', memory.citations, ({ role, quote }) => `${role}: ${cell(quote, 500)}`),
    listed('Related:', related.map(memoryLine)),
    listed('History:', history, ({ at, summary }) => `${timeOf(at)}  ${summary}`),
  );
}

const REACH = { user: 'all your projects', project: 'this project' } as const;

const add = command({
  name: 'memory add',
  summary: 'Remember a statement of yours, as written',
  example: 'assay memory add "Run migrations with --staging before deploying"',
  args: { text: arg.required('What to remember') },
  flags: STATEMENT_FLAGS,
  run: (input) =>
    Effect.map(addMemory(input.text, termsOf(input)), (data) => {
      const { id, kind, scope } = data.memory;
      return {
        data,
        text: data.added
          ? `Remembered as ${id}, a ${kind} for ${REACH[scope]}.`
          : `That is remembered already, as ${kind} ${id}. To change its kind or expiry, delete it first.`,
      };
    }),
});

const SKIPS: Readonly<Record<SkippedStatement['reason'], readonly [why: string, hint: string]>> = {
  duplicate: ['whose text is remembered already', 'Nothing is lost.'],
  empty: ['with an empty text', 'Nothing is lost.'],
  secret: ['with what looks like a secret', 'Take the secret out, and import the file again.'],
};

const importCommand = command({
  name: 'memory import',
  summary: 'Remember each {"text"} of a JSON Lines file, as written',
  example: 'assay memory import notes.jsonl --dry-run',
  args: { file: arg.required('The file') },
  flags: { ...STATEMENT_FLAGS, dryRun: flag.switch('Check the file, and import nothing') },
  run: (input) =>
    Effect.gen(function* () {
      const data = yield* importMemories(yield* located(input.file), { ...termsOf(input), dryRun: input.dryRun });
      const warnings = Object.values(Arr.groupBy(data.skipped, ({ reason }) => reason)).map((alike) => {
        const [why, hint] = SKIPS[alike[0].reason];
        const lines = some(alike.map(({ line }) => `line ${line}`));
        return issue('invalid_input', `Skipped ${plural(alike.length, 'line')} ${why}: ${lines}.`, hint);
      });
      const text = `${input.dryRun ? 'Would import' : 'Imported'} ${memories(data.imported)} for ${REACH[data.scope]}.`;
      return { data: { ...data, dry_run: input.dryRun }, text, warnings };
    }),
});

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

const ingest = command({
  name: 'memory ingest',
  summary: "Extract and review what is worth remembering, in a text or in the project's new turns",
  example: 'assay memory ingest "From now on, answer in Chinese"',
  args: { text: arg.optional('Read as a prompt. Without it, do now what the background worker does') },
  flags: { scope: STATEMENT_FLAGS.scope },
  run: ({ text, scope }): Effect.Effect<Reply, AssayError, Services | Terminal> => {
    if (text === undefined) return scope ? failure('usage', '--scope is for a text.', 'Give one.') : fromTurns;
    return Effect.zipWith(ingestMemories(text, { scope }), Terminal, (data, { paint }) => ({
      data,
      text: data.memories.length ? memoryTable(paint, data.memories) : whyNone(data),
    }));
  },
});

const search = command({
  name: 'memory search',
  summary: "Find this project's and your own active memories, best first",
  example: 'assay memory search "how do we migrate the database?"',
  args: { query: arg.required('Any text; nothing in it is syntax') },
  flags: { limit: flag.count('N', `How many (default: ${DEFAULT_HITS})`, { min: 1 }) },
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

const list = command({
  name: 'memory list',
  summary: 'List memories, the latest first',
  example: 'assay memory list --kind preference',
  flags: pageFlags('active'),
  run: (input) =>
    pageReply(listMemories, input, { none: 'No memory is active here. Add one with `assay memory add`.' }),
});

const queue = command({
  name: 'memory queue',
  summary: 'List the memories that review held back, and why',
  example: 'assay memory queue --status quarantined',
  flags: pageFlags('quarantined'),
  run: (input) =>
    pageReply(memoryQueue, input, {
      none: 'No memory waits for review.',
      some: 'Decide with `assay memory promote ID` or `assay memory reject ID`.',
    }),
});

const show = command({
  name: 'memory show',
  summary: 'Show one memory, with its quotes and history',
  example: 'assay memory show 3f9a1c',
  args: ONE_MEMORY,
  run: ({ id }) =>
    Effect.zipWith(showMemory({ id, everywhere: true }), Terminal, (data, { paint }) => ({
      data,
      text: describeMemory(paint, data),
    })),
});

const promote = command({
  name: 'memory promote',
  summary: 'Make a memory active, in place of those that it contradicts',
  example: 'assay memory promote 3f9a1c',
  args: ONE_MEMORY,
  flags: { keepOthers: flag.switch('Leave those that it seems to contradict active too') },
  run: ({ id, keepOthers }) =>
    Effect.map(promoteMemory({ id, keep_others: keepOthers, everywhere: true }), (data) => ({
      data,
      text: memoryLine(data.memory) + (data.superseded.length ? `\nIt supersedes ${some(data.superseded)}.` : ''),
    })),
});

const reject = command({
  name: 'memory reject',
  summary: 'Take a memory out of recall or out of the queue, and keep its text',
  example: 'assay memory reject 3f9a1c',
  args: ONE_MEMORY,
  run: ({ id }) =>
    Effect.map(rejectMemory({ id, everywhere: true }), (data) => ({ data, text: memoryLine(data.memory) })),
});

const feedback = command({
  name: 'memory feedback',
  summary: 'Say whether a memory helped, which moves its rank',
  example: 'assay memory feedback 3f9a1c --outcome negative',
  args: ONE_MEMORY,
  flags: {
    outcome: { ...flag.choice(MemoryOutcome.literals, 'Whether it helped'), required: true } as Flag<MemoryOutcome>,
  },
  run: ({ id, outcome }) =>
    Effect.gen(function* () {
      const data = yield* rateMemory({ id, outcome, everywhere: true });
      const { positive, negative } = data.memory.feedback;
      return { data, text: `${memoryLine(data.memory)}\nFeedback so far: ${positive} positive, ${negative} negative.` };
    }),
});

export const MEMORY_COMMANDS = [add, importCommand, ingest, search, list, show, queue, promote, reject, feedback];
