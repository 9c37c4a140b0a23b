import * as Effect from 'effect/Effect';
import { RECIPES } from '../../core/recipe/collection.ts';
import { count, type Experience, isFit, type RecipeRating, rate } from '../../core/recipe/decide.ts';
import { changeCollection } from '../knowledge/collection.ts';
import type { Program } from '../program.ts';
import { Secrets } from '../secrets.ts';

export const countRuns = (experience: Experience): Program<void> =>
  Effect.gen(function* () {
    const secrets = yield* Secrets;
    const runs = experience.runs.filter((run) => isFit(run, secrets));
    if (runs.length === 0) return;
    yield* changeCollection(RECIPES, (draft) =>
      Effect.succeed({ events: count(draft, { ...experience, runs }, draft.keep), result: null }),
    );
  });

export const rateRecipes = (rating: RecipeRating): Program<void> =>
  rating.ids.length
    ? changeCollection(RECIPES, ({ state }) => Effect.succeed({ events: rate(state, rating), result: null }))
    : Effect.void;
