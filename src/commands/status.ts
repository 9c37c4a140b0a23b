import * as Effect from 'effect/Effect';
import { oneLine, plural } from '../core/text.ts';
import type { WorkStatus, WorkSummary } from '../core/work/status.ts';
import { listWorks } from '../engine/operations/list.ts';
import { command } from './cli/command.ts';
import { Terminal } from './cli/terminal.ts';
import { NO_WORKS, nextCommand, type Paint, paintStatus } from './render/status.ts';
import { paragraphs } from './render/table.ts';

/** What waits for a person comes first. */
const URGENCY: ReadonlyArray<WorkStatus> = [
  'ready',
  'awaiting_approval',
  'stopped',
  'interrupted',
  'reopened',
  'candidate',
  'running',
  'merged',
  'created',
];

const MOST_SHOWN = 20;

/** No merge follows a watchdog run. */
const isOver = ({ preset, status }: WorkSummary): boolean => preset === 'watchdog' && status === 'ready';

function describe(paint: Paint, work: WorkSummary): string {
  const [reason] = work.status === 'stopped' ? work.obstacles : [];
  const way = reason ? [oneLine(reason.message), reason.hint] : [nextCommand(work) ?? ''];
  const heading = `${paint('bold', work.id)}  ${paintStatus(paint, work.status)}  ${oneLine(work.title, 60)}`;
  return [heading, ...way.map((line) => `  ${line}`)].join('\n');
}

export const status = command({
  name: 'status',
  summary: 'Show the open works, and what each needs next',
  example: 'assay status',
  run: () =>
    Effect.zipWith(listWorks, Terminal, ({ works, warnings }, { paint }) => {
      const open = URGENCY.flatMap((wanted) => works.filter((work) => work.status === wanted && !isOver(work)));
      const rest = works.length - Math.min(open.length, MOST_SHOWN);
      const text = paragraphs(
        open
          .slice(0, MOST_SHOWN)
          .map((work) => describe(paint, work))
          .join('\n'),
        rest > 0 && `${open.length ? 'And' : 'Nothing is open;'} ${plural(rest, 'other work')}: assay work list`,
      );
      return {
        data: { works: open.map((work) => ({ ...work, next: nextCommand(work) })), closed: works.length - open.length },
        text: text || (warnings.length ? '' : NO_WORKS),
        warnings,
      };
    }),
});
