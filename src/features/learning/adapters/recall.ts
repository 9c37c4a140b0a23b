import { closeSync, openSync, rmSync, statSync } from 'node:fs';
import type Sqlite from 'better-sqlite3';
import * as Effect from 'effect/Effect';
import { ioFailure, systemCode } from '../../../adapters/filesystem/disk.ts';
import { type Driver, loadDriver } from '../../../adapters/sqlite/driver.ts';
import type { AssayError } from '../../../core/errors.ts';
import { searchWith } from '../model/knowledge/search.ts';
import type { Search } from '../model/knowledge/shelf.ts';
import type { RecallService, Reshelved } from '../operations/knowledge/service.ts';
import { shelveIn, stampIn } from './recall-index.ts';

const BUSY_WAIT_MS = 30_000;

const NO_DIFFERENCE: Reshelved = { added: 0, changed: 0, removed: 0 };

/** `SQLITE_ERROR` is a table or a column that has gone, and `SyntaxError` a row that is no longer JSON. */
const isDamage = (cause: unknown): boolean =>
  cause instanceof SyntaxError || /^SQLITE_(CORRUPT|NOTADB|ERROR|CONSTRAINT)/.test(systemCode(cause) ?? '');

/** Each query sees the index at one moment. */
export const searchIn = (db: Sqlite.Database): Search =>
  db.transaction(searchWith((statement, ...values) => db.prepare(statement).all(...values)));

export function recallAt(path: string): RecallService {
  /** An empty file is one that a writer has just made. */
  const isFilled = (): boolean => Boolean(statSync(path, { throwIfNoEntry: false })?.size);

  function discard(): void {
    for (const suffix of ['', '-journal', '-wal', '-shm']) rmSync(path + suffix, { force: true });
  }

  /** A damaged file is thrown away, with the stamps that would keep anyone from filling it again. */
  function connected<A>(Database: Driver, use: (db: Sqlite.Database) => A, afterDamage: (cause: unknown) => A): A {
    const db = new Database(path, { fileMustExist: true, timeout: BUSY_WAIT_MS });
    try {
      return use(db);
    } catch (cause) {
      if (!isDamage(cause)) throw cause;
      db.close();
      discard();
      return afterDamage(cause);
    } finally {
      db.close();
    }
  }

  const attempt = <A>(action: string, run: (Database: Driver) => A): Effect.Effect<A, AssayError> =>
    Effect.tryMap(loadDriver, { try: run, catch: (cause) => ioFailure(action, path, cause) });

  const read = <A>(absent: A, use: (db: Sqlite.Database) => A): Effect.Effect<A, AssayError> =>
    attempt('read', (Database) => (isFilled() ? connected(Database, use, () => absent) : absent));

  return {
    stampOf: (shelf) => read(null, (db) => stampIn(db, shelf)),
    search: (query) => read([], (db) => searchIn(db)(query)),
    shelve: (shelf, stamp, entries) =>
      attempt('write', (Database) => {
        const fill = (afterDamage: (cause: unknown) => Reshelved): Reshelved => {
          if (!isFilled()) {
            if (!entries.length) return NO_DIFFERENCE;
            // SQLite would let others read it. The journal takes the mode of the file.
            closeSync(openSync(path, 'a', 0o600));
          }
          return connected(Database, (db) => shelveIn(db, shelf, stamp, entries), afterDamage);
        };
        return fill(() =>
          fill((cause) => {
            throw cause;
          }),
        );
      }),
  };
}
