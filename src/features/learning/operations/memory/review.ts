import * as Clock from 'effect/Clock';
import * as Effect from 'effect/Effect';
import { orRefuse, type Program } from '../../../../engine/program.ts';
import { MEMORIES } from '../../model/memory/collection.ts';
import type { MemoryEvent, MemoryOutcome } from '../../model/memory/events.ts';
import { rate } from '../../model/memory/feedback.ts';
import { supersededBy } from '../../model/memory/promotion.ts';
import { type MemoryRecord, statusAt } from '../../model/memory/state.ts';
import { type Memory, memoryOf } from '../../model/memory/view.ts';
import { changeCollection } from '../knowledge/collection.ts';
import { findMemory, type HeldMemories, type MemoryTarget } from './store.ts';

export { expireMemories, type GovernedMemories, type GovernMemoriesRequest, governMemories } from './govern.ts';

type Decision = (memory: MemoryRecord, held: HeldMemories, nowMs: number) => Program<ReadonlyArray<MemoryEvent>>;

/** Gives the memory as it then stands, and the events that made it so. */
const decideOn = (
  target: MemoryTarget,
  decide: Decision,
): Program<{ readonly memory: Memory; readonly events: ReadonlyArray<MemoryEvent> }> =>
  Effect.gen(function* () {
    const { state, text, result } = yield* changeCollection(MEMORIES, (draft) =>
      Effect.flatMap(findMemory(draft.state, target), (memory) => decide(memory, draft, draft.nowMs)).pipe(
        Effect.map((events) => ({ events, result: events })),
      ),
    );
    return { memory: memoryOf(yield* findMemory(state, target), text, yield* Clock.currentTimeMillis), events: result };
  });

/** Makes a memory active, in place of those of its scope that it contradicts, unless `keep_others` is set. */
export const promoteMemory = (
  request: MemoryTarget & { readonly keep_others?: boolean },
): Program<{ readonly memory: Memory; readonly superseded: ReadonlyArray<string> }> =>
  decideOn(request, (memory, { state, text }, nowMs) =>
    Effect.gen(function* () {
      if (statusAt(memory, nowMs) === 'active') return [];
      const rivals = yield* orRefuse(supersededBy(memory, state, text, nowMs));
      return [
        { type: 'memory_promoted', data: { id: memory.id, supersedes: request.keep_others ? [] : rivals } },
      ] as const;
    }),
  ).pipe(
    Effect.map(({ memory, events }) => ({
      memory,
      superseded: events.flatMap(({ type, data }) => (type === 'memory_promoted' ? data.supersedes : [])),
    })),
  );

/** Takes a memory out of recall or out of the queue. Its text stays. */
export const rejectMemory = (target: MemoryTarget): Program<{ readonly memory: Memory }> =>
  decideOn(target, ({ id, status }) =>
    Effect.succeed(
      status === 'rejected'
        ? []
        : [{ type: 'memories_withdrawn', data: { ids: [id], status: 'rejected', reason: 'operator', into: null } }],
    ),
  ).pipe(Effect.map(({ memory }) => ({ memory })));

/** The operator's word on whether a memory helped. */
export const rateMemory = (
  request: MemoryTarget & { readonly outcome: MemoryOutcome },
): Program<{ readonly memory: Memory }> =>
  decideOn(request, ({ id }, { state }) =>
    Effect.succeed(rate(state, { ids: [id], outcome: request.outcome, origin: null })),
  ).pipe(Effect.map(({ memory }) => ({ memory })));
