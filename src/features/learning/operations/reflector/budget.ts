import * as Clock from 'effect/Clock';
import * as Effect from 'effect/Effect';
import { readMemorySettings } from '../../../../engine/inputs/user-settings.ts';
import type { Program } from '../../../../engine/program.ts';
import { type Budget, budgetOf } from '../../model/reflector/budget.ts';
import { LEARNING, type LearningEvent } from '../../model/reflector/ledger.ts';
import { readCollection } from '../knowledge/collection.ts';
import { decideIn, recordIn } from '../knowledge/decide.ts';

/** Today's tokens, for all of the user's projects. */
export const budgetStatus: Program<Budget> = Effect.gen(function* () {
  const { state } = yield* readCollection(LEARNING);
  return budgetOf(state, (yield* readMemorySettings).daily_tokens, yield* Clock.currentTimeMillis);
});

/** The number of the call that may now be made, or `null` if the day has too few tokens left. */
export const reserve = (purpose: string, tokens: number, limit: number): Program<number | null> =>
  decideIn(LEARNING, ({ state, nowMs }) => {
    const { day, remaining } = budgetOf(state, limit, nowMs);
    const call = state.charges.size + 1;
    const reserved: LearningEvent = { type: 'learning_reserved', data: { call, day, purpose, tokens } };
    return tokens > remaining ? { events: [], result: null } : { events: [reserved], result: call };
  });

/** The ledger may have been wiped during the call. */
export const settle = (call: number, tokens: number): Program<void> =>
  recordIn(LEARNING, ({ state }): LearningEvent[] =>
    state.charges.get(call)?.settled === false ? [{ type: 'learning_settled', data: { call, tokens } }] : [],
  );
