import type { Style } from '../../../commands/frame/terminal.ts';
import type { Paint } from '../../../commands/render/status.ts';
import { cell, columns, listed, paragraphs } from '../../../commands/render/table.ts';
import { plural, timeOf } from '../../../core/text.ts';
import type { Excerpt, Link } from '../model/hook/observation.ts';
import type { Trace, TraceEntry, TraceSpan } from '../model/trace/trace.ts';
import type { TraceStatus } from '../model/trace/turns.ts';

const STYLES: Readonly<Record<TraceStatus | NonNullable<TraceSpan['outcome']>, Style>> = {
  open: 'cyan',
  completed: 'green',
  interrupted: 'yellow',
  stale: 'yellow',
  failed: 'red',
  succeeded: 'green',
  denied: 'red',
  unknown: 'dim',
};

export const paintState = (paint: Paint, state: keyof typeof STYLES): string => paint(STYLES[state], state);

export function shown(excerpt: Excerpt | null, maxChars?: number): string {
  if (!excerpt) return '';
  if (excerpt.text !== undefined) return cell(excerpt.text, maxChars);
  return `[${plural(excerpt.chars, 'character')}, hash ${cell(excerpt.hash.slice(0, 8))}]`;
}

export const clockOf = (at: string): string => at.slice(11, 19);

export const heading = (paint: Paint, trace: TraceEntry): string =>
  [
    `${paint('bold', `trace ${trace.id}`)}  ${paintState(paint, trace.status)}  ${timeOf(trace.started_at)}`,
    columns(
      [
        ['Session', `${cell(trace.session_id)} (${trace.agent})`],
        ...(trace.prompt ? [['Prompt', shown(trace.prompt)]] : []),
        ['Phase', `${trace.phase}, after ${plural(trace.tool_calls, 'tool call')}`],
      ],
      '  ',
    ),
  ].join('\n');

const violationList = ({ violations, raised }: TraceEntry): string =>
  listed(
    'Violations:',
    violations,
    ({ code, message }) => `${code}${raised.includes(code) ? ' (raised)' : ''}: ${cell(message, 500)}`,
  );

const linkText = ({ kind, id }: Link): string => `${cell(kind)} ${cell(id)}`;

const spanRow = (paint: Paint, { started_at, kind, name, outcome, subject, notes }: TraceSpan): string[] => [
  paint('dim', clockOf(started_at)),
  kind,
  cell(name, 30),
  outcome ? paintState(paint, outcome) : '',
  [shown(subject), notes.length && paint('dim', `(${cell(notes.join(', '), 200)})`)].filter(Boolean).join(' '),
];

export const describeTrace = (paint: Paint, trace: Trace): string =>
  paragraphs(
    heading(paint, trace),
    columns(trace.spans.map((span) => spanRow(paint, span))),
    violationList(trace),
    listed('Links:', trace.links.map(linkText)),
  );
