import * as Effect from 'effect/Effect';
import { shortId } from '../../core/text.ts';
import { checkWork } from '../../engine/operations/work/check.ts';
import { command, flag } from '../frame/command.ts';
import { Terminal } from '../frame/terminal.ts';
import { WORK_ID } from '../parameters.ts';
import { withProgress } from '../render/progress.ts';
import { resultData, resultTable } from '../render/results.ts';

export const check = command({
  name: 'work check',
  summary: 'Validate the present tree, and say what was reused',
  example: 'assay work check csv-newlines',
  args: { id: WORK_ID },
  flags: { noReuse: flag.switch('Run every validation, whatever has passed before') },
  run: ({ id, noReuse }) =>
    Effect.zipWith(
      withProgress(checkWork(id, { fresh: noReuse })),
      Terminal,
      ({ tree, validations, issues }, { paint }) => ({
        data: { id, tree, evidence: 'local', validations: validations.map(resultData) },
        text: `Tree ${shortId(tree)}, checked on this machine (which says nothing of remote CI):\n${resultTable(paint, validations)}`,
        issues,
      }),
    ),
});
