import * as Effect from 'effect/Effect';
import * as Either from 'effect/Either';
import { byIdStart } from '../../../core/by-id.ts';
import { failure } from '../../../core/errors.ts';
import { redact } from '../../../core/redact.ts';
import { orRefuse, type Program } from '../../../engine/program.ts';
import { masked, Secrets } from '../../../engine/secrets.ts';
import { Home } from '../../../services/home.ts';
import { isRecommended, RECIPES, type RecipeOutcome, strengthOf } from '../model/recipes.ts';
import type { ReviewedOffer } from '../model/reflector/proposal.ts';
import { judgeProposal, type Proposed, SKILLS, type SkillAction } from '../model/skill/decide.ts';
import { checkDraft, type SkillContent } from '../model/skill/draft.ts';
import {
  contentOf,
  findSkill,
  hasStatus,
  historyOf,
  leadingVersion,
  rowOf,
  SKILL_STATUSES,
  type SkillHistoryEntry,
  type SkillKind,
  type SkillOutcome,
  type SkillRow,
  type SkillStatus,
  type Withdrawal,
} from '../model/skill/ledger.ts';
import { change, changeWith, isLearning, readCollection } from './collection.ts';

export interface SkillFilter {
  /** Leave out those of other projects. */
  readonly here?: boolean;
  readonly kind?: SkillKind | undefined;
  readonly status?: SkillStatus | undefined;
}

/** The seed and learned skills of all projects, the oldest first. */
export const listSkills = ({ kind, status, here }: SkillFilter = {}): Program<ReadonlyArray<SkillRow>> =>
  Effect.zipWith(readCollection(SKILLS), Home, ({ state, text }, home) =>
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
): Program<{ readonly skill: SkillRow; readonly history: ReadonlyArray<SkillHistoryEntry> }> =>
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

export interface SkillNote {
  readonly note?: string | undefined;
}

export interface SkillVersionChoice {
  readonly version?: number | undefined;
}

const changeSkill = (wanted: string, { note = '' }: SkillNote, action: SkillAction): Program<SkillChange> =>
  Effect.gen(function* () {
    if (note.length > NOTE_CHARS)
      return yield* failure('limit_exceeded', `The note has more than ${NOTE_CHARS} characters.`, 'Shorten it.');
    const said = yield* masked(note.trim());
    const after = yield* changeWith(SKILLS, (before) =>
      Effect.map(orRefuse(findSkill(before, wanted)), (skill) => ({ ...action, skill, note: said })),
    );
    const skill = yield* orRefuse(findSkill(after, after.command.skill.id));
    return { skill: rowOf(skill, after.text), changed: after.added.length > 0 };
  });

/** Publishes the skill's candidate. */
export const promoteSkill = (id: string, options: SkillNote = {}): Program<SkillChange> =>
  changeSkill(id, options, { kind: 'promote' });

/** Takes a skill out of use. `rejected` turns down its candidate, and leaves a version that is in use. */
export const withdrawSkill = (id: string, as: Withdrawal, options: SkillNote = {}): Program<SkillChange> =>
  changeSkill(id, options, { kind: 'withdraw', as });

/** Puts a skill back in use, with no ratings. */
export const restoreSkill = (id: string, options: SkillNote & SkillVersionChoice = {}): Program<SkillChange> =>
  changeSkill(id, options, { kind: 'restore', version: options.version });

/** Records that a person has read the scripts of a version, by default the latest. */
export const admitSkillScripts = (id: string, { version }: SkillVersionChoice = {}): Program<SkillChange> =>
  changeSkill(id, {}, { kind: 'admit_scripts', version });

export const rateSkill = (id: string, outcome: SkillOutcome): Program<SkillChange> =>
  changeSkill(id, {}, { kind: 'rate_one', outcome });

/** Stores a candidate, which nothing recalls until a person promotes it. A bad draft is an outcome, not an error. */
export const proposeSkill = (request: Omit<ReviewedOffer, 'by'> & { readonly origin: string }): Program<Proposed> =>
  Effect.gen(function* () {
    const { draft, citations, origin, project, revises = [] } = request;
    if (!(yield* isLearning)) return { outcome: 'off', id: null, issues: [] };
    const secrets = yield* Secrets;
    const checked = checkDraft(draft, secrets);
    if (Either.isLeft(checked)) return { outcome: 'refused', id: null, issues: checked.left };
    const quoted = citations.map(({ source, role, quote }) => ({ source, role, quote: redact(quote, secrets) }));
    const content = { ...checked.right, body: null, citations: quoted, provenance: null };
    const proposal = { content, origin, project, revises };
    return judgeProposal((yield* change(SKILLS, { kind: 'propose', proposal })).before, proposal);
  });

export interface RecipeView extends Readonly<Record<RecipeOutcome, number>> {
  readonly id: string;
  readonly project: string;
  /** `null` if its text is damaged. */
  readonly command: string | null;
  readonly status: 'active' | 'suppressed';
  /** It is recommended for any change, and not only to a request that names its subject. */
  readonly general: boolean;
  readonly strength: number;
  readonly passed_at: string;
}

export interface RecipeFilter {
  /** Every project's. Without it, only this one's. */
  readonly everywhere?: boolean;
}

/** The strongest first. */
export const listRecipes = ({ everywhere }: RecipeFilter = {}): Program<{ readonly recipes: RecipeView[] }> =>
  Effect.zipWith(Home, readCollection(RECIPES), (home, { state, text }) => ({
    recipes: [...state.byId.values()]
      .filter(({ project }) => everywhere || project === home.project)
      .map(
        (recipe): RecipeView => ({
          id: recipe.id,
          project: recipe.project,
          command: text(recipe.command),
          status: isRecommended(recipe) ? 'active' : 'suppressed',
          general: recipe.general,
          strength: Math.round(strengthOf(recipe) * 100) / 100,
          ...recipe.counts,
          passed_at: recipe.passedAt,
        }),
      )
      .sort((a, b) => b.strength - a.strength),
  }));

export interface ForgetRecipesRequest extends RecipeFilter {
  readonly dryRun?: boolean;
}

/** Erases its command. The start of an ID is enough. */
export const forgetRecipe = (
  request: ForgetRecipesRequest & { readonly id: string },
): Program<{ readonly recipe: RecipeView }> =>
  Effect.gen(function* () {
    const { recipes } = yield* listRecipes(request);
    const recipe = yield* byIdStart(recipes, request.id, 'recipe', 'See `assay skills recipes`.');
    if (!request.dryRun) yield* change(RECIPES, { kind: 'forget', ids: [recipe.id] });
    return { recipe };
  });
