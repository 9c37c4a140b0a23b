import * as Effect from 'effect/Effect';
import { type Commands, detectCommands, manifestsAmong } from '../../core/detect/commands.ts';
import { detectPreCommit, type InstalledHook, type PreCommit } from '../../core/detect/pre-commit.ts';
import { versionFilesOf } from '../../core/detect/python.ts';
import type { Sample } from '../../core/detect/repository.ts';
import { joinPath, relativeTo } from '../../core/tree.ts';
import { Git } from '../../services/git.ts';
import { Project } from '../../services/project.ts';
import { Runner } from '../../services/runner.ts';
import type { Program } from '../program.ts';
import { readText } from './read.ts';

const FIND_HOOK = ['git', 'rev-parse', '--path-format=absolute', '--git-path', 'hooks/pre-commit'];

const sampleOf = (tree: string): Program<Sample> =>
  Effect.gen(function* () {
    const git = yield* Git;
    const { directory } = yield* Project;
    const paths = (yield* git.files(tree)).flatMap(({ path }) => relativeTo(directory, path) ?? []);
    const names = manifestsAmong(paths);
    const read = yield* git.read(
      tree,
      names.map((name) => joinPath(directory, name)),
    );
    return { paths, texts: Object.fromEntries(names.map((name, at) => [name, read[at] ?? ''])) };
  });

/** Asks the user's own git, since the Git service switches hooks off. It follows `core.hooksPath` and links. */
const installedHook = ({ paths }: Sample): Program<InstalledHook | null> =>
  Effect.gen(function* () {
    const runner = yield* Runner;
    const { checkout, directory } = yield* Project;
    // A hook speaks of the whole repository, and runs at its top.
    if (directory) return null;
    const { exitCode, output } = yield* runner.run({ argv: FIND_HOOK, cwd: checkout, owner: 'hook probe' });
    const file = exitCode === 0 ? yield* runner.which(output.trim(), checkout) : null;
    if (!file) return null;
    const inside = relativeTo(checkout, file);
    return { path: inside && paths.includes(inside) ? inside : file, text: (yield* readText(file)) ?? '' };
  });

/** How the project, as it stands in a commit or tree, is installed and tested, and what its checks need carried. */
export const detectIn = (tree: string): Program<Commands & { readonly carry: ReadonlyArray<string> }> =>
  Effect.map(sampleOf(tree), (sample) => ({ ...detectCommands(sample), carry: versionFilesOf(sample) }));

export const preCommitIn = (tree: string): Program<PreCommit | null> =>
  Effect.flatMap(sampleOf(tree), (sample) =>
    Effect.map(installedHook(sample), (hook) => detectPreCommit(sample, hook)),
  );
