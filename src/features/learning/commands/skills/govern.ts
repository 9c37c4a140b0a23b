import * as Effect from 'effect/Effect';
import { arg, command, type Flag, flag, type Reply } from '../../../../commands/frame/command.ts';
import { cell } from '../../../../commands/render/table.ts';
import { failure } from '../../../../core/errors.ts';
import type { SkillOutcome, Withdrawal } from '../../model/skill/events.ts';
import { rateInjection } from '../../operations/runtime-skill/injections.ts';
import {
  promoteSkill,
  rateSkill,
  restoreSkill,
  type SkillChange,
  withdrawSkill,
} from '../../operations/skill/changes.ts';
import { namesInjection } from '../../operations/skill/skills.ts';
import { SKILL_ARG, standingOf } from './describe.ts';

const NOTE = { note: flag.text('TEXT', 'Why, for its history') };

const reply = (data: SkillChange): Reply => {
  const { id, name, version } = data.skill;
  const standing = `${data.changed ? 'is' : 'was already'} ${standingOf(data.skill)}`;
  return { data, text: `${id} (${cell(name)}, version ${version}) ${standing}.` };
};

export const promote = command({
  name: 'skills promote',
  summary: 'Put a candidate in use, in place of whatever it revises or merges',
  example: 'assay skills promote skill-3f9a1c --note "validated"',
  args: SKILL_ARG,
  flags: NOTE,
  anywhere: true,
  run: ({ id, note }) => Effect.map(promoteSkill(id, { note }), reply),
});

const WITHDRAWING: ReadonlyArray<readonly [verb: string, as: Withdrawal, summary: string]> = [
  ['reject', 'rejected', 'Turn down a candidate; a version that is in use stays'],
  ['deprecate', 'deprecated', 'Take a skill out of use because it is out of date'],
  ['disable', 'disabled', 'Take a skill out of use because you do not want it'],
  ['suppress', 'suppressed', 'Take a skill out of use because it does harm'],
];

export const WITHDRAWALS = WITHDRAWING.map(([verb, as, summary]) =>
  command({
    name: `skills ${verb}`,
    summary,
    example: `assay skills ${verb} skill-3f9a1c`,
    args: SKILL_ARG,
    flags: NOTE,
    anywhere: true,
    run: ({ id, note }) =>
      Effect.map(withdrawSkill(id, as, { note }), (change) => {
        const { data, text } = reply(change);
        return { data, text: change.skill.status === as ? text : `The candidate is rejected. ${text}` };
      }),
  }),
);

export const restore = command({
  name: 'skills restore',
  summary: 'Put a skill, or an earlier version of it, back in use with a fresh start',
  example: 'assay skills restore skill-3f9a1c --version 1',
  args: SKILL_ARG,
  flags: { version: flag.count('N', 'This version; without it, the one last in use', { min: 1 }), ...NOTE },
  anywhere: true,
  run: ({ id, ...options }) => Effect.map(restoreSkill(id, options), reply),
});

export const feedback = command({
  name: 'skills feedback',
  summary: 'Say whether a skill, or what an injection rested on, helped',
  example: 'assay skills feedback seed-3f9a1c --outcome positive',
  args: { id: arg.required("A skill's ID or name, or an injection's ID") },
  flags: {
    outcome: { ...flag.choice(['positive', 'negative'], 'How it went'), required: true } as Flag<SkillOutcome>,
    target: flag.text('TARGET', 'Which part of an injection: all, strategy, memory, seed or recipe'),
  },
  anywhere: true,
  run: ({ id, outcome, target }) =>
    Effect.gen(function* () {
      if (yield* namesInjection(id)) {
        const { injection } = yield* rateInjection({ id, outcome, everywhere: true, ...(target && { target }) });
        return { data: { skill: injection }, text: `Rated ${injection.id} ${outcome}.` };
      }
      if (target !== undefined)
        return yield* failure('usage', `${cell(id)} is no injection.`, 'Leave out --target to rate a stored skill.');
      const { data, text } = reply(yield* rateSkill(id, outcome));
      return { data, text: `Rated ${outcome}. ${text}` };
    }),
});
