import * as Effect from 'effect/Effect';
import * as Record from 'effect/Record';
import * as Stream from 'effect/Stream';
import type { AssayError } from '../core/errors.ts';
import type { Program, Services } from '../engine/program.ts';
import * as operations from './operations.ts';

type Runnable = Program<unknown> | Stream.Stream<unknown, AssayError, Services>;

type Operation = Runnable | ((...args: never) => Runnable);

/** The trace would only ever point here. */
const OPTIONS = { captureStackTrace: false };

/** Every effect is a stream too, so that is asked first. */
const inSpan = (name: string, runnable: Runnable): Runnable =>
  Effect.isEffect(runnable)
    ? Effect.withSpan(runnable as Program<unknown>, name, OPTIONS)
    : Stream.withSpan(runnable, name, OPTIONS);

/**
 * Each operation, in a span of its name. These are what `createAssay` calls, and what the build exports under the
 * operations' names: wrapping each one in the source would drop its comment from the package's types.
 */
export const TRACED: Readonly<Record<string, Operation>> = Record.map<string, Operation, Operation>(
  { ...operations },
  (operation, name) =>
    typeof operation === 'function' ? (...args: never) => inSpan(name, operation(...args)) : inSpan(name, operation),
);
