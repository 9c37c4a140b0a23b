import * as Either from 'effect/Either';
import * as Option from 'effect/Option';
import * as Schema from 'effect/Schema';
import type { Parsed, Source } from '../../../../core/documents/source.ts';
import { type Issue, issue } from '../../../../core/issue.ts';
import { plural } from '../../../../core/text.ts';

export const MEMORY_LIMITS = {
  textChars: 100_000,
  ingestChars: 10_000,
  importLines: 200_000,
  importBytes: 128 * 2 ** 20,
  days: 36_500,
} as const;

export const DEFAULT_HITS = 10;

/** What the operator says is so. */
export interface Statement {
  readonly line: number;
  readonly text: string;
}

export interface SkippedStatement {
  readonly line: number;
  readonly reason: 'empty' | 'secret' | 'duplicate';
}

const decodeJson = Schema.decodeUnknownOption(Schema.parseJson());
const hasText = Schema.is(Schema.Struct({ text: Schema.String }));

const FORM_HINT = 'Write one object on each line, such as {"text": "We deploy on Tuesdays"}. Nothing was imported.';

export const tooLong = (what: string): Issue =>
  issue(
    'limit_exceeded',
    `${what} is longer than ${plural(MEMORY_LIMITS.textChars, 'character')}.`,
    'Split it into several memories.',
  );

/** A message never repeats the line, which may hold a secret. */
function readLine(written: string, place: string): Either.Either<string, Issue> {
  const value = Option.getOrUndefined(decodeJson(written));
  const refuse = (fault: string) => Either.left(issue('invalid_input', `${place} ${fault}.`, FORM_HINT));
  if (written.includes('\0')) return refuse('is not UTF-8 text: the file was saved as UTF-16 or in another encoding');
  if (written.startsWith('[')) return refuse('begins a JSON array, and the file must be JSON Lines');
  if (value === undefined) return refuse('is not one whole JSON value');
  if (!hasText(value)) return refuse('has no "text" that is a string');
  return value.text.length > MEMORY_LIMITS.textChars ? Either.left(tooLong(place)) : Either.right(value.text);
}

/** JSON Lines of `{"text"}`: all of them, or the first bad line. */
export function parseStatements({ file, text }: Source): Parsed<ReadonlyArray<Statement>> {
  const statements: Statement[] = [];
  for (const [at, line] of text.split(/\r\n?|\n/).entries()) {
    // This takes a byte order mark too, which files that were joined have in the middle.
    const written = line.trim();
    if (written === '') continue;
    if (statements.length === MEMORY_LIMITS.importLines) {
      const message = `${file} has more than ${plural(MEMORY_LIMITS.importLines, 'line')}.`;
      return Either.left([issue('limit_exceeded', message, 'Import it in parts.')]);
    }
    const read = readLine(written, `${file}:${at + 1}`);
    if (Either.isLeft(read)) return Either.left([read.left]);
    statements.push({ line: at + 1, text: read.right });
  }
  return Either.right(statements);
}
