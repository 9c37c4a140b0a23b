import { resolve } from 'node:path';
import * as Effect from 'effect/Effect';
import type { AssayError } from '../../core/errors.ts';
import type { OnDisk } from '../../engine/ledger/by-path.ts';
import type { Program, Services } from '../../engine/program.ts';
import { Files } from '../../services/files.ts';
import { Terminal } from '../frame/terminal.ts';
import { located } from '../parameters.ts';

/** No ledger's name has a slash or starts with a dot. */
const isPath = (typed: string): boolean => /\/|^\./.test(typed);

/** For a command's `outside`: where there is no project, a word can only be a path. `null` if it is not one. */
export const byPath = <A, R>(
  typed: string | undefined,
  use: (path: string) => Effect.Effect<A, AssayError, R>,
): Effect.Effect<A | null, AssayError, R | Terminal | Files> =>
  Effect.gen(function* () {
    if (!typed) return null;
    const path = resolve((yield* Terminal).cwd, typed);
    const [found] = yield* (yield* Files).inspect([path]);
    return found || isPath(typed) || typed.endsWith('.jsonl') ? yield* use(path) : null;
  });

/** A bare word names one of the project's ledgers if it can, and otherwise a file or folder. */
export const byNameOrPath = <A>(
  typed: string,
  named: (id: string) => Program<A>,
  at: (path: string) => OnDisk<A>,
): Effect.Effect<A, AssayError, Services | Terminal> =>
  isPath(typed)
    ? Effect.flatMap(located(typed), ({ path }) => at(path))
    : Effect.catchTag(named(typed.normalize('NFC')), 'BadInput', (error) =>
        Effect.flatMap(byPath(typed, at), (found) => (found === null ? Effect.fail(error) : Effect.succeed(found))),
      );
