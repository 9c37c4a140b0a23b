// No tool admits a script, or reaches a skill of another project.
import * as Effect from 'effect/Effect';
import * as Schema from 'effect/Schema';
import { name, type Tool, text, tool } from '../../../../commands/tools.ts';
import { byIdStart } from '../../../../core/by-id.ts';
import type { Program } from '../../../../engine/program.ts';
import { SKILL_STATUSES } from '../../model/skill/state.ts';
import { listRecipes } from '../../operations/recipe/recipes.ts';
import { listInjections, previewSkill, rateInjection } from '../../operations/runtime-skill/injections.ts';
import { promoteSkill, withdrawSkill } from '../../operations/skill/changes.ts';
import { listSkills, showSkill } from '../../operations/skill/skills.ts';
import { OUTCOME } from '../memory/tools.ts';

const RECENT_INJECTIONS = 5;

const ONE = { id: name("A skill's ID, or the start of one.") };
const NOTED = { ...ONE, note: Schema.optional(text('Why.')) };

const onOwnSkill = <A>(typed: string, use: (id: string) => Program<A>): Program<A> =>
  listSkills({ here: true }).pipe(
    Effect.flatMap((skills) => byIdStart(skills, typed, 'skill', 'See assay_skills.')),
    Effect.flatMap(({ id }) => use(id)),
  );

export const SKILL_TOOLS: ReadonlyArray<Tool> = [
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
    input: ONE,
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
