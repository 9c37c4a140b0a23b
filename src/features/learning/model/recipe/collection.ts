import * as Option from 'effect/Option';
import * as Schema from 'effect/Schema';
import { Strings } from '../../../../core/primitives.ts';
import type { Collection, Texts } from '../knowledge/collection.ts';
import type { Entry } from '../knowledge/shelf.ts';
import { ANY_CHANGE } from '../runtime-skill/retrieve.ts';
import { foldRecipes, isRecommended, type Recipe, type Recipes, strengthOf } from './state.ts';
import { RECIPE_STREAM, type RecipeEvent } from './stream.ts';

/** With no steps, it only notes that the model's answer was of no use, so that it is not paid for twice. */
export const Refinement = Schema.Struct({ key: Schema.String, steps: Strings });
export type Refinement = typeof Refinement.Type;

const decodeRefinement = Schema.decodeUnknownOption(Schema.parseJson(Refinement));

export const refinementAt = (hash: string, texts: Texts): Refinement | null =>
  Option.getOrNull(decodeRefinement(texts(hash)));

function recipeEntry(recipe: Recipe, texts: Texts): Entry[] {
  const { id, project, command, general, passedAt } = recipe;
  const title = texts(command);
  if (title === null || !isRecommended(recipe)) return [];
  const [text, standing, atMs] = [general ? ANY_CHANGE : '', strengthOf(recipe), Date.parse(passedAt)];
  return [{ id, kind: 'recipe', project, title, text, steps: [], standing, atMs, expiresMs: null }];
}

function refinementEntry(hash: string, texts: Texts): Entry[] {
  const { key = '', steps = [] } = refinementAt(hash, texts) ?? {};
  const entry = { id: key, kind: 'refinement', project: null, title: '', text: key, steps };
  return steps.length ? [{ ...entry, standing: 0, atMs: 0, expiresMs: null }] : [];
}

export const RECIPES: Collection<RecipeEvent, Recipes> = {
  kind: RECIPE_STREAM,
  fold: foldRecipes,
  textsOf: ({ byId, refinements }) => [...[...byId.values()].map(({ command }) => command), ...refinements.keys()],
  shelf: {
    name: 'recipes',
    entries: ({ byId, refinements }, texts) => [
      ...[...byId.values()].flatMap((recipe) => recipeEntry(recipe, texts)),
      ...[...refinements.keys()].flatMap((hash) => refinementEntry(hash, texts)),
    ],
  },
};
