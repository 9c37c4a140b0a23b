import * as Effect from 'effect/Effect';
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
import type { Snapshot } from '../model/collection.ts';
import { MEMORIES } from '../model/memory/decide.ts';
import { type Erasure, erasureOf, scrub } from '../model/memory/erasure.ts';
import type { Memories, MemoryEvent } from '../model/memory/ledger.ts';
import { RECIPES } from '../model/recipes.ts';
import { LEARNING } from '../model/reflector/ledger.ts';
import { holdsWordsOf, SKILLS } from '../model/skill/decide.ts';
import type { SkillEvent } from '../model/skill/ledger.ts';
import { sweepRefinements } from './advice.ts';
import { change, changeWith, readCollection } from './collection.ts';
import { betweenJobs } from './learn.ts';
import { findMemory, type MemoryTarget } from './memories.ts';

/** What deleting a memory does to the skills that hold its words. */
export interface ScrubbedSkills {
  /** They lost the steps, quotes and notes that held them. */
  readonly scrubbed: ReadonlyArray<string>;
  /** They had no other step. */
  readonly erased: ReadonlyArray<string>;
  /** They are another project's, or copies of the user's own files, and stay as they are. */
  readonly remaining: ReadonlyArray<string>;
}

export interface ErasedFromLearned {
  readonly skills: ScrubbedSkills;
  /** Those that were forgotten, since their command held the words. */
  readonly recipes: ReadonlyArray<string>;
}

const scrubSkills = (erasure: Erasure, dryRun: boolean): Program<ScrubbedSkills> =>
  Effect.map(change(SKILLS, { kind: 'scrub', erasure }, { dryRun }), ({ state, text, added }) => {
    const idsOf = (wanted: SkillEvent['type']): string[] =>
      added.filter(({ type }) => type === wanted).map(({ data }) => data.id);
    const remaining = [...state.byId.values()]
      .filter((skill) => holdsWordsOf(erasure, skill, text))
      .map(({ id }) => id);
    return { scrubbed: idsOf('skill_scrubbed'), erased: idsOf('skill_erased'), remaining };
  });

/** Erases a memory's words from skills, proposals, refinements and recipes. It is safe to repeat. */
function eraseFromLearned(erasure: Erasure, dryRun: boolean): Program<ErasedFromLearned> {
  const recipes = Effect.map(change(RECIPES, { kind: 'scrub', erasure }, { dryRun }), ({ added }) =>
    added.flatMap(({ type, data }) => (type === 'recipes_forgotten' ? data.ids : [])),
  );
  const erase = Effect.all({ skills: scrubSkills(erasure, dryRun), recipes });
  const proposals = change(LEARNING, { kind: 'scrub', erasure });
  return dryRun ? erase : betweenJobs(proposals.pipe(Effect.zipRight(erase), Effect.zipLeft(sweepRefinements)));
}

export interface DeletedMemory extends ErasedFromLearned {
  /** The memory, then those that were merged into it or were retired copies of it. */
  readonly deleted: ReadonlyArray<string>;
  /** Other memories that hold the same words in their own right, and stay. */
  readonly remaining: ReadonlyArray<string>;
  /** How many observations of traces lost a text. */
  readonly observations: number;
}

const erasureIn = ({ state, text }: Snapshot<MemoryEvent, Memories>, target: MemoryTarget): Program<Erasure> =>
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
    const { command } = yield* changeWith(
      MEMORIES,
      (before) => Effect.map(erasureIn(before, request), (erasure) => ({ kind: 'delete', erasure }) as const),
      { sweep: true },
    );
    return { deleted: command.erasure.ids, remaining: command.erasure.remaining, observations, ...learned };
  });
