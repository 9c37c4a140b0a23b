import * as Effect from 'effect/Effect';
import * as Fiber from 'effect/Fiber';

/**
 * The outcome of whichever ends first, given only once `program` has wound down. An interrupted `Effect.raceFirst` does
 * not wait for that, so its caller would commit a checkout in which an agent is still writing.
 */
export const cutShortBy = <A, E, R, A2, E2, R2>(
  program: Effect.Effect<A, E, R>,
  rival: Effect.Effect<A2, E2, R2>,
): Effect.Effect<A | A2, E | E2, R | R2> =>
  Effect.acquireUseRelease(
    Effect.fork(Effect.interruptible(program)),
    (running) => Effect.raceFirst(Effect.interruptible(Fiber.join(running)), Effect.interruptible(rival)),
    Fiber.interrupt,
  );
