import * as Effect from 'effect/Effect';
import { arg, command, flag } from '../../../../commands/frame/command.ts';
import { Terminal } from '../../../../commands/frame/terminal.ts';
import { cell, columns, countsLine, table } from '../../../../commands/render/table.ts';
import { timeOf } from '../../../../core/dossier/journal.ts';
import { failure } from '../../../../core/errors.ts';
import { SKILL_STATUSES } from '../../model/skill/state.ts';
import { injectionStats, listInjections, showInjection } from '../../operations/runtime-skill/injections.ts';
import { listSkills, namesInjection, showSkill, skillHistory, skillStats } from '../../operations/skill/skills.ts';
import { describeInjection, describeSkill, SKILL_ARG, standingOf } from './describe.ts';

const RATINGS = ['unrated', 'positive', 'negative'] as const;

export const list = command({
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
  anywhere: true,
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
      const rows = skills.map((skill) => [skill.id, skill.kind, standingOf(skill), cell(skill.name, 60)]);
      const none = status
        ? `No skill is ${status}.`
        : 'There is none. See `assay skills seed` and `assay skills learn`.';
      return { data: { skills }, text: rows.length ? table(paint, ['ID', 'KIND', 'STATUS', 'NAME'], rows) : none };
    }),
});

export const show = command({
  name: 'skills show',
  summary: 'Show a skill with its source, evidence and scripts, or an injection',
  example: 'assay skills show skill-3f9a1c',
  args: { id: arg.required("A skill's ID or name, or an injection's ID") },
  flags: { version: flag.count('N', 'This version; without it, the one in use', { min: 1 }) },
  anywhere: true,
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

export const stats = command({
  name: 'skills stats',
  summary: 'Count skills by kind, status and feedback',
  example: 'assay skills stats',
  anywhere: true,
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

export const history = command({
  name: 'skills history',
  summary: "Show a skill's versions, and what became of each",
  example: 'assay skills history skill-3f9a1c',
  args: SKILL_ARG,
  anywhere: true,
  run: ({ id }) =>
    Effect.map(skillHistory(id), (data) => {
      const rows = data.history.map(({ at, summary, note }) => [timeOf(at), cell(`${summary} ${note ?? ''}`, 2500)]);
      return {
        data,
        text: `${data.skill.id}  ${cell(data.skill.name)}  ${standingOf(data.skill)}\n${columns(rows, '  ')}`,
      };
    }),
});
