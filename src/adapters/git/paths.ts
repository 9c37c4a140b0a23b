import * as Effect from 'effect/Effect';
import { type AssayError, failure } from '../../core/errors.ts';

/** Whether a tree may hold this path. */
export const isTreePath = (path: string): boolean => !/\0|(^|\/)(|\.|\.\.|\.git)(\/|$)/i.test(path);

export function requireTreePaths(paths: ReadonlyArray<string>): Effect.Effect<void, AssayError> {
  const bad = paths.find((path) => !isTreePath(path));
  if (bad === undefined) return Effect.void;
  return failure(
    'invalid_input',
    `${JSON.stringify(bad)} cannot be a path in a git tree.`,
    'Give a path from the top of the repository, without `.`, `..` or `.git` in it.',
  );
}

/** The folders that hold a path, innermost first and without the top. */
export function foldersOf(path: string): string[] {
  const folders: string[] = [];
  for (let end = path.lastIndexOf('/'); end > 0; end = path.lastIndexOf('/', end - 1)) folders.push(path.slice(0, end));
  return folders;
}

const MOST_ARGUMENTS = 100;

/** Git on macOS recomposes its arguments, so only ASCII arrives as it was sent. */
export const fitAsArguments = (paths: ReadonlyArray<string>): boolean =>
  paths.length <= MOST_ARGUMENTS && paths.every((path) => /^[ -~]+$/.test(path));
