import * as Clock from 'effect/Clock';
import * as Deferred from 'effect/Deferred';
import * as Effect from 'effect/Effect';
import * as FiberId from 'effect/FiberId';
import * as Layer from 'effect/Layer';
import { digest } from '../../core/digest.ts';
import { Artifacts } from '../../services/artifacts.ts';
import { Index, type IndexRow } from '../../services/index.ts';
import { checkStreamName, headMoved, Ledger, type LedgerWrite, textOfLines } from '../../services/ledger.ts';
import { Lock, type LockHolder, lockBusy } from '../../services/lock.ts';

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
