import * as Effect from 'effect/Effect';
import { detectCommands, MANIFESTS } from '../../core/detect/commands.ts';
import { joinPath, relativeTo } from '../../core/tree.ts';
import { Git } from '../../services/git.ts';
import { Project } from '../../services/project.ts';
import type { Program } from '../program.ts';

/** How the project, as it stands in a commit, is installed and tested. */
export const detectIn = (commit: string): Program<ReturnType<typeof detectCommands>> =>
  Effect.gen(function* () {
    const git = yield* Git;
    const { directory } = yield* Project;
    const paths = (yield* git.files(commit)).flatMap(({ path }) => relativeTo(directory, path) ?? []);
    const read = yield* git.read(
      commit,
      MANIFESTS.map((name) => joinPath(directory, name)),
    );
    const texts = Object.fromEntries(
      MANIFESTS.flatMap((name, at) => (typeof read[at] === 'string' ? [[name, read[at]]] : [])),
    );
    return detectCommands({ paths, texts });
  });
