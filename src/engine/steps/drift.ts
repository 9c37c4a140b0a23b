import * as Effect from 'effect/Effect';
import { digest } from '../../core/digest.ts';
import { LIMITS } from '../../core/documents/source.ts';
import { WORKFLOW_FILE } from '../../core/places.ts';
import { joinPath } from '../../core/tree.ts';
import { folderOf } from '../../core/work/preset.ts';
import type { Work } from '../../core/work/state.ts';
import { Artifacts } from '../../services/artifacts.ts';
import { Files } from '../../services/files.ts';
import { Git } from '../../services/git.ts';
import { readText } from '../inputs/read.ts';
import type { Session } from '../ledger/session.ts';
import type { Program } from '../program.ts';
import { snapshotFiles } from '../repository/dossier.ts';

export interface Edit {
  /** Relative to the project root. */
  readonly path: string;
  readonly text: string;
}

/** The snapshotted files that now read otherwise in a checkout. A missing one is simply restored. */
export const editsIn = (work: Work, checkout: string): Program<ReadonlyArray<Edit>> =>
  Effect.gen(function* () {
    const files = yield* Files;
    const { directory, texts } = work.spec;
    const dossier = Object.entries(yield* snapshotFiles(work));
    const expected = new Map(dossier.map(([name, text]) => [joinPath(folderOf(work), name), digest(text)]));
    if (texts.workflow) expected.set(WORKFLOW_FILE, texts.workflow);
    const edits: Edit[] = [];
    for (const [path, hash] of expected) {
      const file = joinPath(checkout, directory, path);
      const [found] = yield* files.inspect([file]);
      const text = found?.kind === 'file' && found.sizeBytes <= LIMITS.documentBytes ? yield* readText(file) : null;
      if (text === null || digest(text.replace(/^\uFEFF/, '')) === hash) continue;
      // A worktree holds the committed workflow, while the snapshot may be of the operator's uncommitted one.
      const [committed] =
        work.base && path === WORKFLOW_FILE
          ? yield* (yield* Git).read(work.base.commit, [joinPath(directory, path)])
          : [];
      if (text !== committed) edits.push({ path, text });
    }
    return edits;
  });

/** Keeps an edit byte for byte, and reports it, once. The gate reads only the snapshots, so the edit has no other effect. */
export const noticeEdits = (
  session: Session,
  edits: ReadonlyArray<{ readonly path: string; readonly text: string | Uint8Array }>,
): Program<void> =>
  Effect.gen(function* () {
    for (const { path, text } of edits) {
      yield* session.decide({ kind: 'notice_drift', path, kept: yield* (yield* Artifacts).put(text) });
    }
  });

export const noticeDrift = (session: Session, checkout: string): Program<void> =>
  Effect.flatMap(editsIn(session.work, checkout), (edits) => noticeEdits(session, edits));
