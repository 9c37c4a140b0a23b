// Assay removes or overwrites no bytes that it did not make, unless it keeps a copy here and says where.
import * as Effect from 'effect/Effect';
import { some } from '../../core/text.ts';
import { type Change, joinPath, pathsOf } from '../../core/tree.ts';
import type { Work } from '../../core/work/state.ts';
import { Files } from '../../services/files.ts';
import { Git } from '../../services/git.ts';
import { datedFolder } from '../backup.ts';
import type { Program } from '../program.ts';
import { note } from '../progress.ts';
import { pinRef } from './refs.ts';

/** Moves files and folders out of a checkout, and gives the folder that now has them. */
export const setFilesAside = (checkout: string, paths: ReadonlyArray<string>): Program<string | null> =>
  Effect.gen(function* () {
    if (!paths.length) return null;
    const files = yield* Files;
    const folder = yield* datedFolder('backups');
    for (const path of paths) yield* files.move(joinPath(checkout, path), joinPath(folder, path));
    yield* note(`Moved ${some(paths)} from ${checkout} to ${folder}.`);
    return folder;
  });

/** Keeps a commit alive, and gives the ref that does. */
export const setCommitAside = (id: string, commit: string, name = commit): Program<string> => {
  const ref = pinRef(id, `set-aside/${name.slice(0, 12)}`);
  return Effect.flatMap(Git, (git) => Effect.as(git.setRef(ref, commit), ref));
};

/** The staged changes that nothing but the index holds: neither the disk nor any of these trees. */
export const onlyStaged = (checkout: string, ...trees: ReadonlyArray<string>): Program<ReadonlyArray<Change>> =>
  Effect.gen(function* () {
    const git = yield* Git;
    const staged = (yield* git.staged(checkout)).filter(({ after }) => after && after.mode !== '160000');
    const commit = staged.length > 0 && (yield* git.head(checkout)).commit;
    if (!commit) return [];
    const versionOf = ({ path, after }: Change): string => `${after?.id} ${path}`;
    const elsewhere = yield* Effect.forEach([yield* git.snapshot(checkout, []), ...trees], (tree) =>
      git.changes(commit, tree),
    );
    const held = new Set(elsewhere.flat().map(versionOf));
    return staged.filter((change) => !held.has(versionOf(change)));
  });

/** To be called before the index is reset or, with `only` some changes, before those entries are replaced. */
export const setStagedAside = ({ id }: Work, checkout: string, only?: ReadonlyArray<Change>): Program<void> =>
  Effect.gen(function* () {
    const git = yield* Git;
    const staged = only ?? (yield* onlyStaged(checkout));
    const commit = staged.length > 0 && (yield* git.head(checkout)).commit;
    if (!commit) return;
    const tree = yield* git.edit(
      commit,
      staged.flatMap(({ after }) => after ?? []),
    );
    const kept = yield* git.commit({ tree, parents: [commit], message: `Staged in the checkout of ${id}` });
    const ref = yield* setCommitAside(id, kept, tree);
    yield* note(`The staged version of ${some(pathsOf(staged))} is not the one on disk. It is kept as ${ref}.`);
  });
