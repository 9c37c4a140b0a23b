import * as Clock from 'effect/Clock';
import * as Effect from 'effect/Effect';
import * as Layer from 'effect/Layer';
import { joinPath } from '../../core/tree.ts';
import { Files } from '../../services/files.ts';
import { Home, HomeDisk, type HomeDiskService, type HomeService } from '../../services/home.ts';
import { Host } from '../../services/host.ts';
import { Lock } from '../../services/lock.ts';

const homeDisk = (folder: string): Effect.Effect<HomeDiskService, never, Files | Lock> =>
  Effect.zipWith(Files, Lock, (files, lock): HomeDiskService => {
    const writtenMs = new Map<string, number>();
    const at = (path: string): string => joinPath(folder, path);
    return {
      children: (path) => files.children(at(path)),
      read: (path) =>
        Effect.map(files.read(at(path), Number.POSITIVE_INFINITY), (bytes) => bytes && new TextDecoder().decode(bytes)),
      modifiedMs: (path) =>
        Effect.map(files.inspect([at(path)]), ([found]) => (found ? (writtenMs.get(path) ?? 0) : null)),
      write: (path, text) =>
        Effect.flatMap(Clock.currentTimeMillis, (nowMs) => {
          writtenMs.set(path, nowMs);
          return files.write(at(path), text);
        }),
      remove: (path) =>
        Effect.flatMap(files.children(at(path)), ({ length }) => (length ? Effect.void : files.remove([at(path)]))),
      hold: (name, purpose, waitMs) => lock.hold(at(name), purpose, waitMs),
    };
  });

/** A user's home among the given files, on a machine that has all that Assay needs. */
export const inMemoryHome = (home: HomeService): Layer.Layer<Home | HomeDisk | Host, never, Files | Lock> =>
  Layer.mergeAll(
    Layer.succeed(Home, home),
    Layer.effect(HomeDisk, homeDisk(home.folder)),
    Layer.succeed(Host, {
      node: '22.0.0',
      platform: 'linux',
      arch: 'x64',
      home: home.folder,
      homeIsShared: Effect.succeed(false),
      git: Effect.succeed('in memory'),
      sqlite: Effect.succeed('in memory'),
    }),
  );
