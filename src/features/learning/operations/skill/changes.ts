import * as Effect from 'effect/Effect';
import * as Either from 'effect/Either';
import { failure } from '../../../../core/errors.ts';
import { orRefuse, type Program } from '../../../../engine/program.ts';
import { masked } from '../../../../engine/secrets.ts';
import { SKILLS } from '../../model/skill/collection.ts';
import type { SkillKind, SkillOutcome, Withdrawal } from '../../model/skill/events.ts';
import { admitScripts, type Decision, promote, rate, restore, withdraw } from '../../model/skill/lifecycle.ts';
import { isActive, type Skill, type Skills, statusOf } from '../../model/skill/state.ts';
import { findSkill, rowOf, type SkillRow } from '../../model/skill/views.ts';
import { changeCollection } from '../knowledge/collection.ts';
import { decideIn } from '../knowledge/decide.ts';

const NOTE_CHARS = 2000;

export interface SkillChange {
  readonly skill: SkillRow;
  /** `false` if it already was so. */
  readonly changed: boolean;
}

interface Noted {
  readonly note?: string | undefined;
}

interface Versioned {
  readonly version?: number | undefined;
}

const changeSkill = (
  wanted: string,
  { note = '' }: Noted,
  decide: (skills: Skills, skill: Skill, note: string | null) => Decision,
): Program<SkillChange> =>
  Effect.gen(function* () {
    if (note.length > NOTE_CHARS)
      return yield* failure('limit_exceeded', `The note has more than ${NOTE_CHARS} characters.`, 'Shorten it.');
    const said = yield* masked(note.trim());
    const after = yield* changeCollection(SKILLS, (desk) =>
      Effect.gen(function* () {
        const skill = yield* orRefuse(findSkill(desk, wanted));
        const events = yield* orRefuse(decide(desk.state, skill, said ? desk.keep(said) : null));
        return { events, result: { id: skill.id, changed: events.length > 0 } };
      }),
    );
    const { id, changed } = after.result;
    return { skill: rowOf(yield* orRefuse(findSkill(after, id)), after.text), changed };
  });

/** Publishes the skill's candidate. */
export const promoteSkill = (id: string, options: Noted = {}): Program<SkillChange> =>
  changeSkill(id, options, promote);

/** Takes a skill out of use. `rejected` turns down its candidate, and leaves a version that is in use. */
export const withdrawSkill = (id: string, as: Withdrawal, options: Noted = {}): Program<SkillChange> =>
  changeSkill(id, options, (_, skill, note) => withdraw(skill, as, note));

/** Puts a skill back in use, with no ratings. */
export const restoreSkill = (id: string, options: Noted & Versioned = {}): Program<SkillChange> =>
  changeSkill(id, options, (skills, skill, note) => restore(skills, skill, options.version, note));

/** Records that a person has read the scripts of a version, by default the latest. */
export const admitSkillScripts = (id: string, { version }: Versioned = {}): Program<SkillChange> =>
  changeSkill(id, {}, (_, skill) => admitScripts(skill, version));

export const rateSkill = (id: string, outcome: SkillOutcome): Program<SkillChange> =>
  changeSkill(id, {}, (skills, skill) => {
    if (isActive(skill)) return Either.right(rate(skills, [skill.id], outcome, null));
    return Either.left(failure('invalid_input', `${skill.id} is ${statusOf(skill)}.`, 'Rate an active skill.').issues);
  });

/** Erases skills, with the text of every version. Their origins give no skill again. Gives their IDs. */
export const eraseSkills = (
  isDoomed: (skill: { readonly kind: SkillKind; readonly project: string | null }) => boolean,
  { dryRun = false }: { readonly dryRun?: boolean } = {},
): Program<ReadonlyArray<string>> =>
  decideIn(
    SKILLS,
    ({ state }) => {
      const ids = [...state.byId.values()].filter(isDoomed).map(({ id }) => id);
      return { events: ids.map((id) => ({ type: 'skill_erased', data: { id } }) as const), result: ids };
    },
    { dryRun },
  );
