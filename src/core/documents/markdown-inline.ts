/** A stretch of text, by offsets. */
export interface TextRange {
  readonly start: number;
  readonly end: number;
}

/** A code span or an HTML comment, delimiters included in `start` and `end` but not in `inner`. */
interface Literal extends TextRange {
  readonly kind: 'code' | 'comment';
  readonly inner: TextRange;
}

/** markdown-it gives no offsets within a line, and held-out commands are replaced by offset. */
function literalsIn(text: string): ReadonlyArray<Literal> {
  const marks = Array.from(text.matchAll(/`+|<!(?=--)|-->/g), ({ 0: mark, index }) => ({ mark, index, closer: -1 }));
  const next = new Map<string, number>();
  for (const found of marks.toReversed()) {
    if (found.mark !== '-->') found.closer = next.get(found.mark === '<!' ? '-->' : found.mark) ?? -1;
    next.set(found.mark, found.index);
  }
  const literals: Literal[] = [];
  for (const { mark, index: start, closer } of marks) {
    if (closer < 0 || start < (literals.at(-1)?.end ?? 0)) continue;
    const inner = { start: start + mark.length, end: closer };
    if (mark === '<!') literals.push({ kind: 'comment', start, end: closer + '-->'.length, inner });
    else literals.push({ kind: 'code', start, end: closer + mark.length, inner });
  }
  return literals;
}

export const codeSpans = (text: string): ReadonlyArray<Literal> =>
  literalsIn(text).filter(({ kind }) => kind === 'code');

/** The text with each span rewritten. The spans are in order and do not overlap. */
export function rewrite(text: string, spans: ReadonlyArray<TextRange>, replace: (old: string) => string): string {
  const pieces = spans.map(
    ({ start, end }, index) => text.slice(spans[index - 1]?.end ?? 0, start) + replace(text.slice(start, end)),
  );
  return pieces.join('') + text.slice(spans.at(-1)?.end ?? 0);
}

/** Comments become spaces, so that what is left keeps its lines and offsets. */
export function blankComments(text: string): string {
  if (!text.includes('<!--')) return text;
  const comments = literalsIn(text).filter(({ kind }) => kind === 'comment');
  return rewrite(text, comments, (comment) => comment.replace(/[^\n]+/g, (line) => ' '.repeat(line.length)));
}

/** Joins wrapped lines, and leaves the spacing within each line alone. */
export const unwrap = (text: string): string =>
  text
    .split('\n')
    .map((line) => line.trim())
    .join(' ')
    .trim();

/** A value without the backticks, quotes or bold around the whole of it. */
export function bare(text: string): string {
  const value = unwrap(text);
  const [, , inner] = /^(`{1,3}|["']|\*\*(?=[^/*]))([^`"]+)\1$/.exec(value) ?? /^([“‘])([^“‘]+)[”’]$/.exec(value) ?? [];
  return inner?.trim() ?? value;
}

/** `ID: text` or `key: value`. The rest begins at `restAt`. */
export interface ItemLabel {
  readonly name: string;
  readonly rest: string;
  readonly restAt: number;
}

const EMPHASIS = '[*_`]{0,4}';
const WORD = String.raw`[\p{L}\p{M}\p{N}]+`;
// Editors turn the hyphen of REQ-1 into a dash, and escape the underscore of max_time.
const NAME = String.raw`(?=\p{L})${WORD}(?:(?:[-_.‐‑]|\\_|(?<=\p{Lu})–(?=\d))${WORD}){0,40}`;
const SEPARATOR = String.raw`(?:\s*[:：]|\s*[–—]|\s+(?:--?|=)(?=\s|$))`;
const labelled = (name: string, separator: string): RegExp =>
  new RegExp(String.raw`^(${EMPHASIS})(${name})(?:\1${separator}|${separator}\1|(?:\x60?\*\*)${separator})\s*`, 'u');

const LABELS = [
  labelled(NAME, SEPARATOR),
  labelled(String.raw`(?:REQ|VAL)[-‐‑–]\d+(?:\.\d+)*`, String.raw`[.)]?(?=[*_\x60]{0,4}(?:\s|$))(?!\x60)`),
];
const SPACED_KEY = labelled('[A-Za-z]+(?: [A-Za-z]+){1,2}', SEPARATOR);

function matchLabel(text: string, patterns: ReadonlyArray<RegExp>): ItemLabel | null {
  for (const pattern of patterns) {
    const match = pattern.exec(text);
    if (!match?.[2]) continue;
    const name = match[2].replace(/[‐‑–]/g, '-').replaceAll('\\', '').normalize();
    return { name, rest: text.slice(match[0].length), restAt: match[0].length };
  }
  return null;
}

export const labelOf = (text: string): ItemLabel | null => matchLabel(text, LABELS);

/** As `labelOf`, with `Max iterations` and `max-iterations` both named `max_iterations`. */
export function keyOf(text: string): ItemLabel | null {
  const label = matchLabel(text, [...LABELS, SPACED_KEY]);
  return label && { ...label, name: keyName(label.name) };
}

export const keyName = (written: string): string => written.toLowerCase().replace(/[- ]/g, '_');
