import * as Schema from 'effect/Schema';
import type { Violation } from '../../../../core/audit/violation.ts';
import { type EventOf, ledgerFormat, type Recorded, v1 } from '../../../../core/ledger/format.ts';
import type { StreamKind } from '../../../../core/ledger/kind.ts';
import { Hash, Strings } from '../../../../core/primitives.ts';
import { plural, some } from '../../../../core/text.ts';
import { SOLE_STREAM } from '../knowledge/places.ts';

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
  /** A model's rewording of these skills. It shares this ledger since it shares the shelf that the hook reads. */
  refinement_kept: v1({ skills: Strings, text: Hash }),
  refinements_dropped: v1({ texts: Schema.Array(Hash) }),
} as const;

export type RecipeEvent = EventOf<typeof RECIPE_EVENTS>;

function narrate({ type, data }: RecipeEvent): string {
  switch (type) {
    case 'recipe_learned':
      return `${data.id} learned from ${data.origin}.`;
    case 'recipes_rated':
      return `${some(data.ids)}: ${data.outcome}, by ${data.origin}.`;
    case 'recipes_forgotten':
      return `${some(data.ids)} forgotten.`;
    case 'refinement_kept':
      return `${some(data.skills)} refined.`;
    case 'refinements_dropped':
      return `${plural(data.texts.length, 'refinement')} dropped.`;
  }
}

function violations(events: ReadonlyArray<Recorded<RecipeEvent>>): ReadonlyArray<Violation> {
  const known = new Set<string>();
  return events.flatMap(({ type, data, seq }): ReadonlyArray<Violation> => {
    const unknown = 'ids' in data ? data.ids.filter((id) => !known.has(id)) : [];
    if (type === 'recipe_learned') known.add(data.id);
    if (type === 'recipes_forgotten') for (const id of data.ids) known.delete(id);
    const message = `It names ${some(unknown)}, which was never learned or has been forgotten.`;
    return unknown.length ? [{ invariant: 'evidence', seq, message }] : [];
  });
}

export const RECIPE_STREAM: StreamKind<RecipeEvent> = {
  name: 'recipe',
  folder: 'recipes',
  catalogue: RECIPE_EVENTS,
  format: ledgerFormat(RECIPE_EVENTS, []),
  opens: ({ type }) => (type === 'recipe_learned' || type === 'refinement_kept' ? SOLE_STREAM : null),
  narrate,
  artifacts: () => [],
  violations,
};
