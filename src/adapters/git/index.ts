import * as Deferred from 'effect/Deferred';
import * as Effect from 'effect/Effect';
import * as Layer from 'effect/Layer';
import { Git, type GitService } from '../../services/git.ts';
import { Project } from '../../services/project.ts';
import { onDisk } from '../filesystem/disk.ts';
import type { Environment } from '../process/environment.ts';
import { commitOperations } from './commits.ts';
import { rebasingIn } from './git-dir.ts';
import { materialize } from './mirror.ts';
import { indexFacts } from './own-index.ts';
import { readHead, refOperations, stashOperations } from './refs.ts';
import { remoteOperations } from './remotes.ts';
import { openRepository, type Repository } from './repository.ts';
import { restore } from './restore.ts';
import { signatureOperations } from './signatures.ts';
import { resetIndex, snapshot, staged } from './snapshot.ts';
import { treeOperations } from './trees.ts';
import { ignoredIn, nestedIn } from './untracked.ts';
import { addCheckout, listCheckouts, removeCheckout, sourceOf } from './worktrees.ts';

function makeGit(repository: Repository): GitService {
  const { at } = repository;
  const trees = treeOperations(repository);
  const known = { ...indexFacts(repository.commonDir), treeOf: trees.treeOf };
  const { remember, encryption, ...treeService } = trees;
  return {
    ...refOperations(repository),
    ...stashOperations(repository),
    ...treeService,
    ...commitOperations(repository, trees),
    ...signatureOperations(repository),
    ...remoteOperations(repository),
    checkouts: listCheckouts(repository),
    head: (checkout) => readHead(at(checkout), checkout),
    rebasing: (checkout) => onDisk('read', checkout, rebasingIn),
    snapshot: (checkout, leave) => Effect.tap(snapshot(repository, known, checkout, leave), (id) => remember(id, id)),
    survey: (checkout, leave) =>
      Effect.gen(function* () {
        // The listings wait for the snapshot's walk, and then use the core that the writing of its tree leaves idle.
        const scan = yield* Deferred.make<ReadonlyArray<string>>();
        const found = yield* Effect.all(
          {
            tree: snapshot(repository, known, checkout, leave, (untracked) => Deferred.succeed(scan, untracked)),
            ignored: Effect.zipRight(scan, ignoredIn(repository, checkout)),
            nested: Effect.flatMap(scan, (untracked) => nestedIn(repository, checkout, [], untracked)),
          },
          { concurrency: 'unbounded' },
        );
        remember(found.tree, found.tree);
        return found;
      }),
    ignored: (checkout) => ignoredIn(repository, checkout),
    staged: (checkout) => staged(at(checkout), known, checkout),
    nested: (checkout, links) => nestedIn(repository, checkout, links),
    restore: (...request) => restore(repository, ...request),
    setHead: (checkout, branch) =>
      Effect.asVoid(at(checkout).mutate(['symbolic-ref', '-m', 'assay', 'HEAD', `refs/heads/${branch}`])),
    resetIndex: (checkout) => resetIndex(at(checkout), checkout),
    addCheckout: (path, branch) => addCheckout(repository, path, branch),
    removeCheckout: (path) => removeCheckout(repository, path),
    materialize: (room, tree, parent) =>
      Effect.flatMap(trees.treeOf(tree), (treeId) =>
        materialize(repository, sourceOf(repository), room, treeId, parent),
      ),
  };
}

/** The project's repository, through the git program on the `PATH` of `env`. */
export const gitLayer = (env: Environment): Layer.Layer<Git, never, Project> =>
  Layer.effect(
    Git,
    Effect.map(Project, (project) => makeGit(openRepository(env, project))),
  );
