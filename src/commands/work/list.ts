import * as Effect from 'effect/Effect';
import { listWorks } from '../../engine/operations/list.ts';
import { command } from '../cli/command.ts';
import { Terminal } from '../cli/terminal.ts';
import { NO_WORKS, workTable } from '../render/status.ts';

export const list = command({
  name: 'work list',
  summary: 'List every work, the latest first',
  example: 'assay work list',
  run: () =>
    Effect.zipWith(listWorks, Terminal, ({ works, warnings }, { paint }) => ({
      data: { works },
      text: works.length ? workTable(paint, works) : warnings.length ? '' : NO_WORKS,
      warnings,
    })),
});
