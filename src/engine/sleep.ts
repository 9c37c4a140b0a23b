import * as Effect from 'effect/Effect';

const LONGEST_SLEEP_MS = 60_000;

/** Sleeps for part of a long wait. Timers stand still while a laptop sleeps, so the caller looks at the clock again. */
export const sleepPart = (leftMs: number): Effect.Effect<void> => Effect.sleep(Math.min(leftMs, LONGEST_SLEEP_MS));
