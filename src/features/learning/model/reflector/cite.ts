import * as Either from 'effect/Either';
import { oneLine } from '../../../../core/text.ts';
import type { Citation, LearningSource, Quote } from '../knowledge/sources.ts';

const LEAST_LETTERS = 8;
const LONGEST_QUOTE = 1000;

/** A model reflows what it copies. */
export const reflowed = (text: string): string => text.normalize('NFC').replace(/\s+/g, ' ').trim();

/** A Chinese character says as much as two letters, or more. */
const lettersIn = (text: string): number =>
  (text.match(/[\p{L}\p{N}]/gu)?.length ?? 0) + (text.match(/\p{sc=Han}/gu)?.length ?? 0);

function citeOne(
  { source: id, quote }: Quote,
  sources: ReadonlyArray<LearningSource>,
): Either.Either<Citation, string> {
  const source = sources.find((each) => each.id === id);
  if (!source) return Either.left(`There is no source ${oneLine(id, 40)}.`);
  const words = reflowed(quote);
  if (lettersIn(words) < LEAST_LETTERS) return Either.left(`The quote from ${id} is too short to show anything.`);
  if (words.length > LONGEST_QUOTE) return Either.left(`The quote from ${id} is over ${LONGEST_QUOTE} characters.`);
  if (!reflowed(source.text).includes(words)) return Either.left(`A quote is not in ${id}, which it names.`);
  return Either.right({ source: id, quote: words, role: source.role });
}

/** The quotes with their sources' roles, or why not: there is none, or one is not in the very source that it names. */
export const cite = (
  quotes: ReadonlyArray<Quote>,
  sources: ReadonlyArray<LearningSource>,
): Either.Either<ReadonlyArray<Citation>, string> =>
  quotes.length ? Either.all(quotes.map((quote) => citeOne(quote, sources))) : Either.left('It quotes no source.');
