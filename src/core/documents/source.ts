import * as Either from 'effect/Either';
import { type Issue, type IssueCode, issue } from '../issue.ts';
import { oneLine } from '../text.ts';

/** What one document may hold. Past any of these it is refused with `limit_exceeded`. */
export const LIMITS = {
  documentBytes: 4 * 1024 * 1024,
  lines: 50_000,
  /** List items, sub-items included. */
  items: 10_000,
  /** Lists and quotes within one another. */
  nesting: 16,
  idChars: 64,
  commandChars: 32_000,
  pathChars: 1024,
  /** Timers overflow just under 25 days. */
  durationMs: 24 * 24 * 3_600_000,
} as const;

/** A document that a user wrote. `file` is the name by which messages call it. */
export interface Source {
  readonly file: string;
  readonly text: string;
}

export type Parsed<A> = Either.Either<A, ReadonlyArray<Issue>>;

const tooLarge = (file: string): Issue =>
  issue(
    'limit_exceeded',
    `${file} is larger than ${LIMITS.documentBytes / 2 ** 20} MiB.`,
    'Move bulky material to a file of its own, and refer to it by path.',
  );

export function decodeSource(file: string, bytes: Uint8Array): Parsed<Source> {
  if (bytes.length > LIMITS.documentBytes) return Either.left([tooLarge(file)]);
  return Either.try(() => new TextDecoder('utf-8', { fatal: true }).decode(bytes)).pipe(
    Either.mapLeft(() => [notUtf8(file)]),
    Either.flatMap((text) => checkSource({ file, text })),
  );
}

/** Refuses text that no parser should be given, however it was read. */
export function checkSource(source: Source): Parsed<Source> {
  if (source.text.length > LIMITS.documentBytes) return Either.left([tooLarge(source.file)]);
  return source.text.includes('\0') ? Either.left([notUtf8(source.file)]) : Either.right(source);
}

const notUtf8 = (file: string): Issue =>
  issue(
    'invalid_input',
    `${file} is not UTF-8 text: it was saved as UTF-16 or in another encoding.`,
    'Save it as UTF-8.',
  );

/** What an edit of this text should end its lines with. */
export const lineEndOf = (text: string): string => (text.includes('\r\n') ? '\r\n' : '\n');

/** Every value, or the issues of all that failed. */
export function allParsed<A>(results: ReadonlyArray<Parsed<A>>): Parsed<ReadonlyArray<A>> {
  const issues = results.flatMap((result) => (Either.isLeft(result) ? result.left : []));
  return issues.length > 0 ? Either.left(issues) : Either.all(results);
}

/** Gathers what is wrong with one document, so that its author can fix everything at once. */
export class Problems {
  readonly #found: Array<{ line: number; issue: Issue }> = [];

  constructor(private readonly file: string) {}

  add(line: number, message: string, hint: string, code: IssueCode = 'invalid_input'): void {
    this.#found.push({ line, issue: issue(code, `${this.file}:${line}: ${message}`, hint) });
  }

  /** The value if nothing was wrong, or else the problems in the order of their lines. */
  or<A>(value: A): Parsed<A> {
    if (this.#found.length === 0) return Either.right(value);
    return Either.left(this.#found.toSorted((a, b) => a.line - b.line).map((found) => found.issue));
  }
}

/** The author's words as a message shows them. */
export const quote = (text: string): string => `"${oneLine(text, 60).replace(/\p{Cc}/gu, '\uFFFD')}"`;
