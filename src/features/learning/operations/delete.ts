import * as Effect from 'effect/Effect';
import * as Option from 'effect/Option';
import type { Program } from '../../../engine/program.ts';
import {
  type Observation,
  observationsIn,
  type Rewrite,
  readStore,
  recordsIn,
  rewriteObservations,
  type StoredFile,
} from '../../sessions/index.ts';
import { type Erasure, erasureOf, scrub } from '../model/memory/erasure.ts';
import { MEMORIES, type MemoryEvent } from '../model/memory/ledger.ts';
import { RECIPES, type RecipeEvent } from '../model/recipes.ts';
import { LEARNING, type LearningEvent } from '../model/reflector/ledger.ts';
import { type ScrubbedSkills, scrubSkills, textsOfSkill } from '../model/skill/decide.ts';
import { SKILLS } from '../model/skill/ledger.ts';
import { sweepRefinements } from './advice.ts';
import { changeCollection, decideIn, readCollection, recordIn } from './collection.ts';
import { betweenJobs, decodeProposal } from './learn.ts';
import { findMemory, type HeldMemories, type MemoryTarget } from './memories.ts';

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

export interface DeletedMemory extends ErasedFromLearned {
  /** The memory, then those that were merged into it or were retired copies of it. */
  readonly deleted: ReadonlyArray<string>;
  /** Other memories that hold the same words in their own right, and stay. */
  readonly remaining: ReadonlyArray<string>;
  /** How many observations of traces lost a text. */
  readonly observations: number;
}

const erasureIn = ({ state, text }: HeldMemories, target: MemoryTarget): Program<Erasure> =>
  Effect.map(findMemory(state, target), (memory) => erasureOf(memory, [...state.byId.values()], text));

function scrubbing(files: ReadonlyArray<StoredFile>, erasure: Erasure): Rewrite<number> {
  const scrubbed = new Map<string, Observation>();
  for (const observation of observationsIn(recordsIn(files))) {
    const edited = scrub(observation, erasure);
    if (edited !== observation) scrubbed.set(observation.id, edited);
  }
  const spoiled = files.filter(({ records }) =>
    records.some((each) => !each.observation && erasure.isHeldBy(each.text)),
  );
  return {
    edit: (observation) => scrubbed.get(observation.id) ?? observation,
    dropsDamageIn: (path) => spoiled.some((file) => file.path === path),
    report: scrubbed.size,
  };
}

/** Erases a memory's text and quotes from all that is learned, and from the traces. The ledger keeps only hashes. */
export const deleteMemory = (request: MemoryTarget & { readonly dryRun?: boolean }): Program<DeletedMemory> =>
  Effect.gen(function* () {
    const planned = yield* erasureIn(yield* readCollection(MEMORIES), request);
    if (request.dryRun) {
      const { report } = scrubbing(yield* readStore(), planned);
      const learned = yield* eraseFromLearned(planned, true);
      return { deleted: planned.ids, remaining: planned.remaining, observations: report, ...learned };
    }
    // The memory goes last. Until then its text is known, so a delete that was killed can be run again.
    const observations = yield* rewriteObservations('deleting a memory', (files) =>
      Effect.succeed(scrubbing(files, planned)),
    );
    const learned = yield* eraseFromLearned(planned, false);
    const { result } = yield* changeCollection(
      MEMORIES,
      (draft) =>
        Effect.map(erasureIn(draft, request), ({ ids, unquoted, remaining }) => ({
          events: [{ type: 'memories_deleted', data: { ids, unquoted } } satisfies MemoryEvent],
          result: { deleted: ids, remaining, observations, ...learned },
        })),
      { sweep: true },
    );
    return result;
  });
