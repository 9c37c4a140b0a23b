import * as Effect from 'effect/Effect';
import type * as Layer from 'effect/Layer';
import * as Record from 'effect/Record';
import * as Stream from 'effect/Stream';
import type { AssayError } from '../core/errors.ts';
import type { Program, Services } from '../engine/program.ts';
import { type Call, startCall, whenAborted } from './call.ts';
import { type AssayOptions, liveLayer } from './live.ts';
import type * as operations from './operations.ts';
import { TRACED } from './traced.ts';

export type Promised<Result> =
  Result extends Program<infer A>
    ? Call<A>
    : Result extends Stream.Stream<infer A, AssayError, Services>
      ? AsyncIterable<A>
      : never;

export type AssayMethods<Table> = {
  readonly [Name in keyof Table]: Table[Name] extends (...args: infer Args) => infer Result
    ? (...args: Args) => Promised<Result>
    : () => Promised<Table[Name]>;
};

/** Each operation as a method. It holds nothing open between calls, so there is nothing to close. */
export interface Assay extends AssayMethods<typeof operations> {
  /** The same engine, with calls that wind down and reject as `interrupted` once the signal is aborted. */
  readonly withSignal: (signal: AbortSignal) => Assay;
}

function assayOver(layer: Layer.Layer<Services, AssayError>, signal?: AbortSignal): Assay {
  const methods = Record.map(TRACED, (operation) => (...args: never) => {
    const runnable = typeof operation === 'function' ? operation(...args) : operation;
    if (Effect.isEffect(runnable)) return startCall(Effect.provide(runnable as Program<unknown>, layer), signal);
    return Stream.toAsyncIterable(Stream.interruptWhen(Stream.provideLayer(runnable, layer), whenAborted(signal)));
  });
  return { ...(methods as AssayMethods<typeof operations>), withSignal: (other) => assayOver(layer, other) };
}

/** Assay for code that does not use Effect. Nothing is read or written before the first call. */
export const createAssay = (options: AssayOptions): Assay => assayOver(liveLayer(options));
