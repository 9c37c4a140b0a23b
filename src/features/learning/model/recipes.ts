import * as Option from 'effect/Option';
import * as Schema from 'effect/Schema';
import { type CommandOf, type CommandRules, type Decision, record } from '../../../core/ledger/decider.ts';
import { defineStream, type EventOf, type Recorded, v1 } from '../../../core/ledger/format.ts';
import { Hash, Strings } from '../../../core/primitives.ts';
import { MASK } from '../../../core/redact/finders.ts';
import { redact } from '../../../core/redact.ts';
import { oneLine, plain, plural, some } from '../../../core/text.ts';
import { ANY_CHANGE } from './advice.ts';
import type { CheckRun } from './check-runs.ts';
import {
  type Collection,
  type Deciding,
  deciderOf,
  ratingKey,
  SOLE_STREAM,
  type Texts,
  unknownEntries,
} from './collection.ts';
import { dangersIn } from './dangers.ts';
import { ratingScore, type SearchEntry } from './entry.ts';
import type { Erasure } from './memory/erasure.ts';

/** How a turn or a work left the check, or else what somebody said of the advice to run it. */
export const RecipeOutcome = Schema.Literal('passed', 'failed', 'positive', 'negative');
export type RecipeOutcome = typeof RecipeOutcome.Type;

export const RECIPE_EVENTS = {
  /** `general`: it judges any change, and not just one part. */
  recipe_learned: v1({
    id: Schema.String,
    project: Schema.String,
    command: Hash,
    general: Schema.Boolean,
    origin: Schema.String,
  }),
  recipes_rated: v1({ ids: Strings, outcome: RecipeOutcome, origin: Schema.String }),
  recipes_forgotten: v1({ ids: Strings }),
  /** A model's rewording of these skills. It shares this ledger since it shares the index that the hook reads. */
  refinement_kept: v1({ skills: Strings, text: Hash }),
  refinements_dropped: v1({ texts: Schema.Array(Hash) }),
} as const;

export type RecipeEvent = EventOf<typeof RECIPE_EVENTS>;

export const RECIPE_STREAM = defineStream(RECIPE_EVENTS, {
  name: 'recipe',
  folder: 'recipes',
  opens: ({ type }) => (type === 'recipe_learned' || type === 'refinement_kept' ? SOLE_STREAM : null),
  narrate: {
    recipe_learned: (data) => `${data.id} learned from ${data.origin}.`,
    recipes_rated: (data) => `${some(data.ids)}: ${data.outcome}, by ${data.origin}.`,
    recipes_forgotten: (data) => `${some(data.ids)} forgotten.`,
    refinement_kept: (data) => `${some(data.skills)} refined.`,
    refinements_dropped: (data) => `${plural(data.texts.length, 'refinement')} dropped.`,
  },
  violations: unknownEntries('was never learned or has been forgotten', ({ type, data }) => {
    if (type === 'recipe_learned') return { made: [data.id] };
    if (type === 'recipes_forgotten') return { removed: data.ids };
    return type === 'recipes_rated' ? { named: data.ids } : {};
  }),
});

export interface Recipe {
  readonly id: string;
  readonly project: string;
  /** A hash. */
  readonly command: string;
  readonly general: boolean;
  readonly counts: Readonly<Record<RecipeOutcome, number>>;
  /** Failures and complaints since it last passed or was praised. */
  readonly strikes: number;
  readonly passedAt: string;
}

export interface Recipes {
  readonly byId: ReadonlyMap<string, Recipe>;
  /** The turns and works whose checks are counted. */
  readonly counted: ReadonlySet<string>;
  readonly opinions: ReadonlySet<string>;
  /** The skills of each refinement, by the hash of its text. */
  readonly refinements: ReadonlyMap<string, ReadonlyArray<string>>;
}

const rated = (recipe: Recipe, outcome: RecipeOutcome, at: string): Recipe => ({
  ...recipe,
  counts: { ...recipe.counts, [outcome]: recipe.counts[outcome] + 1 },
  strikes: outcome === 'passed' || outcome === 'positive' ? 0 : recipe.strikes + 1,
  passedAt: outcome === 'passed' ? at : recipe.passedAt,
});

const NO_RECIPES: Recipes = { byId: new Map(), counted: new Set(), opinions: new Set(), refinements: new Map() };

function evolveRecipes(before: Recipes, events: ReadonlyArray<Recorded<RecipeEvent>>): Recipes {
  const [byId, refinements] = [new Map(before.byId), new Map(before.refinements)];
  const [counted, opinions] = [new Set(before.counted), new Set(before.opinions)];
  for (const { type, data, at } of events) {
    if (type === 'recipe_learned') {
      const { origin, ...learned } = data;
      const counts = { passed: 1, failed: 0, positive: 0, negative: 0 };
      byId.set(data.id, { ...learned, counts, strikes: 0, passedAt: at });
      counted.add(origin);
    } else if (type === 'recipes_rated') {
      const { ids, outcome, origin } = data;
      for (const recipe of ids.flatMap((id) => byId.get(id) ?? [])) byId.set(recipe.id, rated(recipe, outcome, at));
      if (outcome === 'passed' || outcome === 'failed') counted.add(origin);
      else for (const id of ids) opinions.add(ratingKey(id, outcome, origin));
    } else if (type === 'recipes_forgotten') for (const id of data.ids) byId.delete(id);
    else if (type === 'refinement_kept') refinements.set(data.text, data.skills);
    else for (const text of data.texts) refinements.delete(text);
  }
  return { byId, counted, opinions, refinements };
}

const STRIKES = 3;

export const isRecommended = ({ strikes }: Recipe): boolean => strikes < STRIKES;

/** From -1 to 1. A check that was left failing weighs half, since the fault may lie in the change. */
export const strengthOf = ({ counts: { passed, failed, positive, negative } }: Recipe): number =>
  ratingScore(passed + positive, failed / 2 + negative);

/** With no steps, it only notes that the model's answer was of no use, so that it is not paid for twice. */
export const Refinement = Schema.Struct({ key: Schema.String, steps: Strings });
export type Refinement = typeof Refinement.Type;

const decodeRefinement = Schema.decodeUnknownOption(Schema.parseJson(Refinement));

export const refinementAt = (hash: string, texts: Texts): Refinement | null =>
  Option.getOrNull(decodeRefinement(texts(hash)));

function recipeEntry(recipe: Recipe, texts: Texts): SearchEntry[] {
  const { id, project, command, general, passedAt } = recipe;
  const title = texts(command);
  if (title === null || !isRecommended(recipe)) return [];
  const [text, standing, atMs] = [general ? ANY_CHANGE : '', strengthOf(recipe), Date.parse(passedAt)];
  return [{ id, kind: 'recipe', project, title, text, steps: [], standing, atMs, expiresMs: null }];
}

function refinementEntry(hash: string, texts: Texts): SearchEntry[] {
  const { key = '', steps = [] } = refinementAt(hash, texts) ?? {};
  const entry = { id: key, kind: 'refinement', project: null, title: '', text: key, steps };
  return steps.length ? [{ ...entry, standing: 0, atMs: 0, expiresMs: null }] : [];
}

const COMMAND_CHARS = 200;

/** Whether a prompt can show the command just as it ran, and should. */
export const isFit = ({ command }: CheckRun, secrets: ReadonlyArray<string>): boolean =>
  command === oneLine(plain(command), COMMAND_CHARS) &&
  !command.includes(MASK) &&
  command === redact(command, secrets) &&
  dangersIn(`\`${command}\``).length === 0;

export interface Experience {
  readonly runs: ReadonlyArray<CheckRun>;
  readonly project: string;
  readonly origin: string;
}

const rating = (ids: ReadonlyArray<string>, outcome: RecipeOutcome, origin: string): RecipeEvent | false =>
  ids.length > 0 && { type: 'recipes_rated', data: { ids, outcome, origin } };

/** A new check that passed becomes a recipe, and a known one is rated by how it was left. */
function count(now: Deciding<Recipes>, { runs, project, origin }: Experience): Decision<RecipeEvent> {
  const { state, text, keep } = now;
  if (state.counted.has(origin)) return record();
  const own = [...state.byId.values()].filter((recipe) => recipe.project === project);
  const known = new Map(own.map(({ id, command }) => [text(command), id]));
  const distinct = [...new Map(runs.map((run) => [run.command, run])).values()];
  const left = (wanted: CheckRun['outcome']): CheckRun[] => distinct.filter(({ outcome }) => outcome === wanted);
  const learned = left('passed')
    .filter(({ command }) => !known.has(command))
    .map(({ command, general }): RecipeEvent => {
      const hash = keep(command);
      const id = `r-${hash.slice(0, 10)}`;
      return { type: 'recipe_learned', data: { id, project, command: hash, general, origin } };
    });
  const reused = (['passed', 'failed'] as const).map((outcome) => {
    const ids = left(outcome).flatMap(({ command }) => known.get(command) ?? []);
    return rating(ids, outcome, origin);
  });
  return record(...learned, ...reused);
}

export const hasRefinement = ({ state, text }: Pick<Deciding<Recipes>, 'state' | 'text'>, key: string): boolean =>
  [...state.refinements.keys()].some((hash) => refinementAt(hash, text)?.key === key);

const forget = (recipes: ReadonlyArray<Recipe>): Decision<RecipeEvent> =>
  record(recipes.length > 0 && { type: 'recipes_forgotten', data: { ids: recipes.map(({ id }) => id) } });

type Ids = ReadonlyArray<string>;

/** An ID that was forgotten is passed over. */
const RULES = {
  count,
  rate: ({ state }, { ids, outcome, origin }: { ids: Ids; outcome: 'positive' | 'negative'; origin: string }) => {
    const fresh = ids.filter((id) => state.byId.has(id) && !state.opinions.has(ratingKey(id, outcome, origin)));
    return record(rating(fresh, outcome, origin));
  },
  forget: ({ state }, { ids }: { ids: Ids }) => forget(ids.flatMap((id) => state.byId.get(id) ?? [])),
  scrub: ({ state, text }, { erasure: { isSaidBy, reaches } }: { erasure: Erasure }) =>
    forget(
      [...state.byId.values()].filter(({ project, command }) => reaches(project) && isSaidBy(text(command) ?? '')),
    ),
  /** `keyNow` is that of the skills as they are now, which may have changed while the model was asked. */
  refine: (now, { skills, refinement, keyNow }: { skills: Ids; refinement: Refinement; keyNow: string }) => {
    if (refinement.key !== keyNow || hasRefinement(now, keyNow)) return record();
    return record({ type: 'refinement_kept', data: { skills, text: now.keep(JSON.stringify(refinement)) } });
  },
  drop_refinements: (_, { texts }: { texts: Ids }) => record({ type: 'refinements_dropped', data: { texts } }),
} satisfies CommandRules<Deciding<Recipes>, RecipeEvent>;

export const RECIPES: Collection<Recipes, CommandOf<typeof RULES>, RecipeEvent> = {
  kind: RECIPE_STREAM,
  decider: deciderOf(NO_RECIPES, evolveRecipes, RULES),
  textsOf: ({ byId, refinements }) => [...[...byId.values()].map(({ command }) => command), ...refinements.keys()],
  index: {
    name: 'recipes',
    entries: ({ byId, refinements }, texts) => [
      ...[...byId.values()].flatMap((recipe) => recipeEntry(recipe, texts)),
      ...[...refinements.keys()].flatMap((hash) => refinementEntry(hash, texts)),
    ],
  },
};
