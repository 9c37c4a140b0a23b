import * as Effect from 'effect/Effect';
import type { Program } from '../../../../engine/program.ts';
import type { BasisKind, Observation, Rating } from '../../../sessions/index.ts';
import { rewriteObservations } from '../../../sessions/index.ts';
import { basisFor, type Injection } from '../../model/runtime-skill/injection.ts';
import { rateMemories } from '../memory/rate.ts';
import { rateRecipes } from '../recipe/learn.ts';
import { rateSkills } from '../skill/learned.ts';

const isSame = (a: Rating, b: Rating): boolean =>
  a.origin === b.origin && a.target === b.target && a.outcome === b.outcome;

/** Rates the basis, and only then notes that on the injections, so that doing it again finishes what a crash left. */
export const applyRatings = (injections: ReadonlyArray<Injection>, ratings: ReadonlyArray<Rating>): Program<void> =>
  Effect.gen(function* () {
    const apt = ratings.filter(({ target }) => injections.some((each) => basisFor(each, target).length > 0));
    if (apt.length === 0) return;
    for (const { target, outcome, origin } of apt) {
      const basis = injections.flatMap((injection) => basisFor(injection, target));
      const idsOf = (...kinds: ReadonlyArray<BasisKind>): string[] => [
        ...new Set(basis.filter(({ kind }) => kinds.includes(kind)).map(({ id }) => id)),
      ];
      yield* rateMemories({ ids: idsOf('memory'), outcome, origin });
      yield* rateSkills({ ids: idsOf('skill', 'seed'), outcome, origin });
      yield* rateRecipes({ ids: idsOf('recipe'), outcome, origin });
    }
    const edit = (seen: Observation): Observation => {
      if (seen.type !== 'context_injected' || !injections.some(({ id }) => id === seen.id)) return seen;
      const earlier = seen.ratings?.filter((old) => !apt.some((rating) => isSame(rating, old))) ?? [];
      return { ...seen, ratings: [...earlier, ...apt] };
    };
    yield* rewriteObservations('rating an injection', () =>
      Effect.succeed({ edit, dropsDamageIn: () => false, report: null }),
    );
  });
