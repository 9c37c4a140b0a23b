import * as Effect from 'effect/Effect';
import * as Layer from 'effect/Layer';
import { Files } from '../../services/files.ts';
import { Git } from '../../services/git.ts';
import { Project } from '../../services/project.ts';
import { checkoutOperations } from './git/checkouts.ts';
import { commitOperations } from './git/commits.ts';
import { contentOperations } from './git/contents.ts';
import { Objects } from './git/objects.ts';
import { refOperations } from './git/refs.ts';
import { treeOperations } from './git/trees.ts';

/**
 * A repository on branch `main` with no commit, new each time the layer is built. Unlike git it merges whole files, so
 * any file that both sides changed differently is a conflict.
 */
export const inMemoryGit: Layer.Layer<Git, never, Files | Project> = Layer.effect(
  Git,
  Effect.map(Effect.all([Files, Project]), ([files, { checkout }]) => {
    const objects = new Objects();
    return {
      ...refOperations(objects),
      ...treeOperations(objects),
      ...contentOperations(objects),
      ...commitOperations(objects),
      ...checkoutOperations(files, objects, checkout),
    };
  }),
);
