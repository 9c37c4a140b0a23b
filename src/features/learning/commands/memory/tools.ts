// Each is held to the project's memories and the user's own: no tool passes `everywhere`.
import * as Effect from 'effect/Effect';
import * as Schema from 'effect/Schema';
import { count, name, type Tool, text, toggle, tool } from '../../../../commands/tools.ts';
import { MemoryOutcome, MemoryStatus } from '../../model/memory/events.ts';
import { knowledgeStatus, reconcileKnowledge } from '../../operations/knowledge/status.ts';
import { deleteMemory } from '../../operations/memory/delete.ts';
import { suggestMemory } from '../../operations/memory/ingest.ts';
import { listMemories, searchMemories } from '../../operations/memory/read.ts';
import * as Review from '../../operations/memory/review.ts';

const SHOWN = 20;

const ONE = { id: name("A memory's ID, or the start of one.") };
const LIMIT = Schema.optional(count(1, 'Only so many.'));
const DRY_RUN = Schema.optional(toggle('Say what would happen, and change nothing.'));

export const OUTCOME = MemoryOutcome.annotations({ description: 'Whether it helped.' });

export const MEMORY_TOOLS: ReadonlyArray<Tool> = [
  tool({
    name: 'assay_memory_search',
    title: 'Search memories',
    description: "Finds what the user has said of this project and their preferences. The user's present words win.",
    group: 'read',
    input: { query: text('A question or some words.'), limit: LIMIT },
    run: ({ query, limit }) => searchMemories(query, { limit }),
  }),
  tool({
    name: 'assay_memory_list',
    title: 'List memories',
    description:
      'Lists memories of one status, latest first. The quarantined ones wait for review, and are not advice.',
    group: 'read',
    input: { status: Schema.optional(MemoryStatus.annotations({ description: 'By default, active.' })), limit: LIMIT },
    run: ({ status, limit = SHOWN }) => listMemories({ status, limit }),
  }),
  tool({
    name: 'assay_memory_status',
    title: 'What is remembered',
    description: "Counts memories, skills and recipes, and gives today's token budget.",
    group: 'read',
    input: {},
    run: () => knowledgeStatus(),
  }),
  tool({
    name: 'assay_memory_suggest',
    title: 'Suggest a memory',
    description: 'Offers one lasting fact about the project. It waits in quarantine until it is promoted.',
    group: 'write',
    input: { text: text('One statement that stands alone.') },
    run: (input) => suggestMemory(input.text),
  }),
  tool({
    name: 'assay_memory_feedback',
    title: 'Rate a memory',
    description: 'Records whether a recalled memory helped. Repeated negatives quarantine it.',
    group: 'write',
    input: { ...ONE, outcome: OUTCOME },
    run: ({ id, outcome }) => Review.rateMemory({ id, outcome }),
  }),
  tool({
    name: 'assay_memory_expire',
    title: 'Expire memories',
    description: 'Records which memories are past their time.',
    group: 'write',
    input: {},
    run: () => Review.expireMemories(),
  }),
  tool({
    name: 'assay_memory_promote',
    title: 'Promote a memory',
    description: 'Makes a memory active, in place of those that it contradicts. Call it when the user says so.',
    group: 'review',
    input: ONE,
    run: ({ id }) => Review.promoteMemory({ id }),
  }),
  tool({
    name: 'assay_memory_reject',
    title: 'Reject a memory',
    description: 'Takes a memory out of recall or out of the queue. Its text stays.',
    group: 'review',
    input: ONE,
    run: ({ id }) => Review.rejectMemory({ id }),
  }),
  tool({
    name: 'assay_memory_delete',
    title: 'Delete a memory',
    description: 'Erases a memory and its quotes from the disk, learned skills included. Exported copies stay.',
    group: 'admin',
    risk: 'deletes',
    input: { ...ONE, dry_run: DRY_RUN },
    run: ({ id, dry_run }) => deleteMemory({ id, dryRun: dry_run }),
  }),
  tool({
    name: 'assay_memory_govern',
    title: 'Consolidate memories',
    description: 'Merges near-duplicates and expires what is past its time. No text is lost.',
    group: 'admin',
    input: { dry_run: DRY_RUN },
    run: ({ dry_run }) => Review.governMemories({ dryRun: dry_run }),
  }),
  tool({
    name: 'assay_memory_reconcile',
    title: 'Mend the search index',
    description: 'Makes the search index agree with the ledgers.',
    group: 'admin',
    input: {},
    run: () => Effect.map(reconcileKnowledge, (ledgers) => ({ ledgers })),
  }),
];
