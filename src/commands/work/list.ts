import * as Effect from 'effect/Effect';
import { plural } from '../../core/text.ts';
import { listWorks } from '../../engine/operations/work/list.ts';
import { command, flag } from '../frame/command.ts';
import { Terminal } from '../frame/terminal.ts';
import { NO_WORKS, workTable } from '../render/status.ts';
import { paragraphs } from '../render/table.ts';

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
