import * as Effect from 'effect/Effect';
import { RECIPES } from '../../core/recipe/collection.ts';
import { count, type Experience, isFit, type RecipeRating, rate } from '../../core/recipe/decide.ts';
import { recordIn } from '../knowledge/decide.ts';
import type { Program } from '../program.ts';
import { Secrets } from '../secrets.ts';

export const countRuns = (experience: Experience): Program<void> =>
  Effect.gen(function* () {
    const secrets = yield* Secrets;
    const runs = experience.runs.filter((run) => isFit(run, secrets));
    if (runs.length === 0) return;
    yield* recordIn(RECIPES, (draft) => count(draft, { ...experience, runs }, draft.keep));
  });

export const rateRecipes = (rating: RecipeRating): Program<void> =>
  rating.ids.length ? recordIn(RECIPES, ({ state }) => rate(state, rating)) : Effect.void;
