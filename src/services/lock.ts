import * as Effect from 'effect/Effect';
import type * as Scope from 'effect/Scope';
import { type AssayError, failure } from '../core/errors.ts';

/** `holder` is `null` when it cannot be told. */
export const lockBusy = (holder: LockHolder | null): AssayError =>
  failure(
    'checkout_busy',
    `Assay is busy with ${holder ? `${holder.purpose} (process ${holder.pid})` : 'another command'}.`,
    'Wait for it to end, or end a run with `assay work stop ID`, and try again.',
  );

export interface LockHolder {
  /** What the holder is doing, for a person: `the run of fix-parser`. */
  readonly purpose: string;
  readonly pid: number;
}

/** Named locks across processes. One is free as soon as its holder dies, however it dies. A name is any text. */
export interface LockService {
  /**
   * Holds the lock until the scope closes. If it is still taken after `waitMs` (default 0), fails with
   * `checkout_busy` and names the holder. Not re-entrant, even within one process.
   */
  readonly hold: (name: string, purpose: string, waitMs?: number) => Effect.Effect<void, AssayError, Scope.Scope>;
  /** `null` if the lock is free. Looking never makes another's `hold` fail. */
  readonly holder: (name: string) => Effect.Effect<LockHolder | null, AssayError>;
  /** Asks the present holder, in whatever process, to finish. False if there is none. A later holder is not asked. */
  readonly askToRelease: (name: string) => Effect.Effect<boolean, AssayError>;
  /** For the holder: succeeds once it has been asked. */
  readonly releaseAsked: (name: string) => Effect.Effect<void>;
}

export class Lock extends Effect.Tag('assay/Lock')<Lock, LockService>() {}
