import * as Effect from 'effect/Effect';
import type { AssayError } from '../core/errors.ts';
import { joinPath, pathsOf, type TreeEdit } from '../core/tree.ts';
import { Files } from '../services/files.ts';
import { Git, type GitService } from '../services/git.ts';
import { Project } from '../services/project.ts';

/** New texts by relative path. `null` removes a file. */
export type Writes = Readonly<Record<string, string | null>>;

export const editsOf = (writes: Writes): TreeEdit[] =>
  Object.entries(writes).map(([path, content]) => (content === null ? { path, remove: true } : { path, content }));

export const writeAll = (folder: string, writes: Writes): Effect.Effect<void, AssayError, Files> =>
  Effect.gen(function* () {
    const files = yield* Files;
    for (const [path, text] of Object.entries(writes)) {
      yield* text === null ? files.remove([joinPath(folder, path)]) : files.write(joinPath(folder, path), text);
    }
  });

export const readAll = (folder: string): Effect.Effect<Record<string, string>, AssayError, Files> =>
  Effect.gen(function* () {
    const files = yield* Files;
    const texts: Record<string, string> = {};
    for (const path of yield* files.list(folder)) {
      const bytes = yield* files.read(joinPath(folder, path), Number.MAX_SAFE_INTEGER);
      if (bytes) texts[path] = new TextDecoder().decode(bytes);
    }
    return texts;
  });

export const filesAt = (git: GitService, commit: string): Effect.Effect<Record<string, string>, AssayError> =>
  Effect.gen(function* () {
    const paths = pathsOf(yield* git.files(commit));
    const texts = yield* git.read(commit, paths);
    return Object.fromEntries(paths.map((path, at) => [path, texts[at] ?? '']));
  });

/** Writes the files in the project's checkout, and makes the first commit of `main`. */
export const firstCommit = (writes: Writes): Effect.Effect<string, AssayError, Files | Git | Project> =>
  Effect.gen(function* () {
    const git = yield* Git;
    const { checkout } = yield* Project;
    yield* writeAll(checkout, writes);
    const commit = yield* git.commit({ tree: yield* git.snapshot(checkout, []), parents: [], message: 'Start' });
    yield* git.setRef('refs/heads/main', commit);
    yield* git.resetIndex(checkout);
    return commit;
  });
