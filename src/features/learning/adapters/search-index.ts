import { hash } from 'node:crypto';
import { closeSync, openSync, rmSync, statSync } from 'node:fs';
import type Sqlite from 'better-sqlite3';
import * as Effect from 'effect/Effect';
import { ioFailure, systemCode } from '../../../adapters/filesystem/disk.ts';
import { type Driver, loadDriver } from '../../../adapters/sqlite/driver.ts';
import type { AssayError } from '../../../core/errors.ts';
import { INDEX_NAMES, type IndexName, type IndexSearch, type SearchEntry } from '../model/entry.ts';
import { searchWith, tablesOf } from '../model/search.ts';
import { breadthOf, type Word, wordsOf } from '../model/words.ts';
import { type IndexChanges, NO_DIFFERENCE, type RecallService } from '../operations/services.ts';

type Values = ReadonlyArray<string | number | null>;

/** All that the index holds of one entry. */
interface IndexRow {
  readonly row: Values;
  readonly words: Values;
}

const COLUMNS = 'seal, id, project, expiresMs, standing, atMs, breadth, entry';

const spaced = (words: ReadonlyArray<Word>): string => words.map(({ text }) => text).join(' ');

const isSame = (a: Values, b: Values): boolean => a.every((value, at) => value === b[at]);

/** A checksum of the rest. Checking it is much quicker than splitting a text into words again. */
const sealOf = (fields: Values, words: Values): string => hash('sha1', [...fields, ...words].join('\0'), 'base64');

function indexRowOf(entry: SearchEntry): IndexRow {
  const { id, project, expiresMs, standing, atMs } = entry;
  const [title, text] = [wordsOf(entry.title), wordsOf(entry.text)];
  const fields = [id, project, expiresMs, standing, atMs, breadthOf([...title, ...text]), JSON.stringify(entry)];
  const words = [spaced(title), spaced(text)];
  return { row: [sealOf(fields, words), ...fields], words };
}

const isIntact = (entry: SearchEntry, [seal, ...fields]: Values, words: Values): boolean =>
  fields.at(-1) === JSON.stringify(entry) && seal === sealOf(fields, words);

/** A row's JSON without what feedback moves. While this stays the same, nothing needs erasing. */
const contentOf = (row: Values): string => String(row.at(-1)).replace(/"(?:standing|atMs|expiresMs)":[^,}]*/g, '');

const stampIn = (db: Sqlite.Database, index: IndexName): string | null =>
  db.prepare<[IndexName], string>('SELECT stamp FROM stamps WHERE shelf = ?').pluck().get(index) ?? null;

function createTables(db: Sqlite.Database): void {
  if (db.prepare('SELECT 1 FROM sqlite_schema').get()) return;
  db.exec(`CREATE TABLE stamps (shelf TEXT PRIMARY KEY, stamp TEXT); ${INDEX_NAMES.map(tablesOf).join('')}`);
}

/** Whether the inverted index agrees with the words that it was given. */
function isSound(db: Sqlite.Database, words: string): boolean {
  try {
    db.exec(`INSERT INTO ${words} (${words}) VALUES ('integrity-check')`);
    return true;
  } catch (cause) {
    if (systemCode(cause) === 'SQLITE_CORRUPT_VTAB') return false;
    throw cause;
  }
}

/** Whatever was altered in the file is a difference like any other. */
function applyDifference(
  db: Sqlite.Database,
  index: IndexName,
  entries: ReadonlyArray<SearchEntry>,
): IndexChanges & { readonly hasLost: boolean } {
  const words = `${index}_words`;
  const rebuild = `INSERT INTO ${words} (${words}) VALUES ('rebuild')`;
  const numbered = (columns: string, table: string): Map<number, Values> => {
    const rows = db.prepare<[], [number, ...Values]>(`SELECT rowid, ${columns} FROM ${table}`).raw().all();
    return new Map(rows.map(([n, ...values]) => [n, values]));
  };
  const wasSound = isSound(db, words);
  if (!wasSound) db.exec(rebuild);

  const putRow = db.prepare(`REPLACE INTO ${index} (n, ${COLUMNS}) VALUES (?, ?, ?, ?, ?, ?, ?, ?, ?)`);
  const putWords = db.prepare(`REPLACE INTO ${words} (rowid, title, text) VALUES (?, ?, ?)`);
  const dropRow = db.prepare(`DELETE FROM ${index} WHERE n = ?`);
  const dropWords = db.prepare(`DELETE FROM ${words} WHERE rowid = ?`);
  const missing = new Map<unknown, SearchEntry>(entries.map((entry) => [entry.id, entry]));
  const unclaimed = numbered('title, text', words);
  let [changed, removed, hasLost] = [0, 0, !wasSound];

  for (const [n, row] of numbered(COLUMNS, index)) {
    const [entry, held] = [missing.get(row[1]), unclaimed.get(n) ?? []];
    missing.delete(row[1]);
    unclaimed.delete(n);
    if (!entry) {
      dropRow.run(n);
      dropWords.run(n);
      removed++;
    } else if (!wasSound || !isIntact(entry, row, held)) {
      const wanted = indexRowOf(entry);
      const hasNewWords = !isSame(wanted.words, held);
      putRow.run(n, ...wanted.row);
      if (hasNewWords) putWords.run(n, ...wanted.words);
      hasLost ||= hasNewWords || contentOf(wanted.row) !== contentOf(row);
      changed++;
    }
  }
  for (const n of unclaimed.keys()) removed += dropWords.run(n).changes;
  // All rows go first: FTS5 writes a segment whenever another table's statement comes between two of its own.
  const fresh = [...missing.values()]
    .map(indexRowOf)
    .map((it) => [putRow.run(null, ...it.row).lastInsertRowid, ...it.words]);
  for (const values of fresh) putWords.run(...values);

  hasLost ||= removed > 0;
  // FTS5's own secure delete can leave the start of a word as the key of a page.
  if (hasLost) db.exec(rebuild);
  return { added: missing.size, changed, removed, hasLost };
}

/** The stamp comes last. An index without one may have been left half erased, and is vacuumed again. */
export function fillIndex(
  db: Sqlite.Database,
  index: IndexName,
  stamp: string,
  entries: ReadonlyArray<SearchEntry>,
): IndexChanges {
  const putStamp = (): unknown => db.prepare('REPLACE INTO stamps VALUES (?, ?)').run(index, stamp);
  db.exec('PRAGMA journal_mode = DELETE; PRAGMA secure_delete = ON; PRAGMA temp_store = MEMORY');
  const { needsVacuum, changes } = db
    .transaction(() => {
      createTables(db);
      const { hasLost, ...changes } = applyDifference(db, index, entries);
      const needsVacuum = hasLost || stampIn(db, index) === null;
      if (needsVacuum) db.prepare('DELETE FROM stamps WHERE shelf = ?').run(index);
      else if (stampIn(db, index) !== stamp) putStamp();
      return { needsVacuum, changes };
    })
    .immediate();
  if (needsVacuum) {
    // Secure delete misses the copies of a row that stay in a page's free space when rows move between pages.
    db.exec('VACUUM');
    putStamp();
  }
  return changes;
}

const BUSY_WAIT_MS = 30_000;

/** `SQLITE_ERROR` is a table or a column that has gone, and `SyntaxError` a row that is no longer JSON. */
const isDamage = (cause: unknown): boolean =>
  cause instanceof SyntaxError || /^SQLITE_(CORRUPT|NOTADB|ERROR|CONSTRAINT)/.test(systemCode(cause) ?? '');

/** Each query sees the index at one moment. */
export const searchIn = (db: Sqlite.Database): IndexSearch =>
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
    stampOf: (index) => read(null, (db) => stampIn(db, index)),
    search: (query) => read([], (db) => searchIn(db)(query)),
    fill: (index, stamp, entries) =>
      attempt('write', (Database) => {
        const write = (afterDamage: (cause: unknown) => IndexChanges): IndexChanges => {
          if (!isFilled()) {
            if (!entries.length) return NO_DIFFERENCE;
            // SQLite would let others read it. The journal takes the mode of the file.
            closeSync(openSync(path, 'a', 0o600));
          }
          return connected(Database, (db) => fillIndex(db, index, stamp, entries), afterDamage);
        };
        return write(() =>
          write((cause) => {
            throw cause;
          }),
        );
      }),
  };
}

/** The same index with no file. SQLite is loaded only once there is something to put in it. */
export function recallInMemory(): RecallService {
  let db: Sqlite.Database | undefined;
  return {
    stampOf: (index) => Effect.sync(() => (db ? stampIn(db, index) : null)),
    search: (query) => Effect.sync(() => (db ? searchIn(db)(query) : [])),
    fill: (index, stamp, entries) =>
      Effect.map(loadDriver, (Database) => {
        db ??= new Database(':memory:');
        return fillIndex(db, index, stamp, entries);
      }),
  };
}
