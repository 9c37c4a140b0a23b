import { createRequire } from 'node:module';
import { resolve } from 'node:path';
import type Sqlite from 'better-sqlite3';
import * as Effect from 'effect/Effect';
import * as Either from 'effect/Either';
import { type AssayError, failure } from '../../core/errors.ts';
import { shellWord } from '../../core/shell/quote.ts';

export type Driver = typeof Sqlite;

/** Node names the versions only at the first try in a process. */
const OTHER_NODE = /NODE_MODULE_VERSION|did not self-register/;

/** Names the folder that holds the package, so the command works from anywhere, for a global install too. */
const rebuildHint = (): string =>
  Either.match(
    Either.try(() => createRequire(import.meta.url).resolve('better-sqlite3/package.json')),
    {
      onLeft: () => 'Install Assay again.',
      onRight: (manifest) =>
        `Run \`npm rebuild better-sqlite3 --ignore-scripts=false --prefix ${shellWord(resolve(manifest, '../../..'))}\`.`,
    },
  );

export function addonFailure(cause: unknown): AssayError {
  const detail = cause instanceof Error ? cause.message : String(cause);
  const trouble = OTHER_NODE.test(detail)
    ? `was built for another version of Node than this one (${process.version}).`
    : detail.includes('Could not locate the bindings file')
      ? 'is missing, as it is after an install that ran no scripts.'
      : `could not be loaded: ${detail.split('\n')[0]}`;
  return failure('io_failed', `The SQLite addon ${trouble}`, rebuildHint());
}

/** Only a success is kept. `Effect.cached` would keep an interruption too, and give it to every later caller. */
let loaded: Driver | undefined;

async function load(): Promise<Driver> {
  const { default: Database } = await import('better-sqlite3');
  // The addon itself loads with the first connection.
  new Database(':memory:').close();
  loaded = Database;
  return Database;
}

/** Loaded on first use, so that a command which needs no SQLite does not wait for it. */
export const loadDriver: Effect.Effect<Driver, AssayError> = Effect.suspend(() =>
  loaded ? Effect.succeed(loaded) : Effect.tryPromise({ try: load, catch: addonFailure }),
);
