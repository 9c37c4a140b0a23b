import type { Recorded } from '../../../../core/ledger/format.ts';
import { ratingKey } from '../knowledge/origins.ts';
import { standingFrom } from '../knowledge/shelf.ts';
import type { RecipeEvent, RecipeOutcome } from './stream.ts';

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

export function foldRecipes(events: ReadonlyArray<Recorded<RecipeEvent>>): Recipes {
  const [byId, refinements] = [new Map<string, Recipe>(), new Map<string, ReadonlyArray<string>>()];
  const [counted, opinions] = [new Set<string>(), new Set<string>()];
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
  standingFrom(passed + positive, failed / 2 + negative);
