import * as Effect from 'effect/Effect';
import { type AssayError, failure } from '../core/errors.ts';
import { HomeDisk, type HomeDiskService } from '../services/home.ts';

/** Needs nothing of a project. */
export type AtHome<A> = Effect.Effect<A, AssayError>;

export const requireDisk: AtHome<HomeDiskService> = Effect.gen(function* () {
  const hint = 'Provide the `HomeDisk` service, or use the live layer.';
  return (yield* HomeDisk) ?? (yield* failure('not_found', 'This engine has no ASSAY_HOME.', hint));
});

export const pathsIn = (folder: string): AtHome<string[]> =>
  Effect.flatMap(requireDisk, (disk) => disk.children(folder)).pipe(
    Effect.map((names) => names.map((name) => `${folder}/${name}`)),
  );

/** Those that were last written before the moment. */
export const writtenBefore = (paths: ReadonlyArray<string>, momentMs: number): AtHome<string[]> =>
  Effect.flatMap(requireDisk, (disk) =>
    Effect.filter(paths, (path) => Effect.map(disk.modifiedMs(path), (ms) => ms !== null && ms < momentMs)),
  );
