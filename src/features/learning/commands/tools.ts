import * as Effect from 'effect/Effect';
import * as Schema from 'effect/Schema';
import { count, name, type Tool, text, toggle, tool } from '../../../commands/tools.ts';
import { byIdStart } from '../../../core/by-id.ts';
import type { Program } from '../../../engine/program.ts';
import { MemoryOutcome, MemoryStatus } from '../model/memory/ledger.ts';
import { SKILL_STATUSES } from '../model/skill/ledger.ts';
import { deleteMemory } from '../operations/delete.ts';
import { suggestMemory } from '../operations/extract.ts';
import { listInjections, previewSkill, rateInjection } from '../operations/injections.ts';
import {
  expireMemories,
  governMemories,
  listMemories,
  promoteMemory,
  rateMemory,
  rejectMemory,
  searchMemories,
} from '../operations/memories.ts';
import { listRecipes, listSkills, promoteSkill, showSkill, withdrawSkill } from '../operations/skills.ts';
import { knowledgeStatus, reconcileKnowledge } from '../operations/upkeep.ts';

const SHOWN = 20;

const ONE_MEMORY = { id: name("A memory's ID, or the start of one.") };
const LIMIT = Schema.optional(count(1, 'Only so many.'));
const DRY_RUN = Schema.optional(toggle('Say what would happen, and change nothing.'));

const OUTCOME = MemoryOutcome.annotations({ description: 'Whether it helped.' });

/** Each is held to the project's memories and the user's own: no tool passes `everywhere`. */
const MEMORY_TOOLS: ReadonlyArray<Tool> = [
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
    input: { ...ONE_MEMORY, outcome: OUTCOME },
    run: ({ id, outcome }) => rateMemory({ id, outcome }),
  }),
  tool({
    name: 'assay_memory_expire',
    title: 'Expire memories',
    description: 'Records which memories are past their time.',
    group: 'write',
    input: {},
    run: () => expireMemories(),
  }),
  tool({
    name: 'assay_memory_promote',
    title: 'Promote a memory',
    description: 'Makes a memory active, in place of those that it contradicts. Call it when the user says so.',
    group: 'review',
    input: ONE_MEMORY,
    run: ({ id }) => promoteMemory({ id }),
  }),
  tool({
    name: 'assay_memory_reject',
    title: 'Reject a memory',
    description: 'Takes a memory out of recall or out of the queue. Its text stays.',
    group: 'review',
    input: ONE_MEMORY,
    run: ({ id }) => rejectMemory({ id }),
  }),
  tool({
    name: 'assay_memory_delete',
    title: 'Delete a memory',
    description: 'Erases a memory and its quotes from the disk, learned skills included. Exported copies stay.',
    group: 'admin',
    risk: 'deletes',
    input: { ...ONE_MEMORY, dry_run: DRY_RUN },
    run: ({ id, dry_run }) => deleteMemory({ id, dryRun: dry_run }),
  }),
  tool({
    name: 'assay_memory_govern',
    title: 'Consolidate memories',
    description: 'Merges near-duplicates and expires what is past its time. No text is lost.',
    group: 'admin',
    input: { dry_run: DRY_RUN },
    run: ({ dry_run }) => governMemories({ dryRun: dry_run }),
  }),
  tool({
    name: 'assay_memory_reconcile',
    title: 'Repair the search index',
    description: 'Makes the search index agree with the ledgers.',
    group: 'admin',
    input: {},
    run: () => Effect.map(reconcileKnowledge, (ledgers) => ({ ledgers })),
  }),
];

const RECENT_INJECTIONS = 5;

const ONE_SKILL = { id: name("A skill's ID, or the start of one.") };
const NOTED = { ...ONE_SKILL, note: Schema.optional(text('Why.')) };

const onOwnSkill = <A>(typed: string, use: (id: string) => Program<A>): Program<A> =>
  listSkills({ here: true }).pipe(
    Effect.flatMap((skills) => byIdStart(skills, typed, 'skill', 'See assay_skills.')),
    Effect.flatMap(({ id }) => use(id)),
  );

/** No tool admits a script, or reaches a skill of another project. */
const SKILL_TOOLS: ReadonlyArray<Tool> = [
  tool({
    name: 'assay_skills',
    title: 'Skills and recipes',
    description: "Lists the project's skills, the commands known to verify it, and the latest injected advice.",
    group: 'read',
    input: { status: Schema.optional(Schema.Literal(...SKILL_STATUSES).annotations({ description: 'Only these.' })) },
    run: ({ status }) =>
      Effect.all({
        recipes: Effect.map(listRecipes(), ({ recipes }) => recipes),
        injections: Effect.map(listInjections(), ({ injections }) => injections.slice(0, RECENT_INJECTIONS)),
        skills: listSkills({ status, here: true }),
      }),
  }),
  tool({
    name: 'assay_skill',
    title: 'One skill',
    description: 'Shows a skill with its steps and evidence. Only an active one is advice.',
    group: 'read',
    input: ONE_SKILL,
    run: ({ id }) => Effect.map(onOwnSkill(id, showSkill), (skill) => ({ skill })),
  }),
  tool({
    name: 'assay_advice',
    title: 'Advice for a task',
    description: 'Gives the short strategy that memories, skills and recipes make for a task, if any is relevant.',
    group: 'read',
    input: { request: text('The task, in a sentence or two.') },
    run: ({ request }) => previewSkill({ text: request }),
  }),
  tool({
    name: 'assay_advice_feedback',
    title: 'Rate injected advice',
    description: 'Records whether an injection helped. Repeated failure suppresses the skills behind it.',
    group: 'write',
    input: { id: name("An injection's ID, from assay_skills."), outcome: OUTCOME },
    run: ({ id, outcome }) => rateInjection({ id, outcome }),
  }),
  tool({
    name: 'assay_skill_promote',
    title: 'Promote a skill',
    description: 'Puts a candidate in use, unless it has a script that waits. Call it when the user says so.',
    group: 'review',
    input: NOTED,
    run: ({ id, note }) => onOwnSkill(id, (own) => promoteSkill(own, { note })),
  }),
  tool({
    name: 'assay_skill_reject',
    title: 'Reject a skill',
    description: 'Turns down a candidate.',
    group: 'review',
    input: NOTED,
    run: ({ id, note }) => onOwnSkill(id, (own) => withdrawSkill(own, 'rejected', { note })),
  }),
];

export const learningTools: ReadonlyArray<Tool> = [...MEMORY_TOOLS, ...SKILL_TOOLS];
