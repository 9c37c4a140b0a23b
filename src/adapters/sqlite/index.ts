import { existsSync, mkdirSync, rmSync } from 'node:fs';
import { join } from 'node:path';
import * as Cause from 'effect/Cause';
import * as Effect from 'effect/Effect';
import * as Layer from 'effect/Layer';
import * as ParseResult from 'effect/ParseResult';
import * as Schema from 'effect/Schema';
import { quickDecoder } from '../../core/ledger/quick-decoder.ts';
import { Index, type IndexRow } from '../../services/index.ts';
import { Project } from '../../services/project.ts';
import { systemCode } from '../filesystem/disk.ts';
import { loadDriver } from './driver.ts';

export const CREATE_TABLE = `CREATE TABLE IF NOT EXISTS streams (
  stream TEXT PRIMARY KEY, stamp TEXT NOT NULL, summary TEXT NOT NULL
) STRICT`;

const decodeRows = quickDecoder(
  Schema.Array(Schema.Struct({ stream: Schema.String, stamp: Schema.String, summary: Schema.String })),
);

/** Through the bare driver: every `status` reads, and setting a client up takes longer than the query. */
export const selectRows = (filename: string): Effect.Effect<ReadonlyArray<IndexRow>, unknown> =>
  Effect.acquireUseRelease(
    Effect.map(loadDriver, (Sqlite) => new Sqlite(filename)),
    (db) =>
      decodeRows(db.exec(CREATE_TABLE).prepare('SELECT stream, stamp, summary FROM streams ORDER BY stream').all()),
    (db) => Effect.sync(() => db.close()),
  );

/** Loaded only to write. */
const table = Effect.promise(() => import('./index-table.ts'));

/** Raise it with any change to the tables: a new file name means a rebuild, and old releases keep their own file. */
const SCHEMA_VERSION = 1;

/** Broken pages, not a database at all, or tables or rows of another shape. */
const isDamage = (error: unknown): boolean =>
  ParseResult.isParseError(error) || /^SQLITE_(CORRUPT|NOTADB|ERROR|CONSTRAINT)/.test(systemCode(error) ?? '');

/** `<store>/index-v<version>.sqlite`. A damaged file is thrown away; any other trouble is a cache miss. */
export const indexLayer: Layer.Layer<Index, never, Project> = Layer.effect(
  Index,
  Effect.gen(function* () {
    const { store } = yield* Project;
    const path = join(store, `index-v${SCHEMA_VERSION}.sqlite`);
    // SQLite's waiting blocks the event loop, so two connections of one process must never wait for each other.
    const turn = yield* Effect.makeSemaphore(1);

    const discard = Effect.sync(() => {
      for (const file of [`${path}-journal`, path]) rmSync(file, { force: true });
    });

    const use = <A>(fallback: A, attempt: Effect.Effect<A, unknown>): Effect.Effect<A> =>
      attempt.pipe(
        Effect.catchAllCause((cause) =>
          isDamage(Cause.squash(cause)) ? Effect.zipRight(discard, attempt) : Effect.failCause(cause),
        ),
        Effect.catchAllCause(() => Effect.succeed(fallback)),
        turn.withPermits(1),
      );

    const ifPresent: typeof use = (fallback, query) =>
      Effect.suspend(() => (existsSync(path) ? use(fallback, query) : Effect.succeed(fallback)));

    return Index.of({
      rows: ifPresent([], selectRows(path)),
      put: (rows) =>
        rows.length === 0
          ? Effect.void
          : use(
              undefined,
              Effect.flatMap(table, ({ upsertRows }) => {
                mkdirSync(store, { recursive: true });
                return upsertRows(path, rows);
              }),
            ),
      forget: (streams) =>
        streams.length === 0
          ? Effect.void
          : ifPresent(
              undefined,
              Effect.flatMap(table, ({ deleteRows }) => deleteRows(path, streams)),
            ),
    });
  }),
);
