import { createHash } from 'node:crypto';
import * as fs from 'node:fs';
import { dirname, join } from 'node:path';
import { StringDecoder } from 'node:string_decoder';
import * as Chunk from 'effect/Chunk';
import * as Effect from 'effect/Effect';
import { identity } from 'effect/Function';
import * as Layer from 'effect/Layer';
import * as Option from 'effect/Option';
import * as Predicate from 'effect/Predicate';
import * as Stream from 'effect/Stream';
import type { AssayError } from '../../core/errors.ts';
import {
  checkStreamName,
  headMoved,
  Ledger,
  type LedgerWrite,
  type StreamStamp,
  textOfLines,
} from '../../services/ledger.ts';
import { Lock } from '../../services/lock.ts';
import { Project } from '../../services/project.ts';
import { makeFolder, syncFolder, withFile, writeAtomically } from './atomic-write.ts';
import { ioFailure, onDisk, systemCode } from './disk.ts';

/** V8 keeps a much larger text apart, and is slow to free it. */
const PIECE_BYTES = 64 * 1024;
const PIECES_AT_ONCE = 16;
const SCAN_BYTES = 16 * 1024;
const LOCK_WAIT_MS = 30_000;
const DURABLE = { durable: true };

/** Whether it is absent or short. Setting a stream up then costs far more than the reading. */
function isShortFile(path: string): boolean {
  try {
    const stats = fs.statSync(path, { throwIfNoEntry: false });
    return !stats || (stats.isFile() && stats.size <= PIECE_BYTES * PIECES_AT_ONCE);
  } catch {
    return false;
  }
}

/** Gives the next few pieces at each call, and then none. */
function pieceReader(file: number): () => string[] {
  const [bytes, decoder] = [Buffer.allocUnsafe(PIECE_BYTES), new StringDecoder()];
  return () => {
    const pieces: string[] = [];
    for (let size = 1; size > 0 && pieces.length < PIECES_AT_ONCE; ) {
      size = fs.readSync(file, bytes);
      const piece = size > 0 ? decoder.write(bytes.subarray(0, size)) : decoder.end();
      if (piece) pieces.push(piece);
    }
    return pieces;
  };
}

/** A file as text, with no character split between pieces. Reading in step is quicker than the thread pool. */
const streamText = (path: string): Stream.Stream<string, unknown> =>
  Stream.acquireRelease(
    Effect.try({ try: () => fs.openSync(path, fs.constants.O_RDONLY | fs.constants.O_NONBLOCK), catch: identity }),
    (file) => Effect.sync(() => fs.closeSync(file)),
  ).pipe(
    Stream.flatMap((file) =>
      Effect.try({ try: pieceReader(file), catch: Option.some }).pipe(
        Effect.filterOrFail((pieces) => pieces.length > 0, Option.none),
        Effect.map(Chunk.unsafeFromArray),
        Stream.repeatEffectChunkOption,
      ),
    ),
  );

function readRange(file: number, start: number, end: number): Buffer {
  const bytes = Buffer.alloc(end - start);
  return bytes.subarray(0, fs.readSync(file, bytes, 0, bytes.length, start));
}

/** The offset just past the last line feed before `limit`, or 0 if there is none. */
function lineStartBefore(file: number, limit: number): number {
  for (let end = limit; end > 0; end -= SCAN_BYTES) {
    const start = Math.max(0, end - SCAN_BYTES);
    const found = readRange(file, start, end).lastIndexOf('\n');
    if (found >= 0) return start + found + 1;
  }
  return 0;
}

function isLastLine(file: number, end: number, line: string | null): boolean {
  if (line === null || end === 0) return line === null && end === 0;
  return readRange(file, lineStartBefore(file, end - 1), end - 1).equals(Buffer.from(line));
}

/** The name comes from the content, so that a repeat after a crash makes no second copy. */
function keepBeside(path: string, reason: 'torn' | 'replaced', bytes: Buffer): string {
  const name = `events.${reason}-${createHash('sha256').update(bytes).digest('hex').slice(0, 16)}`;
  const kept = join(dirname(path), name);
  writeAtomically(kept, bytes, DURABLE);
  return kept;
}

/** Adds `text` after the last whole line. `null`, with nothing changed, if that line is not `after`. */
function appendAfter(path: string, after: string | null, text: string): LedgerWrite | null {
  if (after !== null && !fs.existsSync(path)) return null;
  makeFolder(dirname(path), DURABLE);
  return withFile(path, 'a+', (file) => {
    const { size } = fs.fstatSync(file);
    const end = lineStartBefore(file, size);
    if (!isLastLine(file, end, after)) return null;
    const setAside = end < size ? keepBeside(path, 'torn', readRange(file, end, size)) : null;
    if (setAside !== null) fs.ftruncateSync(file, end);
    try {
      fs.writeFileSync(file, text);
      fs.fsyncSync(file);
      if (end === 0) syncFolder(dirname(path));
    } catch (cause) {
      // A full disk can take some of the lines, and the caller is about to hear that none was stored.
      fs.ftruncateSync(file, end);
      throw cause;
    }
    return { setAside };
  });
}

function replaceWith(path: string, text: string): LedgerWrite {
  const before = fs.existsSync(path) ? fs.readFileSync(path) : null;
  const setAside = before?.length ? keepBeside(path, 'replaced', before) : null;
  writeAtomically(path, text, DURABLE);
  return { setAside };
}

/** A ledger that is not there is an empty one. */
const emptyIfAbsent =
  (path: string) =>
  (cause: unknown): Effect.Effect<string, AssayError> =>
    systemCode(cause) === 'ENOENT' ? Effect.succeed('') : Effect.fail(ioFailure('read', path, cause));

const readInPieces = (path: string): Stream.Stream<string, AssayError> =>
  Stream.catchAll(streamText(path), emptyIfAbsent(path));

const readAtOnce = (path: string): Effect.Effect<string, AssayError> =>
  Effect.catchAll(Effect.try({ try: () => fs.readFileSync(path, 'utf8'), catch: identity }), emptyIfAbsent(path));

/** One `<store>/<stream>/events.jsonl` for each stream. Writers take turns; readers need no lock. */
export const ledgerLayer: Layer.Layer<Ledger, never, Project | Lock> = Layer.effect(
  Ledger,
  Effect.gen(function* () {
    const { store } = yield* Project;
    const lock = yield* Lock;
    const locate = (stream: string): string => join(store, stream, 'events.jsonl');

    const stampOf = (stream: string): StreamStamp[] => {
      const info = fs.statSync(`${store}/${stream}/events.jsonl`, { bigint: true, throwIfNoEntry: false });
      // The change time, unlike the modification time, cannot be set back.
      return info?.size ? [{ stream, stamp: `${info.ino}:${info.size}:${info.ctimeNs}` }] : [];
    };

    const stampsOf = (kind: string): StreamStamp[] => {
      if (!fs.statSync(join(store, kind), { throwIfNoEntry: false })) return [];
      return fs
        .readdirSync(join(store, kind), { withFileTypes: true })
        .filter((entry) => entry.isDirectory())
        .map(({ name }) => `${kind}/${name}`)
        .sort()
        .flatMap(stampOf);
    };

    const write = <A>(stream: string, change: (path: string) => A): Effect.Effect<A, AssayError> =>
      Effect.gen(function* () {
        yield* checkStreamName(stream);
        yield* lock.hold(`ledger ${stream}`, `a write to the ledger of ${stream}`, LOCK_WAIT_MS);
        return yield* onDisk('write', locate(stream), change);
      }).pipe(Effect.scoped);

    return Ledger.of({
      locate,
      list: (kind) =>
        Effect.zipRight(
          checkStreamName(kind),
          onDisk('list', join(store, kind), () => stampsOf(kind)),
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
