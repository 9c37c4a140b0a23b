import * as Effect from 'effect/Effect';
import type { AssayError } from '../core/errors.ts';
import { Files, type WriteOptions } from '../services/files.ts';

const LARGEST_BYTES = 256 * 1024 * 1024;

/** Writes a file that the user named. What it held is first copied beside it, unless Assay wrote that. Gives the copy. */
export const writeOutput = (
  path: string,
  text: string,
  { isOurs, ...options }: WriteOptions & { readonly isOurs: (old: string) => boolean },
): Effect.Effect<string | null, AssayError, Files> =>
  Effect.gen(function* () {
    const files = yield* Files;
    const [found] = yield* files.inspect([(files.follow && (yield* files.follow(path))) ?? path]);
    // The write refuses any other, and reading a pipe would wait for ever.
    const old = found?.kind === 'file' && !found.readOnly ? yield* files.read(path, LARGEST_BYTES) : null;
    let copy: string | null = null;
    if (old?.length && !isOurs(new TextDecoder().decode(old))) {
      copy = `${path}.bak`;
      for (let count = 2; (yield* files.inspect([copy]))[0]; count++) copy = `${path}.${count}.bak`;
      yield* files.write(copy, old, { executable: found?.executable, private: true });
    }
    yield* files.write(path, text, { ...options, preserve: true });
    return copy;
  });
