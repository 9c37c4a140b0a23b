import { STATUS_TONES, type Tone } from '../../core/work/narrate.ts';
import type { WorkStatus, WorkSummary } from '../../core/work/status.ts';
import type { Style, TerminalService } from '../frame/terminal.ts';
import { cell, columns, headings } from './table.ts';

export type Paint = TerminalService['paint'];

const STYLES: Readonly<Record<Tone, Style>> = {
  good: 'green',
  bad: 'red',
  wary: 'yellow',
  busy: 'cyan',
  quiet: 'dim',
  strong: 'bold',
};

export const paintTone = (paint: Paint, tone: Tone | null, text: string): string =>
  tone ? paint(STYLES[tone], text) : text;

export const paintStatus = (paint: Paint, status: WorkStatus): string => paintTone(paint, STATUS_TONES[status], status);

export const nextLine = (paint: Paint, command: string | null): string =>
  command ? `Next: ${paint('bold', command)}` : '';

export const NO_WORKS = 'There are no works. Start one with: assay do "TEXT"';

export const workTable = (paint: Paint, works: ReadonlyArray<WorkSummary>): string =>
  columns([
    headings(paint, 'WORK', 'STATUS', 'PASSES', 'UPDATED (UTC)', 'TITLE'),
    ...works.map(({ id, status, iterations, updated_at, title }) => [
      id,
      paintStatus(paint, status),
      String(iterations),
      updated_at.slice(0, 16).replace('T', ' '),
      cell(title, 60),
    ]),
  ]);
