import * as Effect from 'effect/Effect';
import { byIdStart } from '../../../core/by-id.ts';
import type { Program } from '../../../engine/program.ts';
import { Home } from '../../../services/home.ts';
import { isRecommended, RECIPES, type RecipeOutcome, strengthOf } from '../model/recipes.ts';
import { change, readCollection } from './collection.ts';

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
