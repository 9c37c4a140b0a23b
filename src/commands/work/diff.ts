import * as Effect from 'effect/Effect';
import { workDiff } from '../../engine/operations/work/read.ts';
import { command, flag } from '../frame/command.ts';
import { Terminal } from '../frame/terminal.ts';
import { WORK_ID } from '../parameters.ts';
import { paintDiff } from '../render/request.ts';

export const diff = command({
  name: 'work diff',
  summary: 'Show what the work changes, without its dossier',
  example: 'assay work diff csv-newlines',
  args: { id: WORK_ID },
  flags: { nameOnly: flag.switch('List the files only') },
  run: ({ id, nameOnly }) =>
    Effect.zipWith(workDiff(id), Terminal, (data, { paint }) => ({
      data: nameOnly ? { files: data.files } : data,
      text: nameOnly ? data.files.join('\n') : paintDiff(paint, data.diff),
    })),
});
