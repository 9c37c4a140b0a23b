import * as Effect from 'effect/Effect';
import { digest } from '../../core/digest.ts';
import { dossierPaths } from '../../core/dossier/paths.ts';
import { failure } from '../../core/errors.ts';
import { joinPath } from '../../core/tree.ts';
import { presetOf } from '../../core/work/preset.ts';
import type { Work } from '../../core/work/state.ts';
import { Artifacts } from '../../services/artifacts.ts';
import { Git } from '../../services/git.ts';
import { Project } from '../../services/project.ts';
import { readText } from '../inputs/read.ts';
import type { Program } from '../program.ts';
import { tipOf } from './refs.ts';

/** A text by its hash. Where the artifact store lacks it, as in a clone, the dossier's file `name` will do. */
export const storedText = (work: Work, name: string, hash: string): Program<string | null> =>
  Effect.gen(function* () {
    const stored = yield* (yield* Artifacts).get(hash);
    if (stored !== null) return stored;
    const { checkout } = yield* Project;
    const paths = dossierPaths(work.spec.directory, work.id, name);
    const tip = yield* tipOf(work.merged ? work.baseBranch : work.branch);
    const copies = [
      ...(tip ? yield* (yield* Git).read(tip, paths) : []),
      ...(yield* Effect.forEach(paths, (path) => readText(joinPath(checkout, path)))),
    ];
    return copies.find((text) => text !== null && digest(text) === hash) ?? null;
  });

export const snapshotText = (work: Work, which: 'brief' | 'contract'): Program<string> =>
  Effect.filterOrFail(
    storedText(work, presetOf(work.spec)[which], work.spec.texts[which]),
    (text) => text !== null,
    () =>
      failure(
        'artifact_missing',
        `The ${which} of ${work.id} is in neither the artifact store nor the dossier.`,
        `Hand it in again with \`assay work amend ${work.id} --${which} FILE\`.`,
      ),
  );
