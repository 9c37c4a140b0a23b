import * as Either from 'effect/Either';
import { issue } from '../issue.ts';
import { LIMITS, type Parsed, quote } from './source.ts';

const SLUG_CHARS = 40;
const SLUG_WORDS = 6;
/** File names end at 255 bytes, and an ID gets suffixes such as `.lock`. */
const ID_BYTES = 200;
/** Words that need another after them. */
const DANGLING =
  /(?:-(?:and|are|as|at|be|but|by|can|for|from|if|in|into|is|its|may|must|no|not|of|on|or|should|so|than|that|to|when|where|which|while|with|without))+$/;

/** An ID names a folder and a branch, and is an argument of git. */
export function parseWorkId(text: string): Parsed<string> {
  const id = text.normalize();
  if (id.length > LIMITS.idChars || new TextEncoder().encode(id).length > ID_BYTES) {
    const message = `The work ID ${quote(id)} is longer than ${LIMITS.idChars} characters.`;
    return Either.left([issue('limit_exceeded', message, `Try ${workIdFrom(id)}.`)]);
  }
  if (/^[\p{L}\p{N}][\p{L}\p{M}\p{N}._-]*$/u.test(id) && !/\.\.|\.$|\.lock$|^HEAD$/.test(id)) return Either.right(id);
  const hint = `Start with a letter or digit, and go on with those, "-", "_" or single dots. Try ${workIdFrom(id)}.`;
  return Either.left([issue('invalid_input', `${quote(id)} cannot be a work ID.`, hint)]);
}

/** A short, valid ID from the first words of a task. Latin letters lose their accents; other scripts stay. */
export function workIdFrom(text: string): string {
  const words =
    text
      .trim()
      .slice(0, 1000)
      .normalize('NFKD')
      .toLowerCase()
      .replace(/(?<=[a-z])\p{M}+|['’]/gu, '')
      .normalize()
      .match(/[\p{L}\p{N}][\p{L}\p{M}\p{N}]*/gu) ?? [];
  const [first = 'work', ...rest] = words.filter((word) => !/^(an?|the|please)$/.test(word)).slice(0, SLUG_WORDS);
  let slug = first.slice(0, SLUG_CHARS).replace(/\p{Surrogate}$/u, '');
  for (const word of rest) {
    if (slug.length + 1 + word.length > SLUG_CHARS) break;
    slug += `-${word}`;
  }
  return slug.replace(DANGLING, '');
}
