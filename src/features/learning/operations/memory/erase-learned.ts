import * as Effect from 'effect/Effect';
import * as Option from 'effect/Option';
import type { Program } from '../../../../engine/program.ts';
import type { Erasure } from '../../model/memory/erasure.ts';
import { RECIPES } from '../../model/recipe/collection.ts';
import type { RecipeEvent } from '../../model/recipe/stream.ts';
import { LEARNING, type LearningEvent } from '../../model/reflector/ledger.ts';
import { SKILLS } from '../../model/skill/collection.ts';
import { type ScrubbedSkills, scrubSkills, textsOfSkill } from '../../model/skill/scrub.ts';
import { decideIn, recordIn } from '../knowledge/decide.ts';
import { betweenJobs, decodeProposal } from '../reflector/job.ts';
import { sweepRefinements } from '../runtime-skill/refine.ts';

export interface ErasedFromLearned {
  readonly skills: ScrubbedSkills;
  /** Those that were forgotten, since their command held the words. */
  readonly recipes: ReadonlyArray<string>;
}

/** A killed job's proposal would be published by the next worker. */
const dropProposals = ({ isSaidBy, reaches }: Erasure): Program<void> =>
  recordIn(LEARNING, ({ state, text }) =>
    [...state.drafted].flatMap(([origin, hash]): LearningEvent[] =>
      Option.exists(
        decodeProposal(text(hash)),
        ({ draft, citations, project }) => reaches(project) && textsOfSkill({ ...draft, citations }).some(isSaidBy),
      )
        ? [{ type: 'learning_finished', data: { origin, outcome: 'refused', skill: null } }]
        : [],
    ),
  );

const forgetRecipes = ({ isSaidBy, reaches }: Erasure, dryRun: boolean): Program<ReadonlyArray<string>> =>
  decideIn(
    RECIPES,
    ({ state, text }) => {
      const ids = [...state.byId.values()]
        .filter(({ project, command }) => reaches(project) && isSaidBy(text(command) ?? ''))
        .map(({ id }) => id);
      const events: RecipeEvent[] = ids.length ? [{ type: 'recipes_forgotten', data: { ids } }] : [];
      return { events, result: ids };
    },
    { dryRun },
  );

/** Erases a memory's words from skills, proposals, refinements and recipes. It is safe to repeat. */
export function eraseFromLearned(erasure: Erasure, dryRun: boolean): Program<ErasedFromLearned> {
  const erase = Effect.all({
    skills: decideIn(SKILLS, (desk) => scrubSkills(desk, erasure), { dryRun }),
    recipes: forgetRecipes(erasure, dryRun),
  });
  return dryRun
    ? erase
    : betweenJobs(dropProposals(erasure).pipe(Effect.zipRight(erase), Effect.zipLeft(sweepRefinements)));
}
