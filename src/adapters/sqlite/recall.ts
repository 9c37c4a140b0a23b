import { existsSync } from 'node:fs';
import type Sqlite from 'better-sqlite3';
import * as Effect from 'effect/Effect';
import type { AssayError } from '../../core/errors.ts';
import { searchWith } from '../../core/knowledge/search.ts';
import { SHELVES } from '../../core/knowledge/shelf.ts';
import type { RecallService } from '../../services/knowledge.ts';
import { ioFailure } from '../filesystem/io-failure.ts';
import { loadDriver } from './driver.ts';

export function recallAt(path: string): RecallService {
  const open = <A>(use: (db: Sqlite.Database) => A): Effect.Effect<A, AssayError> =>
    Effect.tryMap(loadDriver, {
      try: (Database) => {
        const db = new Database(path);
        try {
          db.exec('CREATE TABLE IF NOT EXISTS stamps (shelf TEXT PRIMARY KEY, stamp TEXT)');
          for (const shelf of SHELVES) {
            db.exec(`CREATE VIRTUAL TABLE IF NOT EXISTS ${shelf} USING fts5(words, entry UNINDEXED, tokenize=porter)`);
          }
          return use(db);
        } finally {
          db.close();
        }
      },
      catch: (cause) => ioFailure('use', path, cause),
    });
  const ifPresent = <A>(absent: A, use: (db: Sqlite.Database) => A): Effect.Effect<A, AssayError> =>
    Effect.suspend(() => (existsSync(path) ? open(use) : Effect.succeed(absent)));
  return {
    stampOf: (shelf) =>
      ifPresent(
        null,
        (db) => (db.prepare('SELECT stamp FROM stamps WHERE shelf = ?').pluck().get(shelf) as string) ?? null,
      ),
    shelve: (shelf, stamp, entries) =>
      open((db) => {
        db.transaction(() => {
          db.exec(`DELETE FROM ${shelf}`);
          const insert = db.prepare(`INSERT INTO ${shelf} VALUES (?, ?)`);
          for (const entry of entries) insert.run(`${entry.title} ${entry.text}`, JSON.stringify(entry));
          db.exec(`INSERT INTO ${shelf}(${shelf}) VALUES ('rebuild')`);
          db.prepare('REPLACE INTO stamps VALUES (?, ?)').run(shelf, stamp);
        })();
        db.exec('VACUUM');
        return { added: entries.length, changed: 0, removed: 0 };
      }),
    search: (query) =>
      ifPresent([], (db) => searchWith((statement, ...values) => db.prepare(statement).all(...values))(query)),
  };
}
