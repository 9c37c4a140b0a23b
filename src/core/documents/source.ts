import * as Either from 'effect/Either';
import { type Issue, issue } from '../issue.ts';
import { LIMITS } from './limits.ts';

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

/** Every value, or the issues of all that failed. */
export function allParsed<A>(results: ReadonlyArray<Parsed<A>>): Parsed<ReadonlyArray<A>> {
  const issues = results.flatMap((result) => (Either.isLeft(result) ? result.left : []));
  return issues.length > 0 ? Either.left(issues) : Either.all(results);
}
