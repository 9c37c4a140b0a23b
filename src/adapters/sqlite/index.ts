import { existsSync, rmSync } from 'node:fs';
import { join } from 'node:path';
import * as Cause from 'effect/Cause';
import * as Effect from 'effect/Effect';
import * as Layer from 'effect/Layer';
import * as ParseResult from 'effect/ParseResult';
import { Index } from '../../services/index.ts';
import { Project } from '../../services/project.ts';
import { systemCode } from '../filesystem/disk.ts';

/** Loaded on first use, since most commands need no index. */
const loadTable = Effect.promise(() => import('./index-table.ts'));

type Table = Effect.Effect.Success<typeof loadTable>;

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

    const use = <A>(fallback: A, query: (table: Table) => Effect.Effect<A, unknown>): Effect.Effect<A> => {
      const attempt = Effect.flatMap(loadTable, query);
      return attempt.pipe(
        Effect.catchAllCause((cause) =>
          isDamage(Cause.squash(cause)) ? Effect.zipRight(discard, attempt) : Effect.failCause(cause),
        ),
        Effect.catchAllCause(() => Effect.succeed(fallback)),
        turn.withPermits(1),
      );
    };

    const ifPresent: typeof use = (fallback, query) =>
      Effect.suspend(() => (existsSync(path) ? use(fallback, query) : Effect.succeed(fallback)));

    return Index.of({
      rows: ifPresent([], ({ selectRows }) => selectRows(path)),
      put: (rows) => (rows.length ? use(undefined, ({ upsertRows }) => upsertRows(path, rows)) : Effect.void),
      forget: (streams) =>
        streams.length ? ifPresent(undefined, ({ deleteRows }) => deleteRows(path, streams)) : Effect.void,
    });
  }),
);
