import { oneLine } from '../../core/text.ts';
import { runFolder } from '../../core/work/preset.ts';
import { landingCommand, type WorkStatus, type WorkSummary } from '../../core/work/status.ts';
import type { Style, TerminalService } from '../cli/terminal.ts';
import { columns } from './table.ts';

export type Paint = TerminalService['paint'];

interface Standing {
  readonly style: Style;
  /** The command that usually comes next, up to the work's name. */
  readonly next: string | null;
}

const STANDINGS: Readonly<Record<WorkStatus, Standing>> = {
  created: { style: 'cyan', next: 'work run' },
  running: { style: 'cyan', next: 'work log' },
  interrupted: { style: 'yellow', next: 'work resume' },
  stopped: { style: 'red', next: 'work resume' },
  candidate: { style: 'yellow', next: 'work review' },
  awaiting_approval: { style: 'yellow', next: 'work inspect' },
  ready: { style: 'green', next: null },
  reopened: { style: 'yellow', next: 'work run' },
  merged: { style: 'green', next: 'work archive' },
  archived: { style: 'dim', next: null },
  abandoned: { style: 'dim', next: null },
};

export const paintStatus = (paint: Paint, status: WorkStatus): string => paint(STANDINGS[status].style, status);

/** The way on from a stop depends on why it stopped, which the hint of the first obstacle says. */
export function nextCommand({ id, status, preset, obstacles, campaign }: WorkSummary): string | null {
  if (preset === 'watchdog' && status === 'ready') return `assay watchdog report --run-dir ${runFolder(id)}`;
  if (status === 'ready') return landingCommand(id, campaign);
  const named = status === 'stopped' && obstacles[0]?.hint.match(/`(assay [^`]+)`/);
  const approval = status === 'awaiting_approval' && obstacles[0]?.hint.match(/`(assay work approve [^`]+)`/);
  const { next } = STANDINGS[status];
  return (named || approval || [])[1] ?? (next && `assay ${next} ${id}`);
}

export const nextLine = (paint: Paint, command: string | null): string =>
  command ? `Next: ${paint('bold', command)}` : '';

export const NO_WORKS = 'There are no works. Start one with: assay do "TEXT"';

export const workTable = (paint: Paint, works: ReadonlyArray<WorkSummary>): string =>
  columns([
    ['WORK', 'STATUS', 'PASSES', 'UPDATED (UTC)', 'TITLE'].map((name) => paint('dim', name)),
    ...works.map(({ id, status, iterations, updated_at, title }) => [
      id,
      paintStatus(paint, status),
      String(iterations),
      updated_at.slice(0, 16).replace('T', ' '),
      oneLine(title, 60),
    ]),
  ]);
