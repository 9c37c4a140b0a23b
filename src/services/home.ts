import * as Context from 'effect/Context';
import type * as Effect from 'effect/Effect';
import type { AssayError } from '../core/errors.ts';
import type { LockService } from './lock.ts';

export interface HomeService {
  /** `ASSAY_HOME`, absolute. It may not exist yet. */
  readonly folder: string;
  /** This repository's key in per-user data. `null` outside a repository. */
  readonly project: string | null;
  /** For the settings that a variable overrides, and for where the agents keep theirs. */
  readonly env: Readonly<Record<string, string | undefined>>;
}

/** What belongs to the user and not to a project. */
export class Home extends Context.Tag('assay/Home')<Home, HomeService>() {}

/**
 * The files under `ASSAY_HOME`, by paths relative to it. Unlike `Files`, it keeps what it makes from other users, and
 * is safe beside hooks, which write without a lock.
 */
export interface HomeDiskService {
  /** The names in a folder, sorted. Empty if there is no folder. */
  readonly children: (folder: string) => Effect.Effect<ReadonlyArray<string>, AssayError>;
  /** `null` if there is no such file. */
  readonly read: (path: string) => Effect.Effect<string | null, AssayError>;
  readonly modifiedMs: (path: string) => Effect.Effect<number | null, AssayError>;
  /** Replaces the file in one step, once the text is on the disk. A crash can leave a `.tmp` file beside it. */
  readonly write: (path: string, text: string) => Effect.Effect<void, AssayError>;
  /** Removes a file, or a folder if it is empty. */
  readonly remove: (path: string) => Effect.Effect<void, AssayError>;
  /** Takes a lock that all of the user's projects share. */
  readonly hold: LockService['hold'];
}

export class HomeDisk extends Context.Tag('assay/HomeDisk')<HomeDisk, HomeDiskService>() {}
