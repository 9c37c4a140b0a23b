import * as Effect from 'effect/Effect';
import type { CommitId, WorkId } from '../../core/primitives.ts';
import { joinPath, type TreeEdit } from '../../core/tree.ts';
import { dossierPath } from '../../core/work/layout.ts';
import type { Point } from '../../core/work/records.ts';
import { Git } from '../../services/git.ts';
import { pinRef } from '../git/refs.ts';
import type { History } from '../ledger/history.ts';
import type { Program } from '../program.ts';
import { dossierFiles } from './dossier.ts';

/** What was landed or published of a work. It is the one ref of Assay's that is pushed. */
export const evidenceRef = (id: WorkId): string => pinRef(id, 'evidence');

/** Moves no ref. `point` is the commit that lands or is pushed, with its evidence tree. */
export const evidenceCommit = (history: History, point: Point, parent: CommitId | null): Program<CommitId> =>
  Effect.gen(function* () {
    const { id, spec } = history.work;
    const folder = dossierPath(spec.directory, id);
    const edits: TreeEdit[] = [
      ...(yield* Git.children(point.tree, [''])).map(({ path }): TreeEdit => ({ path, remove: true })),
      ...(yield* dossierFiles(history, null)).map(([name, content]) => ({ path: joinPath(folder, name), content })),
    ];
    const tree = yield* Git.edit(point.tree, edits);
    return yield* Git.commit({
      tree,
      parents: parent ? [parent] : [],
      message: `Evidence of ${id} at ${point.commit}`,
    });
  });
