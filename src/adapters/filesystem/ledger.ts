import { readdirSync, readFileSync, statSync } from 'node:fs';
import { join } from 'node:path';
import * as Effect from 'effect/Effect';
import { identity } from 'effect/Function';
import * as Layer from 'effect/Layer';
import * as Predicate from 'effect/Predicate';
import * as Stream from 'effect/Stream';
import type { AssayError } from '../../core/errors.ts';
import { Ledger, type StreamStamp } from '../../services/ledger.ts';
import { Lock } from '../../services/lock.ts';
import { Project } from '../../services/project.ts';
import { isShortFile, streamText } from './file-stream.ts';
import { ioFailure, systemCode } from './io-failure.ts';
import { appendAfter, replaceWith } from './ledger-file.ts';
import { checkStreamName, headMoved, textOfLines } from './ledger-rules.ts';

const LOCK_WAIT_MS = 30_000;

/** A ledger that is not there is an empty one. */
const emptyIfAbsent =
  (path: string) =>
  (cause: unknown): Effect.Effect<string, AssayError> =>
    systemCode(cause) === 'ENOENT' ? Effect.succeed('') : Effect.fail(ioFailure('read', path, cause));

const readInPieces = (path: string): Stream.Stream<string, AssayError> =>
  Stream.catchAll(streamText(path), emptyIfAbsent(path));

const readAtOnce = (path: string): Effect.Effect<string, AssayError> =>
  Effect.catchAll(Effect.try({ try: () => readFileSync(path, 'utf8'), catch: identity }), emptyIfAbsent(path));

/** One `<store>/<stream>/events.jsonl` for each stream. Writers take turns; readers need no lock. */
export const ledgerLayer: Layer.Layer<Ledger, never, Project | Lock> = Layer.effect(
  Ledger,
  Effect.gen(function* () {
    const { store } = yield* Project;
    const lock = yield* Lock;
    const locate = (stream: string): string => join(store, stream, 'events.jsonl');

    const stampOf = (stream: string): StreamStamp[] => {
      const info = statSync(`${store}/${stream}/events.jsonl`, { bigint: true, throwIfNoEntry: false });
      // The change time, unlike the modification time, cannot be set back.
      return info?.size ? [{ stream, stamp: `${info.ino}:${info.size}:${info.ctimeNs}` }] : [];
    };

    const stampsOf = (kind: string): StreamStamp[] => {
      if (!statSync(join(store, kind), { throwIfNoEntry: false })) return [];
      return readdirSync(join(store, kind), { withFileTypes: true })
        .filter((entry) => entry.isDirectory())
        .map(({ name }) => `${kind}/${name}`)
        .sort()
        .flatMap(stampOf);
    };

    const write = <A>(stream: string, change: (path: string) => A): Effect.Effect<A, AssayError> =>
      Effect.gen(function* () {
        yield* checkStreamName(stream);
        yield* lock.hold(`ledger ${stream}`, `a write to the ledger of ${stream}`, LOCK_WAIT_MS);
        const path = locate(stream);
        return yield* Effect.try({ try: () => change(path), catch: (cause) => ioFailure('write', path, cause) });
      }).pipe(Effect.scoped);

    return Ledger.of({
      locate,
      list: (kind) =>
        Effect.zipRight(
          checkStreamName(kind),
          Effect.try({ try: () => stampsOf(kind), catch: (cause) => ioFailure('list', join(store, kind), cause) }),
        ),
      read: (stream) =>
        isShortFile(locate(stream))
          ? Effect.zipRight(checkStreamName(stream), readAtOnce(locate(stream)))
          : Stream.unwrap(Effect.as(checkStreamName(stream), readInPieces(locate(stream)))),
      append: (stream, after, lines) =>
        textOfLines(lines).pipe(
          Effect.flatMap((text) => write(stream, (path) => appendAfter(path, after, text))),
          Effect.filterOrFail(Predicate.isNotNull, () => headMoved(locate(stream))),
        ),
      replace: (stream, text) => write(stream, (path) => replaceWith(path, text)),
    });
  }),
);
