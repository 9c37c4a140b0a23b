export const MASK = '[redacted]';

export type Span = readonly [start: number, end: number];

export type Finder = (text: string) => ReadonlyArray<Span>;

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
    [...text.matchAll(pattern)].flatMap(({ index, 0: whole, 1: label = '' }): Span[] =>
      accepts(whole.slice(label.length)) ? [[index + label.length, index + whole.length]] : [],
    );

/** Replaces each span. Secrets that overlap get one mask, so that no part of either is left. */
export function masking(text: string, spans: ReadonlyArray<Span>): string {
  let masked = '';
  let done = 0;
  for (const [start, end] of spans.toSorted(([a], [b]) => a - b)) {
    if (start >= done) masked += text.slice(done, start) + MASK;
    done = Math.max(done, end);
  }
  return masked + text.slice(done);
}
