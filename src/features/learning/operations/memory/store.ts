import * as Effect from 'effect/Effect';
import { byIdStart } from '../../../../core/by-id.ts';
import { failure } from '../../../../core/errors.ts';
import { requireHome } from '../../../../engine/home.ts';
import type { Program } from '../../../../engine/program.ts';
import type { Held } from '../../model/knowledge/collection.ts';
import type { MemoryEvent, MemoryScope } from '../../model/memory/events.ts';
import { isSeenFrom, type Memories, type MemoryRecord } from '../../model/memory/state.ts';

export type HeldMemories = Held<MemoryEvent, Memories>;

export interface MemoryReach {
  /** Every project's memories. Without it, a caller has those of its own project and the user's. */
  readonly everywhere?: boolean;
}

export interface MemoryTarget extends MemoryReach {
  /** A memory's ID, or enough of its start to tell it from the others. */
  readonly id: string;
}

/** Oldest first. */
export const within = ({ byId }: Memories, { everywhere }: MemoryReach): Program<ReadonlyArray<MemoryRecord>> =>
  Effect.map(requireHome, ({ project }) =>
    [...byId.values()].filter((each) => everywhere || isSeenFrom(each, project)),
  );

export const findMemory = (memories: Memories, target: MemoryTarget): Program<MemoryRecord> =>
  Effect.flatMap(within(memories, target), (all) =>
    byIdStart(all, target.id, 'memory', 'See `assay memory list` and `assay memory queue`.'),
  );

/** The key under which a memory of that scope is kept. The default is the project, where there is one. */
export const projectFor = (scope: MemoryScope | undefined): Program<string | null> =>
  Effect.gen(function* () {
    const { project } = yield* requireHome;
    if (scope === 'project' && project === null) {
      const hint = 'Run it inside the repository, or pass `--scope user`.';
      return yield* failure('invalid_input', 'There is no project here to keep the memory for.', hint);
    }
    return scope === 'user' ? null : project;
  });
