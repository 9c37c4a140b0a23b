import * as Effect from 'effect/Effect';
import { arg, command, type Flag, flag, type Reply } from '../../../commands/frame/command.ts';
import { Terminal } from '../../../commands/frame/terminal.ts';
import {
  barred,
  cell,
  columns,
  countsLine,
  listed,
  paragraphs,
  projectCell,
  table,
} from '../../../commands/render/table.ts';
import { failure } from '../../../core/errors.ts';
import { plural, timeOf } from '../../../core/text.ts';
import type { Injection } from '../model/injection.ts';
import { SKILL_STATUSES, type SkillOutcome, statusLine, type Withdrawal } from '../model/skill/ledger.ts';
import { budgetStatus } from '../operations/ask.ts';
import {
  injectionStats,
  listInjections,
  namesInjection,
  previewSkill,
  rateInjection,
  type SkillPreview,
  showInjection,
} from '../operations/injections.ts';
import { type Lesson, learnSkills } from '../operations/learn.ts';
import {
  forgetRecipe,
  listRecipes,
  listSkills,
  promoteSkill,
  rateSkill,
  restoreSkill,
  type SkillChange,
  type SkillDetail,
  showSkill,
  skillHistory,
  skillStats,
  withdrawSkill,
} from '../operations/skills.ts';
import { admit, exportCommand, seed } from './skill-folders.ts';

const SKILL_ARG = { id: arg.required("A skill's ID, the start of it, or its name") };

const facts = (rows: Readonly<Record<string, string | null | undefined>>): string =>
  columns(
    Object.entries(rows).flatMap(([label, value]) => (value ? [[label, cell(value, 1100)]] : [])),
    '  ',
  );

function describeSkill(skill: SkillDetail): string {
  const { id, name, version, feedback, provenance, citations, scripts, body } = skill;
  const about = facts({
    When: skill.description,
    Status: `${statusLine(skill)} (${skill.trust})`,
    Kind: `${skill.kind}, for ${skill.project ?? 'all projects'}`,
    Feedback: `${feedback.positive} positive, ${feedback.negative} negative`,
    Origin: skill.origin,
    Merges: skill.merges.join(', '),
    Source: provenance && `${provenance.source}, ${provenance.path}`,
    Commit: provenance?.commit,
    Hash: provenance?.content_hash,
    Licence: provenance && (provenance.license ?? 'none found'),
    Scripts: skill.scripts_held ? 'not yet admitted' : null,
  });
  return paragraphs(
    `${id}  ${cell(name)}  version ${version}\n${about}`,
    listed('Steps:', skill.steps, (step) => cell(step, 500)),
    listed('Evidence:', citations, ({ role, source, quote }) => `${role} (${cell(source)}): ${cell(quote, 500)}`),
    body && `Text:\n${barred(body)}`,
    ...scripts.map(({ path, content }) => `${cell(path, 700)}:\n${barred(content)}`),
  );
}

const describeInjection = ({ id, name, status, at, trace, agent, work, basis, ratings }: Injection): string =>
  paragraphs(
    `${id}  ${cell(name)}\n${facts({ Status: status, Injected: `${timeOf(at)}, for ${agent}`, Trace: trace, Work: work })}`,
    listed('Basis:', basis, (each) => `${each.kind} ${cell(each.id)}`),
    listed('Ratings:', ratings, ({ outcome, target }) => `${outcome}, for ${target}`),
  );

const RATINGS = ['unrated', 'positive', 'negative'] as const;

const list = command({
  name: 'skills list',
  summary: 'List seed and learned skills, or the runtime skills that were injected',
  example: 'assay skills list --status candidate',
  flags: {
    kind: flag.choice(['runtime', 'seed', 'learned'], 'Only this kind; without it, seed and learned'),
    status: {
      ...flag.choice([...SKILL_STATUSES, ...RATINGS], "Such as candidate or active; a runtime skill's is its rating"),
      placeholder: 'STATUS',
    },
  },
  run: ({ kind, status: wanted }) =>
    Effect.gen(function* () {
      const { paint } = yield* Terminal;
      const status = SKILL_STATUSES.find((each) => each === wanted);
      if (wanted && (kind === 'runtime') === (status !== undefined)) {
        const hint = `With --kind runtime, give ${RATINGS.join(', ')}; otherwise ${SKILL_STATUSES.join(', ')}.`;
        return yield* failure('usage', `A ${kind ?? 'stored'} skill is never ${wanted}.`, hint);
      }
      if (kind === 'runtime') {
        const { injections, warnings } = yield* listInjections({ everywhere: true });
        const skills = injections.filter((each) => !wanted || each.status === wanted);
        const rows = skills.map(({ id, at, status, name }) => [id, timeOf(at), status, cell(name)]);
        const text = rows.length ? table(paint, ['ID', 'INJECTED', 'RATING', 'BASIS'], rows) : 'There is none.';
        return { data: { skills }, text, warnings };
      }
      const skills = yield* listSkills({ kind, status });
      const rows = skills.map((skill) => [skill.id, skill.kind, statusLine(skill), cell(skill.name, 60)]);
      const none = status
        ? `No skill is ${status}.`
        : 'There is none. See `assay skills seed` and `assay skills learn`.';
      return { data: { skills }, text: rows.length ? table(paint, ['ID', 'KIND', 'STATUS', 'NAME'], rows) : none };
    }),
});

const show = command({
  name: 'skills show',
  summary: 'Show a skill with its source, evidence and scripts, or an injection',
  example: 'assay skills show skill-3f9a1c',
  args: { id: arg.required("A skill's ID or name, or an injection's ID") },
  flags: { version: flag.count('N', 'This version; without it, the one in use', { min: 1 }) },
  run: ({ id, version }) =>
    Effect.gen(function* () {
      if (yield* namesInjection(id)) {
        const { injection } = yield* showInjection({ id, everywhere: true });
        return { data: { skill: injection }, text: describeInjection(injection) };
      }
      const skill = yield* showSkill(id, { version });
      return { data: { skill }, text: describeSkill(skill) };
    }),
});

const stats = command({
  name: 'skills stats',
  summary: 'Count skills by kind, status and feedback',
  example: 'assay skills stats',
  run: () =>
    Effect.zipWith(skillStats(), injectionStats({ everywhere: true }), (stored, runtime) => {
      const { unrated, positive, negative } = runtime;
      const rows = Object.entries(stored).map(([kind, { total, statuses, feedback }]) => [
        kind,
        String(total),
        countsLine({ ...statuses, 'rated up': feedback.positive, 'rated down': feedback.negative }),
      ]);
      return {
        data: { ...stored, runtime },
        text: columns([...rows, ['runtime', String(runtime.total), countsLine({ unrated, positive, negative })]]),
      };
    }),
});

const history = command({
  name: 'skills history',
  summary: "Show a skill's versions, and what became of each",
  example: 'assay skills history skill-3f9a1c',
  args: SKILL_ARG,
  run: ({ id }) =>
    Effect.map(skillHistory(id), (data) => {
      const rows = data.history.map(({ at, summary, note }) => [timeOf(at), cell(`${summary} ${note ?? ''}`, 2500)]);
      return {
        data,
        text: `${data.skill.id}  ${cell(data.skill.name)}  ${statusLine(data.skill)}\n${columns(rows, '  ')}`,
      };
    }),
});

const NOTE = { note: flag.text('TEXT', 'Why, for its history') };

const reply = (data: SkillChange): Reply => {
  const { id, name, version } = data.skill;
  const standing = `${data.changed ? 'is' : 'was already'} ${statusLine(data.skill)}`;
  return { data, text: `${id} (${cell(name)}, version ${version}) ${standing}.` };
};

const promote = command({
  name: 'skills promote',
  summary: 'Put a candidate in use, in place of whatever it revises or merges',
  example: 'assay skills promote skill-3f9a1c --note "validated"',
  args: SKILL_ARG,
  flags: NOTE,
  run: ({ id, note }) => Effect.map(promoteSkill(id, { note }), reply),
});

const WITHDRAWING: ReadonlyArray<readonly [verb: string, as: Withdrawal, summary: string]> = [
  ['reject', 'rejected', 'Turn down a candidate; a version that is in use stays'],
  ['deprecate', 'deprecated', 'Take a skill out of use because it is out of date'],
  ['disable', 'disabled', 'Take a skill out of use because you do not want it'],
  ['suppress', 'suppressed', 'Take a skill out of use because it does harm'],
];

const WITHDRAWALS = WITHDRAWING.map(([verb, as, summary]) =>
  command({
    name: `skills ${verb}`,
    summary,
    example: `assay skills ${verb} skill-3f9a1c`,
    args: SKILL_ARG,
    flags: NOTE,
    run: ({ id, note }) =>
      Effect.map(withdrawSkill(id, as, { note }), (change) => {
        const { data, text } = reply(change);
        return { data, text: change.skill.status === as ? text : `The candidate is rejected. ${text}` };
      }),
  }),
);

const restore = command({
  name: 'skills restore',
  summary: 'Put a skill, or an earlier version of it, back in use with a fresh start',
  example: 'assay skills restore skill-3f9a1c --version 1',
  args: SKILL_ARG,
  flags: { version: flag.count('N', 'This version; without it, the one last in use', { min: 1 }), ...NOTE },
  run: ({ id, ...options }) => Effect.map(restoreSkill(id, options), reply),
});

const feedback = command({
  name: 'skills feedback',
  summary: 'Say whether a skill, or what an injection rested on, helped',
  example: 'assay skills feedback seed-3f9a1c --outcome positive',
  args: { id: arg.required("A skill's ID or name, or an injection's ID") },
  flags: {
    outcome: { ...flag.choice(['positive', 'negative'], 'How it went'), required: true } as Flag<SkillOutcome>,
    target: flag.text('TARGET', 'Which part of an injection: all, strategy, memory, seed or recipe'),
  },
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

const REASONS: Readonly<Record<NonNullable<SkillPreview['reason']>, string>> = {
  small_talk: 'the prompt asks for nothing new',
  command: 'the prompt is a slash command',
  declined: 'the prompt asks to go without memory',
  nothing_relevant: 'nothing that is stored bears on the prompt',
  withheld: 'what bears on the prompt did not pass the review',
  memory_off: 'memory is switched off',
};

const preview = command({
  name: 'skills preview',
  summary: 'Show what a prompt would have injected, and why, without recording it',
  example: 'assay skills preview "Add a database migration"',
  args: { text: arg.required('The prompt') },
  run: ({ text }) =>
    Effect.map(previewSkill({ text }), (data) => ({
      data,
      text: paragraphs(
        data.reason ? `Nothing would be injected: ${REASONS[data.reason]}.` : data.skill?.text,
        listed('Basis:', data.skill?.links.map(({ kind, id }) => `${kind} ${id}`) ?? []),
        listed('Withheld:', data.withheld, ({ kind, id, flaw }) => `${kind} ${id} (${flaw.replace('_', ' ')})`),
      ),
    })),
});

const HEADER = ['RECIPE', 'PROJECT', 'STATUS', 'STRENGTH', 'PASSED', 'FAILED', 'COMMAND'];

const recipes = command({
  name: 'skills recipes',
  summary: 'List the checks that passed in earlier work, the strongest first',
  example: 'assay skills recipes --here',
  flags: { here: flag.switch("Only this repository's") },
  run: ({ here }) =>
    Effect.zipWith(listRecipes({ everywhere: !here }), Terminal, (data, { paint }) => {
      const rows = data.recipes.map(({ id, project, status, strength, passed, failed, command }) => [
        id,
        projectCell(project),
        status,
        strength.toFixed(2),
        String(passed),
        String(failed),
        cell(command ?? '(damaged)', 200),
      ]);
      const none = 'There are no recipes. One is learned when a check passes after a change, or a work is merged.';
      return { data, text: rows.length ? table(paint, HEADER, rows) : none };
    }),
});

const forget = command({
  name: 'skills forget',
  summary: 'Erase a verification recipe',
  example: 'assay skills forget r-3f9a1c',
  args: { id: arg.required("The recipe's ID, or its start") },
  flags: { dryRun: flag.switch('Show the recipe, and erase nothing') },
  run: ({ id, dryRun }) =>
    Effect.map(forgetRecipe({ id, dryRun, everywhere: true }), ({ recipe }) => ({
      data: { dry_run: dryRun, recipe },
      text: `${dryRun ? 'Would forget' : 'Forgot'} ${recipe.id}: ${cell(recipe.command ?? '(damaged)', 200)}`,
    })),
});

function verdict({ outcome, skill, by }: Lesson): string {
  switch (outcome) {
    case 'proposed':
      return `${by === 'model' ? 'the model' : 'rules'} proposed ${skill}. Read it with \`assay skills show ${skill}\`.`;
    case 'known':
      return `${skill} already stands for it.`;
    case 'done_before':
      return `learned from before${skill ? `, as ${skill}` : ''}.`;
    case 'would_learn':
      return 'would be learned from.';
    case 'skipped':
      return 'skipped.';
    case 'refused':
    case 'nothing':
      return 'no skill.';
  }
}

const shown = (lesson: Lesson): string =>
  [`${lesson.origin.replace(/:(.*:)?/, ' ')}: ${verdict(lesson)}`, ...lesson.notes].join('\n  ');

export const learn = command({
  name: 'skills learn',
  summary: 'Propose skills from merged works and repaired turns',
  example: 'assay skills learn --work-id fix-parser',
  flags: {
    workId: flag.text('ID', 'Only this merged work'),
    trace: flag.text('ID', 'Only this turn'),
    dryRun: flag.switch('List what would be learned from, and call no model'),
  },
  run: ({ workId, trace, dryRun }) =>
    Effect.gen(function* () {
      const { lessons, warnings, enabled } = yield* learnSkills({ workId: workId?.normalize('NFC'), trace, dryRun });
      const budget = enabled ? yield* budgetStatus : null;
      const lines = [
        lessons.map(shown).join('\n') || 'There is nothing new to learn from.',
        ...(budget?.calls ? [`Today's budget has ${plural(budget.remaining, 'token')} left.`] : []),
      ];
      return {
        data: { enabled, dry_run: dryRun, lessons, budget },
        text: enabled ? lines.join('\n') : 'Memory is switched off, so nothing is learned.',
        warnings,
      };
    }),
});

export const SKILL_COMMANDS = [
  list,
  show,
  stats,
  seed,
  admit,
  promote,
  ...WITHDRAWALS,
  restore,
  history,
  feedback,
  exportCommand,
  preview,
  recipes,
  forget,
];
