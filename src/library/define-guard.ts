import { posix } from 'node:path';
import * as Effect from 'effect/Effect';
import * as Runtime from 'effect/Runtime';
import * as Schema from 'effect/Schema';
import { type AssayError, failure } from '../core/errors.ts';
import { Concern } from '../core/guards/verdict.ts';
import { describeParseError } from '../core/ledger/format.ts';
import type { Guard, GuardContext } from '../engine/guards/guard.ts';
import { Git } from '../services/git.ts';
import { callAsync } from './call-async.ts';
import { settle } from './settle.ts';

export interface AsyncGuardContext extends Omit<GuardContext, 'validate' | 'privacy'> {
  readonly signal: AbortSignal;
  /** A file's text, by its path from the project root, as committed. `null` if it is not there. */
  readonly read: (path: string, side?: 'candidate' | 'base') => Promise<string | null>;
}

const decodeConcerns = Schema.decodeUnknown(Schema.Array(Concern));

/** A guard from an async function that lists its concerns. If it throws, the run stops and nothing is recorded. */
export function defineGuard(
  name: string,
  check: (context: AsyncGuardContext) => Promise<ReadonlyArray<Concern>>,
): Guard {
  const broken = (how: string, hint: string): AssayError => failure('invalid_input', `The guard ${name} ${how}`, hint);
  return {
    name,
    check: ({ validate: _, privacy: _privacy, ...context }) =>
      Effect.gen(function* () {
        const [git, runtime] = [yield* Git, yield* Effect.runtime()];
        const read: AsyncGuardContext['read'] = async (path, side = 'candidate') => {
          const reading = git.read(context[side].tree, [posix.join(context.work.spec.directory, path)]);
          return settle(await Runtime.runPromiseExit(runtime, reading))[0] ?? null;
        };
        const listed = yield* Effect.mapError(
          callAsync((signal) => check({ ...context, signal, read })),
          (thrown) => broken(`threw ${thrown}`, 'Mend the guard, then run the work again.'),
        );
        const concerns = yield* Effect.mapError(decodeConcerns(listed), (error) =>
          broken(`gave no list of concerns (${describeParseError(error)}).`, 'Make each one with `concern`.'),
        );
        return { concerns };
      }),
  };
}
