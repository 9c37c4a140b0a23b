import * as Effect from 'effect/Effect';
import { failure } from '../../core/errors.ts';
import type { Held } from '../../core/knowledge/collection.ts';
import type { MemoryEvent, MemoryScope } from '../../core/memory/events.ts';
import { isSeenFrom, type Memories, type MemoryRecord } from '../../core/memory/state.ts';
import { oneLine, some } from '../../core/text.ts';
import { Knowledge } from '../../services/knowledge.ts';
import { requireHome } from '../home.ts';
import { readMemorySettings } from '../inputs/user-settings.ts';
import type { Program } from '../program.ts';

export type HeldMemories = Held<MemoryEvent, Memories>;

export interface MemoryReach {
  /** Every project's memories. Without it, a caller has those of its own project and the user's. */
  readonly everywhere?: boolean;
}

export interface MemoryTarget extends MemoryReach {
  /** A memory's ID, or enough of its start to tell it from the others. */
  readonly id: string;
}

/** Whether anything may be learned here. */
export const isLearning: Program<boolean> = Effect.gen(function* () {
  return (yield* Knowledge) !== null && (yield* readMemorySettings).enabled;
});

/** Oldest first. */
export const within = ({ byId }: Memories, { everywhere }: MemoryReach): Program<ReadonlyArray<MemoryRecord>> =>
  Effect.map(requireHome, ({ project }) =>
    [...byId.values()].filter((each) => everywhere || isSeenFrom(each, project)),
  );

export const findMemory = (memories: Memories, target: MemoryTarget): Program<MemoryRecord> =>
  Effect.gen(function* () {
    const start = target.id.trim().toLowerCase();
    const found = (yield* within(memories, target)).filter(({ id }) => start && id.startsWith(start));
    if (found.length > 1) {
      const message = `${start} could be ${some(found.map(({ id }) => id))}.`;
      return yield* failure('invalid_input', message, 'Give more of the ID.');
    }
    const hint = 'See `assay memory list` and `assay memory queue`.';
    return found[0] ?? (yield* failure('not_found', `There is no memory ${oneLine(target.id, 80)}.`, hint));
  });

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
