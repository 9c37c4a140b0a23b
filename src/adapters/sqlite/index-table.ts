import { mkdirSync } from 'node:fs';
import { dirname } from 'node:path';
import { SqlClient } from '@effect/sql/SqlClient';
import * as SqliteClient from '@effect/sql-sqlite-node/SqliteClient';
import * as Arr from 'effect/Array';
import * as Effect from 'effect/Effect';
import * as Schema from 'effect/Schema';
import { quickDecoder } from '../../core/quick-decoder.ts';
import type { IndexRow } from '../../services/index.ts';

type Query<A> = Effect.Effect<A, unknown>;

const CREATE_TABLE = `CREATE TABLE IF NOT EXISTS streams (
  stream TEXT PRIMARY KEY, stamp TEXT NOT NULL, summary TEXT NOT NULL
) STRICT`;

const decodeRows = quickDecoder(
  Schema.Array(Schema.Struct({ stream: Schema.String, stamp: Schema.String, summary: Schema.String })),
);

/** Keeps a statement well under SQLite's limit on parameters. */
const BATCH_ROWS = 500;

/** Each call has its own connection, so the file may be deleted at any time. */
const connected = <A>(filename: string, query: (sql: SqlClient) => Query<A>): Query<A> =>
  Effect.gen(function* () {
    const sql = yield* SqlClient;
    yield* sql.unsafe(CREATE_TABLE);
    return yield* query(sql);
    // Switching to WAL fails at once, with no waiting, when two processes make the file together.
  }).pipe(Effect.provide(SqliteClient.layer({ filename, disableWAL: true })));

const inBatches = <A>(sql: SqlClient, items: ReadonlyArray<A>, write: (batch: A[]) => Query<unknown>): Query<void> =>
  sql.withTransaction(Effect.forEach(Arr.chunksOf(items, BATCH_ROWS), write, { discard: true }));

export const selectRows = (filename: string): Query<ReadonlyArray<IndexRow>> =>
  connected(filename, (sql) =>
    Effect.flatMap(sql`SELECT stream, stamp, summary FROM streams ORDER BY stream`, decodeRows),
  );

export function upsertRows(filename: string, rows: ReadonlyArray<IndexRow>): Query<void> {
  mkdirSync(dirname(filename), { recursive: true });
  const columns = rows.map(({ stream, stamp, summary }) => ({ stream, stamp, summary }));
  return connected(filename, (sql) =>
    inBatches(sql, columns, (batch) => sql`INSERT OR REPLACE INTO streams ${sql.insert(batch)}`),
  );
}

export const deleteRows = (filename: string, streams: ReadonlyArray<string>): Query<void> =>
  connected(filename, (sql) =>
    inBatches(sql, streams, (batch) => sql`DELETE FROM streams WHERE ${sql.in('stream', batch)}`),
  );
