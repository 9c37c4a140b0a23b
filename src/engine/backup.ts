import * as Clock from 'effect/Clock';
import * as Effect from 'effect/Effect';
import { timeStamp } from '../core/text.ts';
import { joinPath } from '../core/tree.ts';
import { Files } from '../services/files.ts';
import { Project } from '../services/project.ts';
import type { Program } from './program.ts';

const LARGEST_BYTES = 256 * 1024 * 1024;

/** A path under `<store>/<shelf>` that is named for the present second, and not yet taken. */
export const datedFolder = (shelf: string): Program<string> =>
  Effect.gen(function* () {
    const parent = joinPath((yield* Project).store, shelf);
    const taken = yield* (yield* Files).children(parent);
    const second = timeStamp(yield* Clock.currentTimeMillis);
    let name = second;
    for (let count = 2; taken.includes(name); count++) name = `${second}-${count}`;
    return joinPath(parent, name);
  });

/**
 * Copies files, given relative to the project root, byte for byte to a new folder under `<store>/backups`, and gives
 * that folder. `null` if none of them exists. A dry run only names the folder.
 */
export const backUp = (paths: ReadonlyArray<string>, { dryRun = false } = {}): Program<string | null> =>
  Effect.gen(function* () {
    const files = yield* Files;
    const { checkout, directory } = yield* Project;
    const folder = yield* datedFolder('backups');
    let found = false;
    for (const path of paths) {
      const original = joinPath(checkout, directory, path);
      const bytes = yield* files.read(original, LARGEST_BYTES);
      const [info] = yield* files.inspect([original]);
      found ||= bytes !== null;
      if (bytes && !dryRun) yield* files.write(joinPath(folder, path), bytes, { executable: info?.executable });
    }
    return found ? folder : null;
  });
