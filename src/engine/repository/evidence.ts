// What was landed or published of a work: its dossier at that moment, and a statement about it.

import * as Effect from 'effect/Effect';
import { envelopeOf, STATEMENT_FILE, signedText, statementOf } from '../../core/evidence/statement.ts';
import type { CommitId, WorkId } from '../../core/primitives.ts';
import { joinPath, type TreeEdit } from '../../core/tree.ts';
import { dossierPath } from '../../core/work/layout.ts';
import type { Point } from '../../core/work/records.ts';
import { endsOf } from '../../core/work/state.ts';
import { Git } from '../../services/git.ts';
import { pinRef } from '../git/refs.ts';
import type { History } from '../ledger/history.ts';
import type { Program } from '../program.ts';
import { dossierFiles } from './dossier.ts';

/** The one ref of Assay's that is pushed. */
export const evidenceRef = (id: WorkId): string => pinRef(id, 'evidence');

/**
 * Moves no ref. `point` is the commit that lands or is pushed, with its evidence tree, which stands on `base`. The
 * statement is signed if git is set to sign with an SSH key.
 */
export const evidenceCommit = (
  history: History,
  point: Point,
  parent: CommitId | null,
  base: CommitId = endsOf(history.work).base.commit,
): Program<CommitId> =>
  Effect.gen(function* () {
    const { work, head } = history;
    const statement = statementOf(work, head, point, base);
    const envelope = envelopeOf(statement, yield* Git.sign(signedText(statement)));
    const folder = dossierPath(work.spec.directory, work.id);
    const files = [...(yield* dossierFiles(history, null)), [STATEMENT_FILE, envelope] as const];
    const tree = yield* Git.edit(point.tree, [
      ...(yield* Git.children(point.tree, [''])).map(({ path }): TreeEdit => ({ path, remove: true })),
      ...files.map(([name, content]) => ({ path: joinPath(folder, name), content })),
    ]);
    const message = `Evidence of ${work.id} at ${point.commit}`;
    return yield* Git.commit({ tree, parents: parent ? [parent] : [], message });
  });
