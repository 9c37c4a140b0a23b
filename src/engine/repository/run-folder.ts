import * as Effect from 'effect/Effect';
import { iterationFiles, iterationFolder } from '../../core/dossier/iteration.ts';
import { evidenceFiles } from '../../core/dossier/review.ts';
import { joinPath } from '../../core/tree.ts';
import { type Iteration, iterationsOf } from '../../core/work/iterations.ts';
import { RUN_FOLDERS, runFolder } from '../../core/work/preset.ts';
import { Artifacts } from '../../services/artifacts.ts';
import { Files } from '../../services/files.ts';
import type { History } from '../ledger/history.ts';
import { maskedDiff } from '../mask.ts';
import type { Program } from '../program.ts';

type Texts = ReadonlyArray<readonly [name: string, text: string]>;

const textsOf = (iteration: Iteration): Program<Texts> =>
  Effect.gen(function* () {
    const { base, candidate } = iteration.work;
    const artifacts = yield* Artifacts;
    const diff =
      base && candidate
        ? yield* Effect.orElseSucceed(maskedDiff(iteration.work, base.tree, candidate.tree), () => '')
        : '';
    const logs = yield* Effect.forEach(evidenceFiles(iteration.work), ({ name, hash }) =>
      Effect.map(
        artifacts.get(hash),
        (log): Texts => (log === null ? [] : [[name.replace(/.*\//, 'validation-'), log]]),
      ),
    );
    return [['diff.patch', diff], ...logs.flat(), ...Object.entries(iterationFiles(iteration))];
  });

/** Writes the files of a work that has no dossier, and a folder for each iteration. Git sees none of them. */
export const writeRunFolder = ({ work, events }: History, checkout: string, texts: Texts): Program<void> =>
  Effect.gen(function* () {
    const files = yield* Files;
    const root = joinPath(checkout, work.spec.directory);
    const folder = joinPath(root, runFolder(work.id));
    yield* files.write(joinPath(root, RUN_FOLDERS, '.gitignore'), '*\n');
    const iterations = iterationsOf(events);
    const written = yield* files.inspect(
      iterations.map(({ pass }) => joinPath(folder, iterationFolder(pass), 'audit.json')),
    );
    // An iteration was written for the last time when the one after it was written for the first.
    for (const iteration of iterations.filter((_, at) => !written[at] || !written[at + 1])) {
      for (const [name, text] of yield* textsOf(iteration)) {
        yield* files.write(joinPath(folder, iterationFolder(iteration.pass), name), text);
      }
    }
    for (const [name, text] of texts) yield* files.write(joinPath(folder, name), text);
  });
