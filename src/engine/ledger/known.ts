import * as Effect from 'effect/Effect';
import { dossierFolder, dossierPath, LEDGER_COPY, SHELVES } from '../../core/dossier/paths.ts';
import { joinPath } from '../../core/tree.ts';
import { Files } from '../../services/files.ts';
import { Git } from '../../services/git.ts';
import type { StreamStamp } from '../../services/ledger.ts';
import { Project } from '../../services/project.ts';
import type { Program } from '../program.ts';
import { pinnedCopy } from './fallback-copies.ts';
import { idOf, streamOf } from './history.ts';

/** Works with a ledger copy in this checkout's dossiers, apart from the `known`. Starts no process. */
export const worksInDossiers = (known: ReadonlyArray<StreamStamp>): Program<ReadonlyArray<StreamStamp>> =>
  Effect.gen(function* () {
    const files = yield* Files;
    const { checkout, directory } = yield* Project;
    const skipped = new Set(known.map(({ stream }) => idOf(stream)));
    const stamps = new Map<string, string>();
    for (const shelf of SHELVES) {
      const names = yield* files.children(joinPath(checkout, dossierFolder(directory, shelf)));
      const ids = names.filter((id) => !skipped.has(id));
      const copies = ids.map((id) => joinPath(checkout, dossierPath(directory, id, shelf), LEDGER_COPY));
      for (const [at, copy] of (yield* files.inspect(copies)).entries()) {
        if (copy?.sizeBytes) stamps.set(streamOf(ids[at] ?? ''), `${shelf}:${copy.stamp}`);
      }
    }
    return [...stamps].map(([stream, stamp]) => ({ stream, stamp }));
  });

/** Works with a ledger copy under `refs/assay/`, apart from the `known`. */
export const pinnedWorks = (known: ReadonlyArray<StreamStamp>): Program<ReadonlyArray<StreamStamp>> =>
  Effect.gen(function* () {
    const skipped = new Set(known.map(({ stream }) => idOf(stream)));
    const refs = yield* (yield* Git).refs('refs/assay/');
    const ids = new Set(refs.map((ref) => ref.split('/')[2] ?? '').filter((id) => !skipped.has(id)));
    const found = yield* Effect.forEach(ids, (id) =>
      Effect.map(pinnedCopy(id), (copy) =>
        copy ? [{ stream: streamOf(id), stamp: `pinned:${copy.text.length}` }] : [],
      ),
    );
    return found.flat();
  });
