import * as Context from 'effect/Context';
import * as Effect from 'effect/Effect';
import type { YieldWrap } from 'effect/Utils';
import { Files, type FilesService } from '../../services/files.ts';
import { Git, type GitService } from '../../services/git.ts';
import { Project, type ProjectLocation } from '../../services/project.ts';
import { editsOf, firstCommit, type Writes, writeAll } from '../writes.ts';
import type { ConformanceCase } from './case.ts';

type Step<A> = Effect.Effect<A, unknown>;

export type GitCase = ConformanceCase<Git | Files | Project>;

interface GitBench extends ProjectLocation {
  readonly git: GitService;
  readonly files: FilesService;
  /** Changes files on disk, in the project's checkout unless another folder is given. */
  readonly write: (contents: Writes, folder?: string) => Step<void>;
  /** Writes the files and makes the first commit of `main`. */
  readonly seed: (contents: Writes) => Step<string>;
  /** A commit on top of `parent`, on no branch. */
  readonly commitOn: (parent: string, contents: Writes) => Step<string>;
  readonly inTree: (tree: string) => Step<Writes>;
  readonly onDisk: (folder: string) => Step<Writes>;
}

const zip = (paths: ReadonlyArray<string>, texts: ReadonlyArray<string | null>): Writes =>
  Object.fromEntries(paths.map((path, at) => [path, texts[at] ?? null]));

function benchOf(context: Context.Context<Git | Files | Project>): GitBench {
  const [git, files, project] = [Context.get(context, Git), Context.get(context, Files), Context.get(context, Project)];
  return {
    ...project,
    git,
    files,
    write: (contents, folder = project.checkout) => Effect.provide(writeAll(folder, contents), context),
    seed: (contents) => Effect.provide(firstCommit(contents), context),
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

export const gitBench: Effect.Effect<GitBench, never, Git | Files | Project> = Effect.contextWith(benchOf);

export const gitCase = (
  name: string,
  run: (bench: GitBench) => Generator<YieldWrap<Step<unknown>>, void, never>,
): GitCase => ({
  name,
  run: Effect.flatMap(gitBench, (bench) => Effect.gen(() => run(bench))),
});
