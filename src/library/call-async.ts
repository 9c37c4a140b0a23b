import * as Effect from 'effect/Effect';

const GRACE_MS = 5000;

/**
 * Calls an embedder's async function, and fails with whatever it throws. An interruption aborts its signal and gives
 * it a moment to finish, so that it is not still writing when Assay commits the checkout.
 */
export const callAsync = <A>(call: (signal: AbortSignal) => Promise<A>): Effect.Effect<A, unknown> =>
  Effect.async<A, unknown>((resume) => {
    const controller = new AbortController();
    const settled = (async () => call(controller.signal))().then(
      (value) => resume(Effect.succeed(value)),
      (thrown) => resume(Effect.fail(thrown)),
    );
    return Effect.async<void>((done) => {
      // Not Effect's clock: a test clock may never move.
      const timer = setTimeout(() => done(Effect.void), GRACE_MS);
      controller.abort();
      settled.then(() => {
        clearTimeout(timer);
        done(Effect.void);
      });
    });
  });
