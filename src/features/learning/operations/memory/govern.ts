import * as Clock from 'effect/Clock';
import * as Effect from 'effect/Effect';
import type { Program } from '../../../../engine/program.ts';
import { MEMORIES } from '../../model/memory/collection.ts';
import type { MemoryEvent } from '../../model/memory/events.ts';
import { isDue, lapsedIn, mergersIn, type Upkeep, upkeepEvents } from '../../model/memory/govern.ts';
import type { MemoryRecord } from '../../model/memory/state.ts';
import { changeCollection, readCollection } from '../knowledge/collection.ts';
import { isLearning } from '../knowledge/enabled.ts';
import { type HeldMemories, type MemoryReach, within } from './store.ts';

export interface GovernMemoriesRequest extends MemoryReach {
  /** The periodic run: for all projects, at most daily, and it merges away none of the operator's own statements. */
  readonly ifDue?: boolean;
  readonly dryRun?: boolean;
}

export interface GovernedMemories extends Upkeep {
  /** False if it was not due. */
  readonly ran: boolean;
}

const NOT_DUE: GovernedMemories = { ran: false, expired: [], merged: [] };

const planFor = (
  { state, text }: HeldMemories,
  { ifDue, everywhere }: GovernMemoriesRequest,
): Program<GovernedMemories> =>
  Effect.gen(function* () {
    const nowMs = yield* Clock.currentTimeMillis;
    if (ifDue && !isDue(state, nowMs)) return NOT_DUE;
    const memories = yield* within(state, { everywhere: everywhere || ifDue });
    const mayGo = ({ by }: MemoryRecord): boolean => !ifDue || by !== 'operator';
    return { ran: true, expired: lapsedIn(memories, nowMs), merged: mergersIn(memories, text, nowMs, mayGo) };
  });

/** Merges near-duplicates, and records what has expired. Both keep their text, and can be promoted again. */
export const governMemories = (request: GovernMemoriesRequest = {}): Program<GovernedMemories> =>
  Effect.gen(function* () {
    if (request.ifDue && !(yield* isLearning)) return NOT_DUE;
    const held = yield* readCollection(MEMORIES);
    const isIdle = request.ifDue ? !isDue(held.state, yield* Clock.currentTimeMillis) : held.state.byId.size === 0;
    if (request.dryRun || isIdle) return yield* planFor(held, request);
    const { result } = yield* changeCollection(MEMORIES, (draft) =>
      Effect.map(planFor(draft, request), (result) => {
        const mark: MemoryEvent[] = request.ifDue && result.ran ? [{ type: 'memories_governed', data: {} }] : [];
        return { events: [...upkeepEvents(result), ...mark], result };
      }),
    );
    return result;
  });

/** Records that memories have expired. They were left out of recall from that moment anyway. */
export const expireMemories = (request: Omit<GovernMemoriesRequest, 'ifDue'> = {}): Program<Pick<Upkeep, 'expired'>> =>
  Effect.gen(function* () {
    const lapsed = ({ state }: HeldMemories): Program<string[]> =>
      Effect.zipWith(within(state, request), Clock.currentTimeMillis, lapsedIn);
    const due = yield* Effect.flatMap(readCollection(MEMORIES), lapsed);
    if (request.dryRun || due.length === 0) return { expired: due };
    const { result } = yield* changeCollection(MEMORIES, (draft) =>
      Effect.map(lapsed(draft), (expired) => ({ events: upkeepEvents({ expired, merged: [] }), result: { expired } })),
    );
    return result;
  });
