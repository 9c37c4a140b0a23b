import * as fs from 'node:fs';
import * as Effect from 'effect/Effect';
import * as Fiber from 'effect/Fiber';
import { describe, expect, it } from 'vitest';
import { inMemoryLock } from '../../../src/adapters/in-memory/store.ts';
import { lockLayer } from '../../../src/adapters/sqlite/lock.ts';
import { Lock } from '../../../src/services/lock.ts';
import { lockConformance } from '../../../src/testing/conformance/stores.ts';
import { conforms, otherProcesses, scratchStore } from '../store.ts';

const store = scratchStore();

conforms(store, lockConformance, { live: lockLayer, 'in-memory': inMemoryLock });

it('still locks after its first use was interrupted', async () => {
  const holder = await store.run(
    lockLayer,
    Effect.gen(function* () {
      const lock = yield* Lock;
      const first = yield* Effect.fork(lock.askToRelease('a'));
      yield* Effect.yieldNow();
      yield* Fiber.interrupt(first);
      yield* lock.hold('a', 'this run');
      return yield* lock.holder('a');
    }),
  );
  expect(holder).toEqual({ purpose: 'this run', pid: process.pid });
});

describe('across processes', () => {
  const start = otherProcesses(store);
  const use = (action) => store.run(lockLayer, Effect.flatMap(Lock, action));
  const take = (waitMs = 0) => use((lock) => Effect.zipRight(lock.hold('a', 'this run', waitMs), lock.holder('a')));
  const ours = { purpose: 'this run', pid: process.pid };

  it('names the other holder, and is free once SIGKILL has ended it', async () => {
    const other = start('hold');
    await other.ready();
    expect(await use((lock) => lock.holder('a'))).toEqual({ purpose: 'the other run', pid: other.pid });
    await expect(take()).rejects.toThrow(`Assay is busy with the other run (process ${other.pid}).`);
    await other.kill();
    expect(await use((lock) => lock.holder('a'))).toBeNull();
    expect(await take()).toEqual(ours);
  });

  it('passes to a waiter when the holder dies', async () => {
    const other = start('hold');
    await other.ready();
    const [holder] = await Promise.all([take(60_000), other.kill()]);
    expect(holder).toEqual(ours);
  });

  it('is not lost when its own process looks at it or asks for it again', async () => {
    const seen = await use((lock) =>
      Effect.gen(function* () {
        yield* lock.hold('a', 'this run');
        yield* lock.holder('a');
        yield* Effect.flip(lock.hold('a', 'again'));
        return yield* Effect.promise(() => start('take').result());
      }),
    );
    expect(seen).toEqual({ code: 'checkout_busy', message: `Assay is busy with this run (process ${process.pid}).` });
    expect(await start('take').result()).toBe('taken');
  });

  it('is never refused because of an onlooker', async () => {
    await take();
    await start('watch').ready();
    for (let round = 0; round < 50; round++) expect(await take()).toEqual(ours);
  });

  it('says what to do about a damaged lock file', async () => {
    await take();
    const path = `${store.path}/locks/${fs.readdirSync(`${store.path}/locks`)[0]}`;
    fs.writeFileSync(path, 'not a database '.repeat(100));
    const { message, hint } = await use((lock) => Effect.flip(lock.hold('a', 'this run')));
    expect(message).toBe(`Could not lock ${path}: it is damaged.`);
    expect(hint).toMatch(/^Delete that file/);
  });
});
