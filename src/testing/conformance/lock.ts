import assert from 'node:assert/strict';
import * as Deferred from 'effect/Deferred';
import * as Effect from 'effect/Effect';
import * as Fiber from 'effect/Fiber';
import * as Option from 'effect/Option';
import type * as Scope from 'effect/Scope';
import { Lock, type LockService } from '../../services/lock.ts';
import type { ConformanceCase } from './case.ts';

const PATIENT_MS = 60_000;

const lockCase = (
  name: string,
  run: (lock: LockService) => Effect.Effect<void, unknown, Scope.Scope>,
): ConformanceCase<Lock> => ({ name, run: Effect.flatMap(Lock, run) });

/** Each case needs an empty store and the real clock. */
export const lockConformance: ReadonlyArray<ConformanceCase<Lock>> = [
  lockCase('names its holder until the scope closes', (lock) =>
    Effect.gen(function* () {
      assert.equal(yield* lock.holder('a'), null);
      const during = yield* Effect.scoped(Effect.zipRight(lock.hold('a', 'the run of x'), lock.holder('a')));
      assert.deepEqual(during, { purpose: 'the run of x', pid: process.pid });
      assert.equal(yield* lock.holder('a'), null);
    }),
  ),

  lockCase('refuses a second holder, at once or after a wait, and stays with the first', (lock) =>
    Effect.gen(function* () {
      yield* lock.hold('a', 'the run of x');
      for (const waitMs of [undefined, 30]) {
        const refusal = yield* Effect.flip(Effect.scoped(lock.hold('a', 'another', waitMs)));
        assert.equal(refusal.code, 'checkout_busy');
        assert.ok(refusal.message.includes(`the run of x (process ${process.pid})`));
        assert.equal((yield* lock.holder('a'))?.purpose, 'the run of x');
      }
    }),
  ),

  lockCase('takes any text as a name, and keeps names apart', (lock) =>
    Effect.gen(function* () {
      const names = ['', 'a', 'A', 'a/b', '..', 'é\0\n', 'x'.repeat(5_000)];
      for (const name of names) yield* lock.hold(name, `for ${name}`);
      for (const name of names) assert.equal((yield* lock.holder(name))?.purpose, `for ${name}`);
    }),
  ),

  lockCase('gives waiters one turn each', (lock) =>
    Effect.gen(function* () {
      let count = 0;
      const increment = Effect.gen(function* () {
        yield* lock.hold('a', 'counting', PATIENT_MS);
        const seen = count;
        yield* Effect.sleep(2);
        count = seen + 1;
      });
      yield* Effect.replicateEffect(Effect.scoped(increment), 8, { concurrency: 'unbounded' });
      assert.equal(count, 8);
    }),
  ),

  lockCase('passes a request for release to the present holder, and to no other', (lock) =>
    Effect.gen(function* () {
      const hears = (name: string) => Effect.map(Effect.timeoutOption(lock.releaseAsked(name), 20), Option.isSome);
      assert.equal(yield* lock.askToRelease('a'), false);
      yield* lock.hold('b', 'another');
      yield* Effect.gen(function* () {
        yield* lock.hold('a', 'first');
        assert.equal(yield* hears('a'), false);
        assert.equal(yield* lock.askToRelease('a'), true);
        yield* lock.releaseAsked('a');
        assert.equal((yield* lock.holder('a'))?.purpose, 'first');
      }).pipe(Effect.scoped);
      yield* lock.hold('a', 'second');
      assert.deepEqual([yield* hears('a'), yield* hears('b')], [false, false]);
    }),
  ),

  lockCase('is free after its holder fails', (lock) =>
    Effect.gen(function* () {
      yield* Effect.exit(Effect.scoped(Effect.zipRight(lock.hold('a', 'failing'), Effect.dieMessage('on purpose'))));
      assert.equal(yield* lock.holder('a'), null);
    }),
  ),

  lockCase('is untouched when a waiter is interrupted, and free when its holder is', (lock) =>
    Effect.gen(function* () {
      const taken = yield* Deferred.make<void>();
      const keep = Effect.all([lock.hold('a', 'first'), Deferred.succeed(taken, undefined), Effect.never]);
      const holder = yield* Effect.fork(Effect.scoped(keep));
      yield* Deferred.await(taken);
      yield* Effect.timeoutOption(Effect.scoped(lock.hold('a', 'second', PATIENT_MS)), 20);
      assert.equal((yield* lock.holder('a'))?.purpose, 'first');
      yield* Fiber.interrupt(holder);
      assert.equal(yield* lock.holder('a'), null);
    }),
  ),
];
