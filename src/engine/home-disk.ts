import * as Effect from 'effect/Effect';
import type { AssayError } from '../core/errors.ts';
import type { Home } from '../services/home.ts';
import { HomeDisk } from '../services/home.ts';

/** Needs nothing of a project. */
export type AtHome<A> = Effect.Effect<A, AssayError, Home | HomeDisk>;

export const pathsIn = (folder: string): AtHome<string[]> =>
  Effect.flatMap(HomeDisk, (disk) => disk.children(folder)).pipe(
    Effect.map((names) => names.map((name) => `${folder}/${name}`)),
  );

/** Those that were last written before the moment. */
export const writtenBefore = (paths: ReadonlyArray<string>, momentMs: number): AtHome<string[]> =>
  Effect.flatMap(HomeDisk, (disk) =>
    Effect.filter(paths, (path) => Effect.map(disk.modifiedMs(path), (ms) => ms !== null && ms < momentMs)),
  );
