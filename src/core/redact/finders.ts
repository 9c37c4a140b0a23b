export const MASK = '[redacted]';

export type Offsets = readonly [start: number, end: number];

export type Finder = (text: string) => ReadonlyArray<Offsets>;

/**
 * One kind of secret. Compiling a pattern costs more than all else that the hook does with a short text, so `find` is
 * called only for a text that has one of the `cues`, which are in lower case.
 */
export interface Rule {
  readonly cues: ReadonlyArray<string>;
  /** The text must have one of these as well. */
  readonly needs?: ReadonlyArray<string>;
  readonly find: Finder;
}

/**
 * The secret is a match, less the label in its first group if there is one. To take linear time, a pattern must fail
 * within a bounded distance: it takes all that may be a secret, and leaves the judging to `accepts`.
 */
export const matching =
  (pattern: RegExp, accepts: (value: string) => boolean = () => true): Finder =>
  (text) =>
    [...text.matchAll(pattern)].flatMap(({ index, 0: whole, 1: label = '' }): Offsets[] =>
      accepts(whole.slice(label.length)) ? [[index + label.length, index + whole.length]] : [],
    );

/** Replaces each span. Secrets that overlap get one mask, so that no part of either is left. */
export function masking(text: string, spans: ReadonlyArray<Offsets>): string {
  let masked = '';
  let done = 0;
  for (const [start, end] of spans.toSorted(([a], [b]) => a - b)) {
    if (start >= done) masked += text.slice(done, start) + MASK;
    done = Math.max(done, end);
  }
  return masked + text.slice(done);
}

// Where a value ends, and whether it may be a secret.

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

// A password may start with any character, so each of these asks for a whole shape.

/** `$DB_PASSWORD`, `$token` and `$1`, but not `$ecret`, `$UPER123` or `$TOKEN!`. */
const VARIABLE =
  /^\$(?:[A-Z]+(?:_[A-Z]+\d?|_\d)+|(?:PG)?(?:PASS(?:WORD)?|TOKEN|SECRET|KEY)|pass(?:word)?|token|secret|(?:api_?)?key|\d)[,)}\]]*$/;
const TEMPLATE =
  /^(?:\$?\{\{|\$?\{[A-Za-z_][\w.]*(?:\}|:[-?]|$)|\$\([a-z./<]+(?:[ )]|$)|%[A-Z_]+%$|<[A-Za-z_ -]+(?:>|$))/;
const PATH = /^(?:\.\.?|~|\/[a-z]+|\/Users)\/[\w./@ -]*$/;
/** Base64 has slashes too. */
const JUMBLED = /[A-Z]\d|\d[A-Z]|[a-z][A-Z]{2}|[A-Z]{2}[a-z]|\d[a-z]+\d/;
/** What lies between two strings in a program, as in `"token=" + token + "&"`. */
const BETWEEN_STRINGS = /^ (?:.* )?$/;
const PLACEHOLDER = /^(?:\[redacted\]|[*x.•…]+$|(?:true|false|null|none|nil|undefined)\W*$|your[_-][a-z_-]+$)/i;

/** It says where a secret is, or that there is none. */
export const isPlaceholder = (value: string): boolean =>
  !value ||
  [VARIABLE, TEMPLATE, BETWEEN_STRINGS, PLACEHOLDER].some((shape) => shape.test(value)) ||
  (PATH.test(value) && !JUMBLED.test(value));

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
    const spans: Offsets[] = [];
    label.lastIndex = 0;
    for (let found = label.exec(text); found; found = label.exec(text)) {
      const value = valueAt(text, label.lastIndex);
      const head = value.text.slice(0, JUDGED_CHARS);
      if (!accepts({ ...value, text: head }, found) || isPlaceholder(head)) continue;
      label.lastIndex = value.start + (value.closed ? value.text : (readAt(BARE, text, value.start) ?? '')).length;
      spans.push([value.start, label.lastIndex]);
    }
    return spans;
  };
