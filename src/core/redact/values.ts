// Where a value ends, and whether it may be a secret.
import type { Finder, Span } from './rule.ts';

/** A value is judged by its start, which bounds the work for each label. */
const JUDGED_CHARS = 128;

/** By the opening quote. `\"` is a quote within a JSON string. */
const QUOTED: Readonly<Record<string, RegExp>> = {
  '"': /[^"\\\n]*(?:\\.[^"\\\n]*){0,1000}(?=")/y,
  "'": /[^'\n]*(?=')/y,
  '\\"': /[^"\n]*(?=\\")/y,
};

/** It ends at a line break or a quote that JSON has escaped, and at a `&` or `;` that begins something else. */
const BARE = /[^\s"'`&;\\]*(?:(?:\\[^nrt"\s]|[&;](?![\w .-]{1,30}=)[^\s"'`&;\\])[^\s"'`&;\\]*){0,1000}/y;

export interface Value {
  readonly text: string;
  readonly quoted: boolean;
  /** Where `text` starts. */
  readonly start: number;
}

function readAt(pattern: RegExp | undefined, text: string, at: number): string | undefined {
  if (!pattern) return undefined;
  pattern.lastIndex = at;
  return pattern.exec(text)?.[0];
}

function valueAt(text: string, at: number): Value & { readonly closed: boolean } {
  const quote = Object.keys(QUOTED).find((each) => text.startsWith(each, at)) ?? '';
  const start = at + quote.length;
  // A quote that is never closed may have been cut off.
  const within = readAt(QUOTED[quote], text, start);
  const bare = (): string => readAt(BARE, text.slice(start, start + JUDGED_CHARS), 0) ?? '';
  return { text: within ?? bare(), quoted: quote !== '', closed: within !== undefined, start };
}

const REFERENCE = /^(?:\$[{(]|\$(?:[A-Z_][A-Z\d_]*|[a-z_][A-Za-z_]*|\d)(?![\w$])|%\w+%$|\{[{\w.]+(?:\}|$)|\{\{|<)/;
const PATH = /^(?:(?:\.\.?|~)\/|\/(?:[a-z]+|Users)(?:\/|$))/;
const STAND_IN = /^(?:\[redacted\]|[*x.•…]+$|(?:true|false|null|none|nil|undefined)\W*$|your[_-][a-z_-]+$)/i;

/** It says where a secret is, or that there is none. */
export const isStandIn = (value: string): boolean =>
  !value || value.startsWith(' ') || REFERENCE.test(value) || PATH.test(value) || STAND_IN.test(value);

/** Unlike a word, a number or a name in a program. */
export const looksRandom = (value: string, shortest: number): boolean =>
  value.length >= shortest &&
  /^[\w!#$%*+/=@^~.-]+[,)}\]]*$/.test(value) &&
  /[A-Za-z]/.test(value) &&
  /\d|^[\w+/]+=+$|(?:[a-z][A-Z]{2}.*){2}/.test(value);

/** The secret is the value, quoted or bare, that follows a match of `label`. */
export const after =
  (label: RegExp, accepts: (value: Value, label: RegExpExecArray) => boolean = () => true): Finder =>
  (text) => {
    const spans: Span[] = [];
    label.lastIndex = 0;
    for (let found = label.exec(text); found; found = label.exec(text)) {
      const value = valueAt(text, label.lastIndex);
      const head = value.text.slice(0, JUDGED_CHARS);
      if (!accepts({ ...value, text: head }, found) || isStandIn(head)) continue;
      label.lastIndex = value.start + (value.closed ? value.text : (readAt(BARE, text, value.start) ?? '')).length;
      spans.push([value.start, label.lastIndex]);
    }
    return spans;
  };
