import type Sqlite from 'better-sqlite3';
import * as Effect from 'effect/Effect';
import { type AssayError, failure } from '../../core/errors.ts';

export type Driver = typeof Sqlite;

function addonFailure(cause: unknown): AssayError {
  const detail = cause instanceof Error ? cause.message : String(cause);
  return failure(
    'io_failed',
    detail.includes('NODE_MODULE_VERSION')
      ? `The SQLite addon was built for another version of Node than this one (${process.version}).`
      : `The SQLite addon could not be loaded: ${detail.split('\n')[0]?.replace(/ Tried:$/, '')}`,
    'Run `npm rebuild better-sqlite3` in the folder where Assay is installed, or install Assay again with scripts allowed.',
  );
}

/** Loaded on first use, so that a command which needs no SQLite does not wait for it. */
export const loadDriver: Effect.Effect<Driver, AssayError> = Effect.tryPromise({
  try: async () => {
    const { default: Database } = await import('better-sqlite3');
    // The addon itself loads with the first connection.
    new Database(':memory:').close();
    return Database;
  },
  catch: addonFailure,
});
