import * as Effect from 'effect/Effect';
import { type AssayError, failure } from '../core/errors.ts';

export interface FileInfo {
  readonly kind: 'file' | 'folder' | 'link' | 'other';
  readonly sizeBytes: number;
  readonly executable: boolean;
  /** Its permission bits, on a disk that has them. */
  readonly mode?: number;
  /** Its mode lets nobody write it. */
  readonly readOnly?: boolean;
  /** Differs after any write, even one that keeps the size and sets the modification time back. */
  readonly stamp: string;
}

export interface WriteOptions {
  readonly executable?: boolean;
  /** For a user's own file: follows a link, keeps the mode, and fails on a folder, a device or a read-only file. */
  readonly preserve?: boolean;
  /** The very permission bits to give it, whatever the umask. */
  readonly mode?: number | undefined;
  /** A new file, and each folder that is made for it, is closed to other users. */
  readonly private?: boolean;
}

/** Files outside git's and the ledger's care. Paths are absolute. Failures are `io_failed`, with the cause. */
export interface FilesService {
  /** `null` if there is no such file. Follows links and reads pipes. Fails with `limit_exceeded` past `limitBytes`. */
  readonly read: (path: string, limitBytes: number) => Effect.Effect<Uint8Array | null, AssayError>;
  /** Replaces whatever is at the path in one step, making parent folders. Only `preserve` writes through a link. */
  readonly write: (
    path: string,
    content: string | Uint8Array,
    options?: WriteOptions,
  ) => Effect.Effect<void, AssayError>;
  /** Where a link leads in the end, even if nothing is there; any other path as it is. A disk without links has none. */
  readonly follow: (path: string) => Effect.Effect<string, AssayError>;
  /** A quick proof that `part` is absent, or byte for byte the start of `whole`. Neither is held in memory. */
  readonly isStartOf: (part: string, whole: string) => Effect.Effect<boolean>;
  /** Moves a file, link or folder to a path that is free, making parent folders that are closed to other users. */
  readonly move: (from: string, to: string) => Effect.Effect<void, AssayError>;
  /** Removes files, links and whole folders. A missing one is no error. */
  readonly remove: (paths: ReadonlyArray<string>) => Effect.Effect<void, AssayError>;
  /** One answer for each path, `null` where there is nothing. Links are not followed. Quick for 100,000 paths. */
  readonly inspect: (paths: ReadonlyArray<string>) => Effect.Effect<ReadonlyArray<FileInfo | null>, AssayError>;
  /** Files and links at any depth, relative to the folder and sorted. Skips `.git`. Empty if there is no folder. */
  readonly list: (folder: string) => Effect.Effect<ReadonlyArray<string>, AssayError>;
  /** The names of the files, links and folders directly in a folder, sorted. Empty if there is no folder. */
  readonly children: (folder: string) => Effect.Effect<ReadonlyArray<string>, AssayError>;
}

export class Files extends Effect.Tag('assay/Files')<Files, FilesService>() {}

export const tooLarge = (path: string, limitBytes: number): AssayError =>
  failure('limit_exceeded', `${path} is larger than ${limitBytes} bytes.`, 'Use a smaller file.');
