import * as Effect from 'effect/Effect';
import * as Either from 'effect/Either';
import { failure } from '../../../core/errors.ts';
import { redact } from '../../../core/redact.ts';
import { requireHome } from '../../../engine/home.ts';
import { orRefuse, type Program } from '../../../engine/program.ts';
import { masked, Secrets } from '../../../engine/secrets.ts';
import {
  admitScripts,
  type Decision,
  type Proposed,
  promote,
  propose,
  rate,
  restore,
  withdraw,
} from '../model/skill/decide.ts';
import { checkDraft, type SkillContent, type SkillDraft } from '../model/skill/draft.ts';
import {
  contentOf,
  isActive,
  leadingVersion,
  SKILL_STATUSES,
  SKILLS,
  type Skill,
  type SkillKind,
  type SkillOutcome,
  type SkillStatus,
  type Skills,
  statusOf,
  type Withdrawal,
} from '../model/skill/ledger.ts';
import { findSkill, type Happening, hasStatus, historyOf, rowOf, type SkillRow } from '../model/skill/views.ts';
import type { Citation } from '../model/sources.ts';
import { changeCollection, decideIn, isLearning, readCollection } from './collection.ts';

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

interface SkillProposal {
  readonly draft: SkillDraft;
  readonly citations: ReadonlyArray<Citation>;
  /** An origin gives one skill, once. */
  readonly origin: string;
  /** `null` for all of the user's projects. */
  readonly project: string | null;
  /** Learned skills of the same scope. The first gets a new version, and the others are merged into it. */
  readonly revises?: ReadonlyArray<string>;
}

/** Stores a candidate, which nothing recalls until a person promotes it. A bad draft is an outcome, not an error. */
export const proposeSkill = ({ draft, citations, origin, project, revises = [] }: SkillProposal): Program<Proposed> =>
  Effect.gen(function* () {
    if (!(yield* isLearning)) return { outcome: 'off', id: null, issues: [] };
    const secrets = yield* Secrets;
    const checked = checkDraft(draft, secrets);
    if (Either.isLeft(checked)) return { outcome: 'refused', id: null, issues: checked.left };
    const quoted = citations.map(({ source, role, quote }) => ({ source, role, quote: redact(quote, secrets) }));
    const content = { ...checked.right, body: null, citations: quoted, provenance: null };
    return yield* decideIn(SKILLS, (desk) => propose(desk, { content, origin, project, revises }));
  });

interface SkillRating {
  readonly ids: ReadonlyArray<string>;
  readonly outcome: SkillOutcome;
  /** The same rating from the same origin counts once. */
  readonly origin: string;
}

interface RatedSkills {
  readonly rated: ReadonlyArray<string>;
  readonly suppressed: ReadonlyArray<string>;
}

/** Passes over IDs that are not those of active skills. */
export const rateSkills = ({ ids, outcome, origin }: SkillRating): Program<RatedSkills> =>
  Effect.gen(function* () {
    if (!ids.length || !(yield* isLearning)) return { rated: [], suppressed: [] };
    const { state, result: rated } = yield* changeCollection(SKILLS, ({ state }) => {
      const events = rate(state, ids, outcome, origin);
      return Effect.succeed({ events, result: events.map(({ data }) => data.id) });
    });
    return { rated, suppressed: rated.filter((id) => state.byId.get(id)?.withdrawn === 'suppressed') };
  });
