import type { Line } from '../../../../core/documents/markdown.ts';
import { keyOf } from '../../../../core/documents/markdown-inline.ts';
import { type FeatureField, featureField, featureSlip, onlyDescribes, planField } from '../fields.ts';
import { readVerification } from '../verification.ts';

export interface Label {
  readonly key: string;
  readonly rest: string;
}

/** `key: value`, or a key alone as a heading or in bold. */
export function labelIn({ role, text }: Line): Label | null {
  if (role === 'code' || role === 'row') return null;
  const label = keyOf(text.replace(/^([\w *]{1,30})\(s\)/, '$1').replace(/^(\W{0,2}scope) ?[(/](in|out)\)?/i, '$1 $2'));
  if (label) return { key: label.name, rest: label.rest.trim() };
  return role === 'heading' || /^(\*\*|__)[^*_]+\1$/.test(text) ? { key: text, rest: '' } : null;
}

/** These labels as often introduce advice, so they count only before a command. */
const MAY_VERIFY = /^(?:tests?|checks?|run|done_when|acceptance)$/i;

/** `outer` is the field below whose label this one stands. */
export function featureFieldOf({ key, rest }: Label, outer: FeatureField | null = null): FeatureField | undefined {
  if (outer === 'scope_in' && /^(?:in|out)$/.test(key)) return featureField(`scope_${key}`);
  if (MAY_VERIFY.test(key) && readVerification(rest).commands.length > 0) return 'verification';
  const field = featureField(key);
  return field === 'name' ? undefined : field;
}

export function fieldNamedBy(line: Line): FeatureField | undefined {
  const label = labelIn(line);
  return label ? featureFieldOf(label) : undefined;
}

export const isCheck = (line: Line): boolean =>
  /^(?:verification|commands|manual_checks)$/.test(fieldNamedBy(line) ?? '');

export const isSetting = (line: Line): boolean => planField(labelIn(line)?.key ?? '') !== undefined;

/** The key that a line's label is a slip for. */
export function slipIn(line: Line): string | undefined {
  const label = labelIn(line);
  // Any heading is a label, and may as well be the name of a feature.
  const slip = label && (line.role !== 'heading' || label.key.length > 7) && featureSlip(label.key);
  return slip && !onlyDescribes(slip) && !/^(?:claim|paths?|files|state|deps|scope|manual)$/.test(slip)
    ? slip
    : undefined;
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
