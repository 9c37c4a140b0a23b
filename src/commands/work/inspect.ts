import * as Effect from 'effect/Effect';
import { dossierPath } from '../../core/dossier/paths.ts';
import { inspectWork } from '../../engine/operations/work/inspect.ts';
import { command } from '../frame/command.ts';
import { WORK_ID } from '../parameters.ts';
import { columns, listed, paragraphs } from '../render/table.ts';
import { renderEvidence, replyWith } from '../render/work.ts';

export const inspect = command({
  name: 'work inspect',
  summary: 'Show the evidence, and what stands before the merge',
  example: 'assay work inspect csv-newlines',
  args: { id: WORK_ID },
  run: ({ id }) =>
    Effect.flatMap(inspectWork(id), (report) => {
      const { branch, base_branch, checkout, dossier, ledger, obstacles, status } = report.work;
      const { base, merged, archived, spec } = report.state;
      const onBranchOnly = base && !merged && !checkout;
      const folder = dossierPath(spec.directory, id, archived ? 'completed' : 'active');
      const places = [
        ['Branch', `${branch}, to land on ${base_branch}`],
        ...(checkout ? [['Checkout', checkout]] : []),
        ['Dossier', onBranchOnly ? `${folder}, on ${branch}` : dossier],
        ['Ledger', ledger],
      ];
      const inTheWay = status === 'created' || status === 'running' ? [] : obstacles;
      return replyWith(report, (paint) =>
        paragraphs(
          renderEvidence(paint, report),
          listed(
            'Before it can merge:',
            inTheWay.map(({ code, message, hint }) => `${code}: ${message}\n${hint}`),
          ),
          columns(places),
        ),
      );
    }),
});
