import * as Effect from 'effect/Effect';
import { plural } from '../../core/text.ts';
import { shownBranch } from '../../core/work/gated.ts';
import { dossierPath, hasDossierRef } from '../../core/work/layout.ts';
import { inspectWork } from '../../engine/operations/work/inspect.ts';
import { listWorks } from '../../engine/operations/work/list.ts';
import { command, flag } from '../frame/command.ts';
import { Terminal } from '../frame/terminal.ts';
import { WORK_ID } from '../parameters.ts';
import { NO_WORKS, workTable } from '../render/status.ts';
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
      const onBranchOnly = !hasDossierRef(spec) && base && !merged && !checkout;
      const folder = dossierPath(spec.directory, id, archived ? 'completed' : 'active');
      const places = [
        ['Branch', `${shownBranch(branch, spec.gated)}, to land on ${base_branch}`],
        ...(checkout ? [['Checkout', checkout]] : []),
        ['Dossier', onBranchOnly ? `${folder}, on ${branch}` : dossier],
        ['Ledger', ledger],
      ];
      const inTheWay = status === 'created' || status === 'running' ? [] : obstacles;
      return replyWith(report, (paint) =>
        paragraphs(
          renderEvidence(paint, report),
          listed('Before it can merge:', inTheWay, ({ code, message, hint }) => `${code}: ${message}\n${hint}`),
          columns(places),
        ),
      );
    }),
});

export const list = command({
  name: 'work list',
  summary: 'List every work, the latest first',
  example: 'assay work list',
  flags: { all: flag.switch("Give a line to each of a campaign's landed features too") },
  run: ({ all }) =>
    Effect.zipWith(listWorks, Terminal, ({ works, warnings }, { paint }) => {
      const shown = works.filter(({ campaign, status }) => all || !campaign?.feature || status !== 'archived');
      const landed = works.length - shown.length;
      const text = paragraphs(
        shown.length > 0 && workTable(paint, shown),
        landed > 0 && `Not shown: ${plural(landed, 'landed feature')}. See them with: assay work list --all`,
      );
      return { data: { works }, text: text || (warnings.length ? '' : NO_WORKS), warnings };
    }),
});
