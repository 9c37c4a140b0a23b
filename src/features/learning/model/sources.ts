import * as Either from 'effect/Either';
import * as Schema from 'effect/Schema';
import { oneLine } from '../../../core/text.ts';

/** `check` is what Assay itself saw happen. Only `user` can state a preference. */
export const SourceRole = Schema.Literal('user', 'check', 'assistant', 'tool');
export type SourceRole = typeof SourceRole.Type;

/** A redacted text to learn from. Assay gives it its ID and its role, and a model can change neither. */
export interface LearningSource {
  readonly id: string;
  readonly role: SourceRole;
  readonly text: string;
}

/** What a model offers in support of a proposal. */
export const Quote = Schema.Struct({ source: Schema.String, quote: Schema.String });
export type Quote = typeof Quote.Type;

/** A quote that was found in its source. */
export const SourceQuote = Schema.Struct({ ...Quote.fields, role: SourceRole });
export type SourceQuote = typeof SourceQuote.Type;

const LEAST_LETTERS = 8;
const LONGEST_QUOTE = 1000;

export const singleSpaced = (text: string): string => text.replace(/\s+/g, ' ').trim();

/** A model reflows what it copies. */
export const reflowed = (text: string): string => singleSpaced(text.normalize('NFC'));

/** A Chinese character says as much as two letters, or more. */
const lettersIn = (text: string): number =>
  (text.match(/[\p{L}\p{N}]/gu)?.length ?? 0) + (text.match(/\p{sc=Han}/gu)?.length ?? 0);

function citeOne(
  { source: id, quote }: Quote,
  sources: ReadonlyArray<LearningSource>,
): Either.Either<SourceQuote, string> {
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
): Either.Either<ReadonlyArray<SourceQuote>, string> =>
  quotes.length ? Either.all(quotes.map((quote) => citeOne(quote, sources))) : Either.left('It quotes no source.');

const KEEP = 'remember|memori[sz]e';
const STORE = 'save|store|record|retain|learn(?: from)?';
const THIS = String.raw`(?:any of |anything (?:of|from|in) )?(?:this|that|it|these|anything|what i)\b`;
const DO_NOT = "(?:do not|don'?t|never|no need to|not to|shouldn'?t|should not|must not)(?: ever)?";

const OPT_OUTS = [
  // "I don't remember where it is" asks for nothing.
  new RegExp(String.raw`(?<!\b(?:i|we|they)(?: really| just| still| can)? )\b${DO_NOT} (?:${KEEP})\b`),
  new RegExp(String.raw`\b${DO_NOT} (?:${STORE}) ${THIS}`),
  new RegExp(
    String.raw`\b${DO_NOT} (?:add|put|keep|commit|write|save|store) (?:\S+ ){0,4}(?:to|in|into|as) (?:your |a )?memory\b`,
  ),
  /\boff the record\b|(?<!(?:not|n'?t|never) )\bforget (?:this|that i|what i)\b/,
  // 别 also ends 分别 and 区别, which forbid nothing.
  /(?:不要|不用|不必|无需|無需|不需要|请勿|請勿|(?<![分区區特类類识識级級])[别別])(?:把[^，。,.]{1,20})?(?:[记記]|(?:保存|存储|存儲)[这這此])/,
];

/** Whether a prompt asks that nothing be learned from it. In doubt it does: a lost memory can be stated again. */
export function optsOut(prompt: string): boolean {
  const text = prompt.normalize('NFKC').toLowerCase().replace(/[‘’]/g, "'").replace(/[*_]/g, '').replace(/\s+/g, ' ');
  return OPT_OUTS.some((phrase) => phrase.test(text));
}
