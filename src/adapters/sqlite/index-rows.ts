import * as Effect from 'effect/Effect';
import * as Schema from 'effect/Schema';
import { quickDecoder } from '../../core/ledger/quick-decoder.ts';
import type { IndexRow } from '../../services/index.ts';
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
