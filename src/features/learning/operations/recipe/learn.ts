import * as Effect from 'effect/Effect';
import type { Program } from '../../../../engine/program.ts';
import { Secrets } from '../../../../engine/secrets.ts';
import { RECIPES } from '../../model/recipe/collection.ts';
import { count, type Experience, isFit, type RecipeRating, rate } from '../../model/recipe/decide.ts';
import { recordIn } from '../knowledge/decide.ts';

export const countRuns = (experience: Experience): Program<void> =>
  Effect.gen(function* () {
    const secrets = yield* Secrets;
    const runs = experience.runs.filter((run) => isFit(run, secrets));
    if (runs.length === 0) return;
    yield* recordIn(RECIPES, (draft) => count(draft, { ...experience, runs }, draft.keep));
  });

export const rateRecipes = (rating: RecipeRating): Program<void> =>
  rating.ids.length ? recordIn(RECIPES, ({ state }) => rate(state, rating)) : Effect.void;
