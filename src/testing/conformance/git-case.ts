import * as Effect from 'effect/Effect';
import type { YieldWrap } from 'effect/Utils';
import type { TreeEdit } from '../../core/tree.ts';
import { Files, type FilesService } from '../../services/files.ts';
import { Git, type GitService } from '../../services/git.ts';
import { Project, type ProjectLocation } from '../../services/project.ts';
import type { ConformanceCase } from './case.ts';

type Step<A> = Effect.Effect<A, unknown>;

/** Text by path. `null` removes. */
export type Contents = Readonly<Record<string, string | null>>;

export type GitCase = ConformanceCase<Git | Files | Project>;

export interface GitBench extends ProjectLocation {
  readonly git: GitService;
  readonly files: FilesService;
  /** Changes files on disk, in the project's checkout unless another folder is given. */
  readonly write: (contents: Contents, folder?: string) => Step<void>;
  /** Writes the files and makes the first commit of `main`. */
  readonly seed: (contents: Contents) => Step<string>;
  /** A commit on top of `parent`, on no branch. */
  readonly commitOn: (parent: string, contents: Contents) => Step<string>;
  readonly inTree: (tree: string) => Step<Contents>;
  readonly onDisk: (folder: string) => Step<Contents>;
}

export const editsOf = (contents: Contents): TreeEdit[] =>
  Object.entries(contents).map(([path, content]) => (content === null ? { path, remove: true } : { path, content }));

const zip = (paths: ReadonlyArray<string>, texts: ReadonlyArray<string | null>): Contents =>
  Object.fromEntries(paths.map((path, at) => [path, texts[at] ?? null]));

function benchOf(git: GitService, files: FilesService, project: ProjectLocation): GitBench {
  const write: GitBench['write'] = (contents, folder = project.checkout) =>
    Effect.forEach(
      Object.entries(contents),
      ([path, text]) => (text === null ? files.remove([`${folder}/${path}`]) : files.write(`${folder}/${path}`, text)),
      { discard: true },
    );
  return {
    ...project,
    git,
    files,
    write,
    seed: (contents) =>
      Effect.gen(function* () {
        yield* write(contents);
        const tree = yield* git.snapshot(project.checkout, []);
        const commit = yield* git.commit({ tree, parents: [], message: 'Start' });
        yield* git.setRef('refs/heads/main', commit);
        yield* git.resetIndex(project.checkout);
        return commit;
      }),
    commitOn: (parent, contents) =>
      Effect.flatMap(git.edit(parent, editsOf(contents)), (tree) =>
        git.commit({ tree, parents: [parent], message: 'Change' }),
      ),
    inTree: (tree) =>
      Effect.gen(function* () {
        const paths = (yield* git.files(tree)).map(({ path }) => path);
        return zip(paths, yield* git.read(tree, paths));
      }),
    onDisk: (folder) =>
      Effect.gen(function* () {
        const paths = yield* files.list(folder);
        const found = yield* Effect.forEach(paths, (path) => files.read(`${folder}/${path}`, 65_536));
        const texts = found.map((bytes) => bytes && new TextDecoder().decode(bytes));
        return zip(paths, texts);
      }),
  };
}

export const gitBench: Effect.Effect<GitBench, never, Git | Files | Project> = Effect.map(
  Effect.all([Git, Files, Project]),
  (services) => benchOf(...services),
);

export const gitCase = (
  name: string,
  run: (bench: GitBench) => Generator<YieldWrap<Step<unknown>>, void, never>,
): GitCase => ({
  name,
  run: Effect.flatMap(gitBench, (bench) => Effect.gen(() => run(bench))),
});
