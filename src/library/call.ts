import * as Cause from 'effect/Cause';
import * as Effect from 'effect/Effect';
import * as Exit from 'effect/Exit';
import { type AssayError, failure } from '../core/errors.ts';
import { Observer, type Progress } from '../engine/progress.ts';
import { cutShortBy } from '../services/race.ts';

/** The value, or else throws the error itself, where Effect would throw a wrapper around it. */
export const settle = <A, E>(exit: Exit.Exit<A, E>): A =>
  Exit.getOrElse(exit, (cause) => {
    throw Cause.originalError(Cause.squash(cause));
  });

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

/** An operation under way. It rejects with an `AssayError`. */
export interface Call<A> extends Promise<A> {
  /** All its progress, from its start, whenever one begins to listen. The loop throws if the call rejects. */
  readonly progress: AsyncIterable<Progress>;
}

const aborted = (): AssayError =>
  failure('interrupted', 'The call was aborted.', 'What was done is kept. Make the call again to go on.');

export const whenAborted = (signal: AbortSignal | undefined): Effect.Effect<never, AssayError> =>
  Effect.async<never, AssayError>((resume) => {
    const abort = (): void => resume(Effect.fail(aborted()));
    if (signal?.aborted) return abort();
    signal?.addEventListener('abort', abort, { once: true });
    return Effect.sync(() => signal?.removeEventListener('abort', abort));
  });

export function startCall<A>(program: Effect.Effect<A, AssayError>, signal: AbortSignal | undefined): Call<A> {
  const reported: Progress[] = [];
  const listeners: Array<() => void> = [];
  let ended = false;
  const wake = (): void => {
    for (const listener of listeners.splice(0)) listener();
  };
  const observe = (progress: Progress): Effect.Effect<void> =>
    Effect.sync(() => {
      reported.push(progress);
      wake();
    });

  // The race waits for its loser, so an aborted run has kept its work and let go of its locks when the call rejects.
  const abortable = signal?.aborted ? Effect.fail(aborted()) : cutShortBy(program, whenAborted(signal));
  const result = Effect.runPromiseExit(Effect.provideService(abortable, Observer, observe)).then((exit) => {
    ended = true;
    wake();
    return settle(exit);
  });

  async function* listen(): AsyncGenerator<Progress> {
    // A rejection must not count as unhandled while the loop's body is busy.
    result.catch(() => {});
    for (let sent = 0; sent < reported.length || !ended; ) {
      const news = reported.slice(sent);
      sent += news.length;
      if (news.length) yield* news;
      else await new Promise<void>((resolve) => listeners.push(resolve));
    }
    await result;
  }
  return Object.assign(result, { progress: { [Symbol.asyncIterator]: listen } });
}
