import type { Paint } from '../../../../commands/render/status.ts';
import { barred, cell, columns, listed, paragraphs, table } from '../../../../commands/render/table.ts';
import { timeOf } from '../../../../core/dossier/journal.ts';
import { plural, some } from '../../../../core/text.ts';
import type { MemoryReason } from '../../model/memory/events.ts';
import type { Memory } from '../../model/memory/view.ts';
import type { ShownMemory } from '../../operations/memory/read.ts';

const REASONS: Readonly<Record<MemoryReason, string>> = {
  malformed: 'malformed',
  secret: 'held a secret',
  dangerous: 'a dangerous instruction',
  no_evidence: 'a quote is missing from its source',
  not_from_user: 'you did not say it',
  unsupported: 'says more than its quotes',
  low_confidence: 'may not be meant to last',
  expired: 'past its time',
  duplicate: 'repeats another',
  conflict: 'contradicts another',
  feedback: 'repeated negative feedback',
  operator: 'by you',
};

export const memories = (count: number): string => plural(count, 'memory', 'memories');

const whyOf = ({ reasons, related }: Memory): string =>
  reasons.map((reason) => REASONS[reason]).join('; ') + (related.length ? ` (${some(related, 2)})` : '');

const textCell = ({ text }: Memory): string => (text === null ? '[not stored]' : cell(text));

export const memoryLine = (memory: Memory): string => `${memory.id} is ${memory.status}: ${textCell(memory)}`;

export function memoryTable(paint: Paint, rows: ReadonlyArray<Memory>): string {
  const hasReasons = rows.some(({ reasons }) => reasons.length > 0);
  return table(
    paint,
    ['MEMORY', 'STATUS', 'SCOPE', 'KIND', ...(hasReasons ? ['WHY'] : []), 'TEXT'],
    rows.map((row) => [row.id, row.status, row.scope, row.kind, ...(hasReasons ? [whyOf(row)] : []), textCell(row)]),
  );
}

export function describeMemory(paint: Paint, { memory, related, history }: ShownMemory): string {
  const { id, status, project, by, origin, confidence, feedback, expires_at } = memory;
  const rows = {
    Why: whyOf(memory),
    Scope: project === null ? 'user' : `project ${cell(project)}`,
    From: by === 'operator' ? 'you' : `the ${by}, in ${origin ?? 'a given text'}, with confidence ${confidence}`,
    Feedback: `${feedback.positive} positive, ${feedback.negative} negative`,
    Expires: expires_at ? timeOf(expires_at) : '',
  };
  return paragraphs(
    `${paint('bold', `${memory.kind} ${id}`)}  ${status}`,
    barred(memory.text ?? '[not stored]'),
    columns(Object.entries(rows).filter(([, value]) => value)),
    listed(
      'Quotes:',
      memory.citations.map(({ role, quote }) => `${role}: ${cell(quote, 500)}`),
    ),
    listed('Related:', related.map(memoryLine)),
    listed(
      'History:',
      history.map(({ at, summary }) => `${timeOf(at)}  ${summary}`),
    ),
  );
}
