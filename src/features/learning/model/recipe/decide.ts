import { plain } from '../../../../core/plain.ts';
import { MASK } from '../../../../core/redact/finders.ts';
import { redact } from '../../../../core/redact.ts';
import { oneLine } from '../../../../core/text.ts';
import type { Held } from '../knowledge/collection.ts';
import { ratingKey } from '../knowledge/origins.ts';
import { dangersIn } from '../reflector/dangers.ts';
import type { CheckRun } from './runs.ts';
import type { Recipes } from './state.ts';
import type { RecipeEvent, RecipeOutcome } from './stream.ts';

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

const rating = (ids: ReadonlyArray<string>, outcome: RecipeOutcome, origin: string): RecipeEvent[] =>
  ids.length ? [{ type: 'recipes_rated', data: { ids, outcome, origin } }] : [];

/** A new check that passed becomes a recipe, and a known one is rated by how it was left. */
export function count(
  { state, text }: Held<RecipeEvent, Recipes>,
  { runs, project, origin }: Experience,
  keep: (text: string) => string,
): RecipeEvent[] {
  if (state.counted.has(origin)) return [];
  const own = [...state.byId.values()].filter((recipe) => recipe.project === project);
  const known = new Map(own.map(({ id, command }) => [text(command), id]));
  const distinct = [...new Map(runs.map((run) => [run.command, run])).values()];
  const left = (wanted: CheckRun['outcome']): CheckRun[] => distinct.filter(({ outcome }) => outcome === wanted);
  const learned = left('passed')
    .filter(({ command }) => !known.has(command))
    .map(({ command, general }): RecipeEvent => {
      const hash = keep(command);
      return {
        type: 'recipe_learned',
        data: { id: `r-${hash.slice(0, 10)}`, project, command: hash, general, origin },
      };
    });
  const reused = (['passed', 'failed'] as const).flatMap((outcome) => {
    const ids = left(outcome).flatMap(({ command }) => known.get(command) ?? []);
    return rating(ids, outcome, origin);
  });
  return [...learned, ...reused];
}

export interface RecipeRating {
  readonly ids: ReadonlyArray<string>;
  readonly outcome: 'positive' | 'negative';
  readonly origin: string;
}

/** Passes over those that were forgotten. */
export function rate({ byId, opinions }: Recipes, { ids, outcome, origin }: RecipeRating): RecipeEvent[] {
  const fresh = ids.filter((id) => byId.has(id) && !opinions.has(ratingKey(id, outcome, origin)));
  return rating(fresh, outcome, origin);
}
