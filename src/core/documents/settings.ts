import { parseCount, parseDuration } from './duration.ts';
import { flatten, itemsIn, type MarkdownEntry } from './markdown.ts';
import { bare, keyName, keyOf, type TextRange } from './markdown-inline.ts';
import { LIMITS, type Problems, quote } from './source.ts';
import { keyHint } from './spelling.ts';

/** A kind of value. `read` gives undefined for text that is not one. */
export interface ValueKind<A> {
  readonly expected: string;
  readonly read: (text: string) => A | undefined;
}

/** A value, and where it is written. */
export interface Setting<A> extends TextRange {
  readonly value: A;
  readonly line: number;
}

type Kinds = Readonly<Record<string, ValueKind<unknown>>>;
export type WrittenSettings<K extends Kinds> = {
  readonly [Key in keyof K]?: Setting<K[Key] extends ValueKind<infer A> ? A : never>;
};

/** A kind whose values are plain words, perhaps in backticks or quotes. */
export const valueKind = <A>(expected: string, read: (text: string) => A | undefined): ValueKind<A> => ({
  expected,
  read: (text) => read(bare(text)),
});

/** The text as written, backticks and all. */
export const written = (expected: string): ValueKind<string> => ({ expected, read: (text) => text || undefined });

export const oneOf = <const A extends string>(...words: ReadonlyArray<A>): ValueKind<A> =>
  valueKind(`one of: ${words.join(', ')}`, (text) => words.find((word) => keyName(word) === keyName(text)));

export const toggle = valueKind('on or off (true or false)', (text) => {
  if (/^(on|true|yes|enabled?|always)$/i.test(text)) return true;
  return /^(off|false|no|disabled?|never)$/i.test(text) ? false : undefined;
});

export const countFrom = (least: number): ValueKind<number> =>
  valueKind(`a whole number, ${least} or more`, (text) => {
    const count = parseCount(text);
    return count !== null && count >= least ? count : undefined;
  });

export const duration = valueKind('a duration with a unit, such as 30s, 10m or 2h, of 24 days at most', (text) => {
  const ms = parseDuration(text);
  return ms && ms <= LIMITS.durationMs ? ms : undefined;
});

export const orNone = <A>({ expected, read }: ValueKind<A>): ValueKind<A | null> => ({
  expected,
  read: (text) => (/^(none|default|unlimited)$/i.test(bare(text)) ? null : read(text)),
});

/** Whether a line sets one of these keys. */
export const setsKeyOf =
  (kinds: Kinds) =>
  (text: string): boolean =>
    keyIn(kinds, keyOf(text)?.name ?? '') !== undefined;

const keyIn = (kinds: Kinds, name: string): string | undefined =>
  Object.keys(kinds).find((key) => keyName(key) === name);

/** Reads `key: value` items. A value may also be a list below its key. */
export function readSettings<K extends Kinds>(
  entries: ReadonlyArray<MarkdownEntry>,
  kinds: K,
  problems: Problems,
): WrittenSettings<K> {
  const settings: Record<string, Setting<unknown>> = {};
  const keys = Object.keys(kinds);
  const read = ({ text, line, start, end, children }: MarkdownEntry): void => {
    const label = keyOf(text);
    const key = keyIn(kinds, label?.name ?? '');
    const kind = key === undefined ? undefined : kinds[key];
    if (!label || key === undefined || !kind) {
      const message = label ? `The key ${quote(label.name)} is not known.` : `${quote(text)} is not "key: value".`;
      problems.add(line, message, keyHint(label?.name ?? keyName(text.split(/\W/, 1)[0] ?? ''), keys));
      return;
    }
    const list = label.rest === '' ? flatten(children) : [];
    const given = label.rest || list.map((item) => item.text).join(', ');
    const value = kind.read(given);
    const earlier = settings[key];
    const span = { start: list[0]?.start ?? start + label.restAt, end: list.at(-1)?.end ?? end };
    if (earlier) problems.add(line, `${key} is already set on line ${earlier.line}.`, 'Keep one of the two.');
    else if (value === undefined) problems.add(line, `${key} cannot be ${quote(given)}.`, `Give ${kind.expected}.`);
    else settings[key] = { value, line, ...span };
    if (list.length === 0) itemsIn(children, problems).forEach(read);
  };
  itemsIn(entries, problems).forEach(read);
  return settings as WrittenSettings<K>;
}
