import { oneLine, plain } from '../text.ts';

const LINE_CHARS = 4000;

const CODE_SPAN_OR_SYNTAX = /(?<!`)(`[^`]+`)(?!`)|[\\`*[\]<>~$]|&(?=#?\w+;)|(?<![\p{L}\d])_|_(?![\p{L}\d])|#$/gu;

/** Someone else's words as one line of Markdown that shows them, with their code spans, and does nothing else. */
export const inline = (text: string): string =>
  oneLine(plain(text), LINE_CHARS)
    .replace(CODE_SPAN_OR_SYNTAX, (syntax, span?: string) => span ?? `\\${syntax}`)
    .replace(/^[#+=-]/, '\\$&')
    .replace(/^(\d+)([.)])(?= |$)/, '$1\\$2');

const longestTicks = (text: string): number =>
  (text.match(/`+/g) ?? []).reduce((longest, run) => Math.max(longest, run.length), 0);

export function code(text: string): string {
  const line = oneLine(plain(text), LINE_CHARS);
  const ticks = '`'.repeat(longestTicks(line) + 1);
  return ticks.length > 1 ? `${ticks} ${line} ${ticks}` : `${ticks}${line}${ticks}`;
}

export function fenced(text: string, language = 'text'): string {
  const body = plain(text).trimEnd();
  const fence = '`'.repeat(Math.max(3, longestTicks(body) + 1));
  return `${fence}${language}\n${body}\n${fence}`;
}

/** Whether `code` would neither cut nor respace it. */
export const fitsSpan = (command: string): boolean => oneLine(command, LINE_CHARS) === command.trim();

/** A command as a list item, without its bullet. */
export const commandItem = (label: string, command: string): string =>
  fitsSpan(command) ? `${label}: ${code(command)}` : `${label}:\n${fenced(command, 'sh').replace(/^/gm, '  ')}`;

export const bullets = (items: ReadonlyArray<string>): string => items.map((item) => `- ${item}`).join('\n');

/** Cells are Markdown already. */
export function table(header: ReadonlyArray<string>, rows: ReadonlyArray<ReadonlyArray<string>>): string {
  const line = (cells: ReadonlyArray<string>): string =>
    `| ${cells.map((cell) => cell.replaceAll('|', '\\|')).join(' | ')} |`;
  return rows.length ? [header, header.map(() => '---'), ...rows].map(line).join('\n') : '';
}

/** Nothing, if there is nothing to put under the heading. */
export function section(heading: string, ...blocks: ReadonlyArray<string>): string {
  const body = blocks.filter(Boolean);
  return body.length ? [`## ${heading}`, ...body].join('\n\n') : '';
}

export const page = (...blocks: ReadonlyArray<string>): string => `${blocks.filter(Boolean).join('\n\n')}\n`;
