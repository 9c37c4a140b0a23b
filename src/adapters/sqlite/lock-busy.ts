import { type AssayError, failure } from '../../core/errors.ts';
import type { LockHolder } from '../../services/lock.ts';

/** `holder` is `null` when it cannot be told. */
export const lockBusy = (holder: LockHolder | null): AssayError =>
  failure(
    'checkout_busy',
    `Assay is busy with ${holder ? `${holder.purpose} (process ${holder.pid})` : 'another command'}.`,
    'Wait for it to end, or end a run with `assay work stop ID`, and try again.',
  );
