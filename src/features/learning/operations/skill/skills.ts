import * as Effect from 'effect/Effect';
import * as Either from 'effect/Either';
import { failure } from '../../../../core/errors.ts';
import { requireHome } from '../../../../engine/home.ts';
import { orRefuse, type Program } from '../../../../engine/program.ts';
import { contentOf, SKILLS } from '../../model/skill/collection.ts';
import type { SkillContent } from '../../model/skill/draft.ts';
import type { SkillKind } from '../../model/skill/events.ts';
import { leadingVersion, SKILL_STATUSES, type SkillStatus } from '../../model/skill/state.ts';
import { findSkill, type Happening, hasStatus, historyOf, rowOf, type SkillRow } from '../../model/skill/views.ts';
import { readCollection } from '../knowledge/collection.ts';
import { listInjections } from '../runtime-skill/injections.ts';

export interface SkillFilter {
  /** Leave out those of other projects. */
  readonly here?: boolean;
  readonly kind?: SkillKind | undefined;
  readonly status?: SkillStatus | undefined;
}

/** The seed and learned skills of all projects, the oldest first. */
export const listSkills = ({ kind, status, here }: SkillFilter = {}): Program<ReadonlyArray<SkillRow>> =>
  Effect.zipWith(readCollection(SKILLS), requireHome, ({ state, text }, home) =>
    [...state.byId.values()]
      .filter((skill) => (!kind || skill.kind === kind) && (!here || [null, home.project].includes(skill.project)))
      .map((skill) => rowOf(skill, text))
      .filter((row) => !status || hasStatus(row, status)),
  );

/** Whether a word is the start of an injection's ID, and names no stored skill. */
export const namesInjection = (word: string): Program<boolean> =>
  Effect.gen(function* () {
    if (Either.isRight(findSkill(yield* readCollection(SKILLS), word))) return false;
    const { injections } = yield* listInjections({ everywhere: true });
    return injections.some(({ id }) => id.startsWith(word.trim().toLowerCase()));
  });

/** `version` is the one whose text this is. */
export interface SkillDetail extends SkillRow, SkillContent {
  readonly origin: string | null;
  readonly merges: ReadonlyArray<string>;
  readonly scripts_held: boolean;
}

/** By default the version in use, or else the latest. */
export const showSkill = (id: string, options: { readonly version?: number | undefined } = {}): Program<SkillDetail> =>
  Effect.gen(function* () {
    const held = yield* readCollection(SKILLS);
    const skill = yield* orRefuse(findSkill(held, id));
    const version = options.version ?? leadingVersion(skill);
    const [stored, content] = [skill.versions[version - 1], contentOf(skill, held.text, version)];
    if (!stored || !content) {
      const message = stored ? `The text of version ${version} is lost.` : `${skill.id} has no version ${version}.`;
      return yield* failure('not_found', message, `See \`assay skills history ${skill.id}\`.`);
    }
    const { origin, merges, scriptsHeld } = stored;
    return { ...rowOf(skill, held.text), ...content, version, origin, merges, scripts_held: scriptsHeld };
  });

export const skillHistory = (
  id: string,
): Program<{ readonly skill: SkillRow; readonly history: ReadonlyArray<Happening> }> =>
  Effect.gen(function* () {
    const held = yield* readCollection(SKILLS);
    const skill = yield* orRefuse(findSkill(held, id));
    return { skill: rowOf(skill, held.text), history: historyOf(held, skill.id) };
  });

export interface SkillCounts {
  readonly total: number;
  readonly statuses: Readonly<Record<SkillStatus, number>>;
  readonly feedback: SkillRow['feedback'];
}

function countsOf(rows: ReadonlyArray<SkillRow>): SkillCounts {
  const counts = SKILL_STATUSES.map((status) => [status, rows.filter((row) => row.status === status).length]);
  const sum = (outcome: keyof SkillRow['feedback']): number =>
    rows.reduce((all, row) => all + row.feedback[outcome], 0);
  return {
    total: rows.length,
    statuses: Object.fromEntries(counts) as SkillCounts['statuses'],
    feedback: { positive: sum('positive'), negative: sum('negative') },
  };
}

export const skillStats = (): Program<Readonly<Record<SkillKind, SkillCounts>>> =>
  Effect.map(listSkills(), (rows) => ({
    seed: countsOf(rows.filter(({ kind }) => kind === 'seed')),
    learned: countsOf(rows.filter(({ kind }) => kind === 'learned')),
  }));
