import * as Clock from 'effect/Clock';
import * as Deferred from 'effect/Deferred';
import * as Effect from 'effect/Effect';
import * as FiberId from 'effect/FiberId';
import * as Layer from 'effect/Layer';
import { digest } from '../../core/digest.ts';
import { joinPath } from '../../core/tree.ts';
import { Artifacts } from '../../services/artifacts.ts';
import { Files } from '../../services/files.ts';
import { Home, HomeDisk, type HomeDiskService, type HomeService } from '../../services/home.ts';
import { Host } from '../../services/host.ts';
import { Index, type IndexRow } from '../../services/index.ts';
import { checkStreamName, headMoved, Ledger, type LedgerWrite, textOfLines } from '../../services/ledger.ts';
import { Lock, type LockHolder, lockBusy } from '../../services/lock.ts';

const homeDisk = (folder: string): Effect.Effect<HomeDiskService, never, Files | Lock> =>
  Effect.zipWith(Files, Lock, (files, lock): HomeDiskService => {
    const writtenMs = new Map<string, number>();
    const at = (path: string): string => joinPath(folder, path);
    return {
      children: (path) => files.children(at(path)),
      read: (path) =>
        Effect.map(files.read(at(path), Number.POSITIVE_INFINITY), (bytes) => bytes && new TextDecoder().decode(bytes)),
      modifiedMs: (path) =>
        Effect.map(files.inspect([at(path)]), ([found]) => (found ? (writtenMs.get(path) ?? 0) : null)),
      write: (path, text) =>
        Effect.flatMap(Clock.currentTimeMillis, (nowMs) => {
          writtenMs.set(path, nowMs);
          return files.write(at(path), text);
        }),
      remove: (path) =>
        Effect.flatMap(files.children(at(path)), ({ length }) => (length ? Effect.void : files.remove([at(path)]))),
      hold: (name, purpose, waitMs) => lock.hold(at(name), purpose, waitMs),
    };
  });

/** A user's home among the given files, on a machine that has all that Assay needs. */
export const inMemoryHome = (home: HomeService): Layer.Layer<Home | HomeDisk | Host, never, Files | Lock> =>
  Layer.mergeAll(
    Layer.succeed(Home, home),
    Layer.effect(HomeDisk, homeDisk(home.folder)),
    Layer.succeed(Host, {
      node: '22.0.0',
      platform: 'linux',
      arch: 'x64',
      home: home.folder,
      homeIsShared: Effect.succeed(false),
      git: Effect.succeed('in memory'),
      sqlite: Effect.succeed('in memory'),
    }),
  );

interface Stored {
  readonly lines: string[];
  readonly torn: string;
  readonly stamp: string;
}

const textOf = ({ lines, torn }: Stored): string => [...lines, torn].join('\n');

export const inMemoryLedger: Layer.Layer<Ledger> = Layer.sync(Ledger, () => {
  const streams = new Map<string, Stored>();
  let writes = 0;
  const locate = (stream: string): string => `memory:${stream}/events.jsonl`;
  const find = (stream: string): Stored => streams.get(stream) ?? { lines: [], torn: '', stamp: '' };

  const store = (stream: string, lines: string[], torn: string, displaced: string): LedgerWrite => {
    writes += 1;
    if (lines.length > 0 || torn) streams.set(stream, { lines, torn, stamp: String(writes) });
    else streams.delete(stream);
    return { setAside: displaced ? `memory:${stream}/events.set-aside-${writes}` : null };
  };

  return Ledger.of({
    locate,
    list: (kind) =>
      Effect.map(checkStreamName(kind), () =>
        [...streams.keys()]
          .filter((stream) => stream.slice(0, stream.lastIndexOf('/') + 1) === `${kind}/`)
          .sort()
          .map((stream) => ({ stream, stamp: find(stream).stamp })),
      ),
    read: (stream) => Effect.map(checkStreamName(stream), () => textOf(find(stream))),
    append: (stream, after, added) =>
      Effect.flatMap(Effect.zip(textOfLines(added), checkStreamName(stream)), () => {
        const { lines, torn } = find(stream);
        if ((lines.at(-1) ?? null) !== after) return Effect.fail(headMoved(locate(stream)));
        for (const line of added) lines.push(line);
        return Effect.succeed(store(stream, lines, '', torn));
      }),
    replace: (stream, text) =>
      Effect.map(checkStreamName(stream), () => {
        const lines = text.split('\n');
        const torn = lines.pop() ?? '';
        return store(stream, lines, torn, textOf(find(stream)));
      }),
  });
});

export const inMemoryArtifacts: Layer.Layer<Artifacts> = Layer.sync(Artifacts, () => {
  const texts = new Map<string, string>();
  return Artifacts.of({
    locate: (hash) => `memory:artifacts/${hash}`,
    put: (text) =>
      Effect.sync(() => {
        const hash = digest(text);
        // As UTF-8 on a disk would hold it.
        texts.set(hash, typeof text === 'string' ? text.toWellFormed() : Buffer.from(text).toString());
        return hash;
      }),
    get: (hash) => Effect.sync(() => texts.get(hash) ?? null),
    remove: (hash) => Effect.sync(() => void texts.delete(hash)),
  });
});

export const inMemoryIndex: Layer.Layer<Index> = Layer.sync(Index, () => {
  const known = new Map<string, IndexRow>();
  return Index.of({
    rows: Effect.sync(() => [...known.values()].sort((a, b) => (a.stream < b.stream ? -1 : 1))),
    put: (rows) =>
      Effect.sync(() => {
        for (const { stream, stamp, summary } of rows) known.set(stream, { stream, stamp, summary });
      }),
    forget: (streams) =>
      Effect.sync(() => {
        for (const stream of streams) known.delete(stream);
      }),
  });
});

export const inMemoryLock: Layer.Layer<Lock> = Layer.sync(Lock, () => {
  const held = new Map<string, { holder: LockHolder } & Record<'asked' | 'released', Deferred.Deferred<void>>>();
  const signal = (): Deferred.Deferred<void> => Deferred.unsafeMake(FiberId.none);

  /** Takes the lock, or gives whoever has it. */
  const take = (name: string, purpose: string) =>
    Effect.suspend(() => {
      const other = held.get(name);
      if (other) return Effect.succeed(other);
      const mine = { holder: { purpose, pid: process.pid }, asked: signal(), released: signal() };
      held.set(name, mine);
      const release = Effect.sync(() => held.delete(name) && Deferred.unsafeDone(mine.released, Effect.void));
      return Effect.as(
        Effect.addFinalizer(() => release),
        null,
      );
    }).pipe(Effect.uninterruptible);

  return Lock.of({
    hold: (name, purpose, waitMs = 0) =>
      Effect.gen(function* () {
        const deadlineMs = (yield* Clock.currentTimeMillis) + waitMs;
        for (let other = yield* take(name, purpose); other; other = yield* take(name, purpose)) {
          const leftMs = deadlineMs - (yield* Clock.currentTimeMillis);
          if (leftMs <= 0) return yield* lockBusy(other.holder);
          yield* Effect.timeoutOption(other.released, leftMs);
        }
      }),
    askToRelease: (name) =>
      Effect.suspend(() => {
        const request = held.get(name)?.asked;
        return request ? Effect.as(Deferred.succeed(request, undefined), true) : Effect.succeed(false);
      }),
    releaseAsked: (name) => Effect.suspend(() => held.get(name)?.asked ?? Effect.never),
    holder: (name) => Effect.sync(() => held.get(name)?.holder ?? null),
  });
});
