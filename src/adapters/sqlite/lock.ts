import { createHash } from 'node:crypto';
import { existsSync } from 'node:fs';
import { join } from 'node:path';
import * as Clock from 'effect/Clock';
import * as Effect from 'effect/Effect';
import * as Layer from 'effect/Layer';
import * as Random from 'effect/Random';
import type { AssayError } from '../../core/errors.ts';
import { Lock } from '../../services/lock.ts';
import { Project } from '../../services/project.ts';
import { ioFailure } from '../filesystem/io-failure.ts';
import { type Driver, loadDriver } from './driver.ts';
import { lockBusy } from './lock-busy.ts';
import { ask, isAsked, look, tryTake } from './lock-file.ts';

/** How long to outwait what should last an instant: an onlooker, or a holder that has yet to write its note. */
const SETTLE_MS = 2_000;

const LISTEN_MS = 100;

/** Uneven, so that contenders do not keep meeting, and longer in a long wait, since each try opens a database. */
const pause = (tries = 0): Effect.Effect<void> =>
  Effect.flatMap(Random.nextIntBetween(1, 12 + Math.min(4 * tries, LISTEN_MS)), Effect.sleep);

/** The operating system's file locks, through SQLite: the kernel frees them when their holder dies. */
export const lockLayer: Layer.Layer<Lock, never, Project> = Layer.effect(
  Lock,
  Effect.gen(function* () {
    const { store } = yield* Project;
    // Only a success is kept. `Effect.cached` would keep an interruption too, and give it to every later caller.
    let known: Driver | undefined;
    const driver = Effect.suspend(() =>
      known
        ? Effect.succeed(known)
        : Effect.tap(loadDriver, (loaded) => {
            known = loaded;
          }),
    );
    const pathOf = (name: string): string =>
      join(store, 'locks', `${createHash('sha256').update(name).digest('hex').slice(0, 32)}.lock`);
    const at = <A>(path: string, use: (driver: Driver, path: string) => A): Effect.Effect<A, AssayError> =>
      Effect.tryMap(driver, { try: (loaded) => use(loaded, path), catch: (cause) => ioFailure('lock', path, cause) });

    return Lock.of({
      askToRelease: (name) => at(pathOf(name), ask),
      releaseAsked: (name) =>
        Effect.gen(function* () {
          while (!isAsked(pathOf(name))) yield* Effect.sleep(LISTEN_MS);
        }),
      hold: (name, purpose, waitMs = 0) =>
        Effect.gen(function* () {
          const path = pathOf(name);
          const deadlineMs = (yield* Clock.currentTimeMillis) + waitMs;
          const take = at(path, (loaded) => tryTake(loaded, path, purpose)).pipe(
            Effect.tap((release) => release && Effect.addFinalizer(() => Effect.sync(release))),
            Effect.uninterruptible,
          );
          for (let tries = 0; !(yield* take); tries++) {
            const overdueMs = (yield* Clock.currentTimeMillis) - deadlineMs;
            if (overdueMs >= 0) {
              const seen = yield* at(path, look);
              if (typeof seen === 'object') return yield* lockBusy(seen);
              if (overdueMs > SETTLE_MS) return yield* lockBusy(null);
            }
            yield* pause(tries);
          }
        }),
      holder: (name) =>
        Effect.gen(function* () {
          const path = pathOf(name);
          if (!existsSync(path)) return null;
          const deadlineMs = (yield* Clock.currentTimeMillis) + SETTLE_MS;
          for (;;) {
            const seen = yield* at(path, look);
            if (seen !== 'unsigned') return seen === 'free' ? null : seen;
            if ((yield* Clock.currentTimeMillis) > deadlineMs) return yield* lockBusy(null);
            yield* pause();
          }
        }),
    });
  }),
);
