import { type AssayError, failure } from '../../core/errors.ts';

interface Diagnosis {
  readonly reason: string;
  readonly hint: string;
}

const DENIED: Diagnosis = {
  reason: 'permission was denied',
  hint: 'Check the owner and mode of that path and its folders (`ls -ld`), then run the command again.',
};

const BY_CODE: Readonly<Record<string, Diagnosis>> = {
  ENOSPC: { reason: 'the disk is full', hint: 'Free some disk space, then run the command again.' },
  EDQUOT: { reason: 'the disk quota is used up', hint: 'Free some disk space, then run the command again.' },
  EFBIG: { reason: 'the file would pass the size limit', hint: 'Raise `ulimit -f`, then run the command again.' },
  EROFS: {
    reason: 'the file system is read-only',
    hint: 'Mount it writable, or work in a folder that is, then run the command again.',
  },
  EACCES: DENIED,
  EPERM: DENIED,
  SQLITE_NOTADB: { reason: 'it is damaged', hint: 'Delete that file while Assay is not running.' },
  EISDIR: { reason: 'it is a folder', hint: 'Name a file, or move the folder out of the way.' },
  ENOTDIR: { reason: 'a part of the path is not a folder', hint: 'Move the file that stands where a folder should.' },
};

/** The system's code, such as `ENOENT`, looking through the errors that wrap it. */
export function systemCode(cause: unknown): string | null {
  if (typeof cause !== 'object' || cause === null) return null;
  if ('code' in cause && typeof cause.code === 'string') return cause.code;
  return 'cause' in cause ? systemCode(cause.cause) : null;
}

/** Whether an error only says that there is nothing at the path. */
export const isAbsent = (cause: unknown): boolean => ['ENOENT', 'ENOTDIR'].includes(systemCode(cause) ?? '');

/** For a promise's `catch`. */
export const ifAbsent =
  <A>(fallback: A) =>
  (cause: unknown): A => {
    if (isAbsent(cause)) return fallback;
    throw cause;
  };

/** `action` is a verb, as in "Could not *write* /the/path". */
export function ioFailure(action: string, path: string, cause: unknown): AssayError {
  const { reason, hint } = BY_CODE[systemCode(cause) ?? ''] ?? {
    reason: cause instanceof Error ? cause.message : String(cause),
    hint: 'Check that path, then run the command again.',
  };
  return failure('io_failed', `Could not ${action} ${path}: ${reason}.`, hint);
}
