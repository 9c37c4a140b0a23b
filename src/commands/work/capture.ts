import * as Effect from 'effect/Effect';
import { plural, shortId } from '../../core/text.ts';
import { captureWork } from '../../engine/operations/work/by-hand.ts';
import { workDiff } from '../../engine/operations/work/read.ts';
import { command } from '../frame/command.ts';
import { WORK_ID } from '../parameters.ts';
import { withProgress } from '../render/progress.ts';
import { listed, paragraphs } from '../render/table.ts';
import { replyWith } from '../render/work.ts';

export const capture = command({
  name: 'work capture',
  summary: "Commit what has changed in the work's checkout, and bring its dossier up to date",
  example: 'assay work capture csv-newlines',
  args: { id: WORK_ID },
  run: ({ id }) =>
    Effect.gen(function* () {
      const report = yield* withProgress(captureWork(id));
      const { files } = yield* workDiff(id);
      const { candidate, status } = report.work;
      const heading = `Tree ${shortId(candidate?.tree ?? '')} changes ${plural(files.length, 'file')} from the base`;
      const said = paragraphs(files.length ? listed(`${heading}:`, files) : `${heading}.`);
      const next = files.length && status === 'stopped' ? { next: `assay work check ${id}` } : {};
      return yield* replyWith(report, () => said, { files, ...next });
    }),
});
