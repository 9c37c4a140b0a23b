import * as Clock from 'effect/Clock';
import * as Deferred from 'effect/Deferred';
import * as Effect from 'effect/Effect';
import * as FiberId from 'effect/FiberId';
import * as Layer from 'effect/Layer';
import { Lock, type LockHolder } from '../../services/lock.ts';
import { lockBusy } from '../sqlite/lock-busy.ts';

export const inMemoryLock: Layer.Layer<Lock> = Layer.sync(Lock, () => {
  const holders = new Map<string, LockHolder>();
  const requests = new Map<string, Deferred.Deferred<void>>();
  const releases = new Map<string, Deferred.Deferred<void>>();

  /** Takes the lock, or gives whoever has it. */
  const take = (name: string, purpose: string) =>
    Effect.acquireRelease(
      Effect.sync(() => {
        const other = holders.get(name);
        if (other) return other;
        holders.set(name, { purpose, pid: process.pid });
        requests.set(name, Deferred.unsafeMake(FiberId.none));
        releases.set(name, Deferred.unsafeMake(FiberId.none));
        return undefined;
      }),
      (other) =>
        Effect.suspend(() => {
          const release = !other && holders.delete(name) && releases.get(name);
          return release ? Deferred.succeed(release, undefined) : Effect.void;
        }),
    );

  return Lock.of({
    hold: (name, purpose, waitMs = 0) =>
      Effect.gen(function* () {
        const deadlineMs = (yield* Clock.currentTimeMillis) + waitMs;
        for (let other = yield* take(name, purpose); other; other = yield* take(name, purpose)) {
          const leftMs = deadlineMs - (yield* Clock.currentTimeMillis);
          if (leftMs <= 0) return yield* lockBusy(other);
          yield* Effect.timeoutOption(releases.get(name) ?? Effect.void, leftMs);
        }
      }),
    askToRelease: (name) =>
      Effect.suspend(() => {
        const request = holders.has(name) && requests.get(name);
        return request ? Effect.as(Deferred.succeed(request, undefined), true) : Effect.succeed(false);
      }),
    releaseAsked: (name) => Effect.suspend(() => requests.get(name) ?? Effect.never),
    holder: (name) => Effect.sync(() => holders.get(name) ?? null),
  });
});
