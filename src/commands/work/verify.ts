import * as Effect from 'effect/Effect';
import { plural, shortId } from '../../core/text.ts';
import { verifyWork } from '../../engine/operations/work/verify.ts';
import { command } from '../frame/command.ts';
import { Terminal } from '../frame/terminal.ts';
import { WORK_ID } from '../parameters.ts';
import { withProgress } from '../render/progress.ts';
import { resultData, resultTable } from '../render/results.ts';
import { paragraphs } from '../render/table.ts';

const NOT_RERUN = 'The held-out checks were not rerun: they stay on the machine that made the work.';

export const verify = command({
  name: 'work verify',
  summary: 'Check the record against the tree and rerun the validations, in any clone',
  example: 'assay work verify csv-newlines',
  args: { id: WORK_ID },
  run: ({ id }) =>
    Effect.zipWith(withProgress(verifyWork(id)), Terminal, (found, { paint }) => {
      const { commit, tree, events, validations, heldOutSkipped, issues, warnings } = found;
      const notes = heldOutSkipped ? [NOT_RERUN] : [];
      return {
        data: { id, commit, tree, events, validations: validations.map(resultData), notes },
        text: paragraphs(
          resultTable(paint, validations),
          ...notes,
          !issues.length &&
            `${id} is verified at ${shortId(commit)}: a sound chain of ${plural(events, 'event')}, about this very tree.`,
        ),
        issues,
        warnings,
      };
    }),
});
