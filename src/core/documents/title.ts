import * as Either from 'effect/Either';
import { oneLine } from '../text.ts';
import { readLines } from './markdown.ts';

const TITLE_CHARS = 72;
const GENERIC =
  /^(?:(?:work |task )?brief|task|goals?|summary|overview|context|background|objective|problem|description)(?:\s?[:–—]\s*| - |$)/i;

/** A brief's first heading or sentence that says something, on one line. */
export function titleOf(briefText: string, mostChars: number = TITLE_CHARS): string {
  const opening = briefText.trimStart().slice(0, 20_000);
  const lines = Either.getOrElse(readLines({ file: 'Brief.md', text: opening }), () => null);
  const paragraphs = lines
    ? lines
        .filter(({ role }) => role !== 'code' && role !== 'row')
        .map(({ role, text }) => (role === 'wrap' ? ' ' : '\n') + text)
        .join('')
    : opening.replace(/^#+ /gm, '');
  const title = paragraphs
    .split('\n')
    .map((text) =>
      text
        .replace(/\p{Cc}/gu, ' ')
        .replace(/\*\*(?=\S)([^*]+)\*\*/g, '$1')
        .trim()
        .replace(GENERIC, ''),
    )
    .find((text) => /[\p{L}\p{N}]/u.test(text));
  const sentence = title?.split(/(?<=\w\w)\.(?:\s+(?=\p{Lu})|$)|。/u, 1)[0];
  return oneLine(sentence || 'Untitled work', mostChars);
}
