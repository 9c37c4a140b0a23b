import * as Effect from 'effect/Effect';
import { type AtHome, requireDisk } from '../../../../engine/home-disk.ts';
import type { Observation } from '../../model/hook/observation.ts';
import { asLines } from '../../model/trace/record.ts';
import { alone, readStore, type StoredFile } from './store.ts';

export interface Rewrite<Report> {
  /** The same object to leave it, another with the same ID and time to replace it, or `null` to remove it. */
  readonly edit: (observation: Observation) => Observation | null;
  /** Whether the damaged records of a file go. Nothing can be said of what they hold. */
  readonly dropsDamageIn: (path: string) => boolean;
  readonly report: Report;
}

const rewriteFile = ({ path, records }: StoredFile, { edit, dropsDamageIn }: Rewrite<unknown>): AtHome<void> =>
  Effect.flatMap(requireDisk, (disk) => {
    const lines = records.flatMap(({ observation, text }) => {
      if (!observation) return dropsDamageIn(path) ? [] : [text];
      const edited = edit(observation);
      return edited ? [edited === observation ? text : JSON.stringify(edited)] : [];
    });
    if (lines.length === 0) return disk.remove(path);
    return records.every(({ text }, at) => text === lines[at]) ? Effect.void : disk.write(path, asLines(lines));
  });

/**
 * Changes or removes stored observations, in the spool and the segments alike, and leaves no old copy. `plan` sees all
 * that is stored, and no drain runs until its edits are made. Each file changes in one step.
 */
export const rewriteObservations = <Report>(
  purpose: string,
  plan: (files: ReadonlyArray<StoredFile>) => AtHome<Rewrite<Report>>,
): AtHome<Report> =>
  alone(
    purpose,
    Effect.gen(function* () {
      const files = yield* readStore();
      const rewrite = yield* plan(files);
      yield* Effect.forEach(files, (file) => rewriteFile(file, rewrite), { discard: true });
      return rewrite.report;
    }),
  );
