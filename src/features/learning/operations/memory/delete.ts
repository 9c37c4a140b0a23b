import * as Effect from 'effect/Effect';
import type { Program } from '../../../../engine/program.ts';
import type { Observation } from '../../../sessions/index.ts';
import {
  observationsIn,
  type Rewrite,
  readStore,
  recordsIn,
  rewriteObservations,
  type StoredFile,
} from '../../../sessions/index.ts';
import { MEMORIES } from '../../model/memory/collection.ts';
import { type Erasure, erasureOf, scrub } from '../../model/memory/erasure.ts';
import type { MemoryEvent } from '../../model/memory/events.ts';
import { changeCollection, readCollection } from '../knowledge/collection.ts';
import { type ErasedFromLearned, eraseFromLearned } from './erase-learned.ts';
import { findMemory, type HeldMemories, type MemoryTarget } from './store.ts';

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
