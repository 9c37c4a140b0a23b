import { keyOf } from '../documents/markdown/inline.ts';
import type { Line } from '../documents/markdown/lines.ts';
import { type Problems, quote } from '../documents/problems.ts';
import { misspelt } from '../documents/spelling.ts';
import { type FeatureField, featureField, planField, type Written } from './fields.ts';
import { isOnlyCode, spansIn } from './spans.ts';
import { isCommandLike, readVerification } from './verification.ts';

/** A line that belongs to a field, without the label. */
export interface Value<Field extends string> {
  readonly field: Field | null;
  readonly line: Line;
  readonly text: string;
  readonly isLabelled: boolean;
}

interface Label {
  readonly key: string;
  readonly rest: string;
}

/** `key: value`, or a key alone as a heading or in bold. */
function labelIn({ role, text }: Line): Label | null {
  if (role === 'code' || role === 'row') return null;
  const label = keyOf(text.replace(/^([^:]{1,30})\(s\)/, '$1'));
  if (label) return { key: label.name, rest: label.rest.trim() };
  return role === 'heading' || /^(\*\*|__)[^*_]+\1$/.test(text) ? { key: text, rest: '' } : null;
}

/** These labels as often introduce advice, so they count only before a command. */
const MAY_VERIFY = /^(?:tests?|checks?|run|done_when|acceptance)$/i;

function featureFieldOf({ key, rest }: Label, open: FeatureField | null = null): FeatureField | undefined {
  if (open === 'scope_in' && /^(?:in|out)$/.test(key)) return featureField(`scope_${key}`);
  if (MAY_VERIFY.test(key) && readVerification(rest).commands.length > 0) return 'verification';
  const field = featureField(key);
  return field === 'name' ? undefined : field;
}

export function fieldNamedBy(line: Line): FeatureField | undefined {
  const label = labelIn(line);
  return label ? featureFieldOf(label) : undefined;
}

export function isSetting(line: Line): boolean {
  return planField(labelIn(line)?.key ?? '') !== undefined;
}

/** A line that opens with a known label stands alone, though Markdown runs it into the paragraph above. */
export function joinWraps(lines: ReadonlyArray<Line>): ReadonlyArray<Line> {
  const joined: Line[] = [];
  for (const line of lines) {
    const last = joined.at(-1);
    if (line.role !== 'wrap' || !last) joined.push(line);
    else if (fieldNamedBy(line) || isSetting(line) || slipIn(line)) joined.push({ ...line, role: 'prose' });
    else joined[joined.length - 1] = { ...last, text: `${last.text}\n${line.text}`, end: line.end };
  }
  return joined;
}

interface Opener<Field> {
  readonly field: Field;
  readonly line: Line;
  readonly isEmpty: boolean;
}

/** An item holds what is indented below it, a heading all up to the next, and a bare label the list that follows. */
function holds({ line: opener, isEmpty }: Opener<unknown>, line: Line): boolean {
  if (opener.role === 'heading') return line.role !== 'heading' || line.depth > opener.depth;
  if (line.role === 'heading') return false;
  if (line.depth >= opener.depth + 2) return true;
  return (
    isEmpty && (line.role === 'code' || (opener.role === 'prose' && (line.role === 'item' || isOnlyCode(line.text))))
  );
}

function valuesIn<Field extends string>(
  lines: ReadonlyArray<Line>,
  fieldOf: (label: Label, open: Field | null) => Field | undefined,
): ReadonlyArray<Value<Field>> {
  const open: Array<Opener<Field>> = [];
  return lines.map((line) => {
    for (let top = open.at(-1); top && !holds(top, line); top = open.at(-1)) open.pop();
    const label = labelIn(line);
    // Only a label's own line is a sibling of the one before it, even if it is indented.
    const outer = open.findLast((opener) => opener.isEmpty)?.field ?? null;
    const field = label && fieldOf(label, outer);
    if (!label || !field) return { field: open.at(-1)?.field ?? null, line, text: line.text, isLabelled: false };
    if (open.at(-1)?.line.role === 'prose' && line.depth <= (open.at(-1)?.line.depth ?? 0) && outer !== 'scope_in')
      open.pop();
    open.push({ field, line, isEmpty: label.rest === '' });
    return { field, line, text: label.rest, isLabelled: true };
  });
}

export const settingsIn = (lines: ReadonlyArray<Line>) => valuesIn(lines, ({ key }) => planField(key));

/** Without `set -e`, only the last line of a block could fail. */
export function scriptOf(block: string): string {
  const script = block.replace(/^\$ /gm, '');
  return script.includes('\n') ? `set -e\n${script}` : script;
}

const PROPER_KEYS = [
  'verify',
  'verification',
  'command',
  'depends_on',
  'dependencies',
  'priority',
  'manual_check',
  'claims',
  'review',
  'status',
  'scope_in',
  'scope_out',
  'timeout',
];

function slipIn(line: Line): string | undefined {
  const key = (line.role !== 'heading' && labelIn(line)?.key) || '';
  return misspelt(
    key,
    PROPER_KEYS.filter((proper) => proper[0] === key[0] && !/^comments?$/.test(key)),
  );
}

/** Text that is only description would hide a check or a dependency that its author meant to set. */
function reportUnread(line: Line, problems: Problems): void {
  const slip = slipIn(line);
  const rest = labelIn(line)?.rest ?? line.text;
  const isCommand = isOnlyCode(rest) && spansIn(rest).some(({ code }) => isCommandLike(code));
  const lacksColon =
    /^[*_]{0,2}(?:verify[*_]{0,2} `|depends on[*_]{0,2} [`#]?\w{0,12}-?\d|priority[*_]{0,2} p?\d)/i.test(line.text);
  if (
    line.role === 'row' &&
    featureField(line.text.split('|').find(Boolean) ?? '') &&
    /verif|depend|command/i.test(line.text)
  ) {
    problems.add(line.line, 'A table is not read here.', 'Write each row as a list item: "- key: value".');
  } else if (slip) {
    problems.add(
      line.line,
      `The key of ${quote(line.text)} is not known.`,
      `Did you mean "${slip.replace('_', ' ')}"?`,
    );
  } else if (line.role === 'item' && (isCommand || lacksColon)) {
    problems.add(
      line.line,
      `${quote(line.text)} is not read.`,
      'Write it as "- verify: `COMMAND`" or another "- key: value".',
    );
  }
}

function asMarkdown({ line, text }: Value<string>): string {
  if (line.role === 'code') return `\`\`\`\n${text}\n\`\`\``;
  return line.role === 'item' && text === line.text ? `- ${text}` : text;
}

/** The values in the lines of one feature. Whatever belongs to no field describes it. */
export function featureValues(lines: ReadonlyArray<Line>, file: string, problems: Problems): ReadonlyArray<Written> {
  return valuesIn<FeatureField>(lines, featureFieldOf).flatMap((value): Written | [] => {
    const { field, line, text } = value;
    const place = `${file}:${line.line}`;
    if (text === '') return [];
    if (field === null || field === 'description') {
      if (!value.isLabelled) reportUnread(line, problems);
      return { field: 'description', text: asMarkdown(value), place };
    }
    if (field !== 'verification' && field !== 'commands') return { field, text: text.replaceAll('\n', ' '), place };
    if (line.role === 'code') return { field: 'commands', text: scriptOf(text), place };
    if (spansIn(text).length === 0 && text.includes('`')) {
      problems.add(line.line, `A backtick in ${quote(text)} is never closed.`, 'Put the command between two.');
    }
    return text.includes('`')
      ? { field: 'verification', text, place }
      : { field, text: text.replaceAll('\n', ' '), place };
  });
}
