import * as Either from 'effect/Either';
import type { Parsed, Source } from '../documents/source.ts';
import { issue } from '../issue.ts';

const BEGIN = '<!-- assay:begin -->';
const END = '<!-- assay:end -->';
const MARKER = /(?<=^\uFEFF?)<!-- assay:(?:begin|end) -->(?=[ \t]*$)/gm;

/** A file cut around Assay's block, markers included. Without a block, all of it is `before`. */
interface AroundBlock {
  readonly before: string;
  readonly block: string | null;
  readonly after: string;
}

export const blockOf = (body: string): string => [BEGIN, body, END].join('\n\n');

export function findBlock({ file, text }: Source): Parsed<AroundBlock> {
  const [begin, end, another] = text.matchAll(MARKER);
  if (!begin) return Either.right({ before: text, block: null, after: '' });
  if (begin[0] !== BEGIN || end?.[0] !== END || another) {
    const hint = `Leave one ${BEGIN} line and one ${END} line after it, or remove the block with both.`;
    return Either.left([issue('invalid_input', `The markers of Assay's block in ${file} do not pair up.`, hint)]);
  }
  const stop = end.index + END.length;
  return Either.right({
    before: text.slice(0, begin.index),
    block: text.slice(begin.index, stop),
    after: text.slice(stop),
  });
}

/** The file with this block in place of the old one, or else at its end. It takes on the file's line ends. */
export function withBlock({ before, block: old, after }: AroundBlock, block: string): string {
  const eol = /\r?\n/.exec(`${before}${old ?? ''}${after}`)?.[0] ?? '\n';
  const written = block.replaceAll('\n', eol);
  if (old !== null) return before + written + after;
  const gap = before.trim() ? eol.repeat(before.endsWith('\n') ? 1 : 2) : '';
  return before + gap + written + eol;
}

/** Whether the second text has a block, and differs from the first in nothing else. */
export const differsOnlyInBlock = (was: string, is: string): boolean =>
  Either.match(Either.all([findBlock({ file: '', text: was }), findBlock({ file: '', text: is })]), {
    onLeft: () => false,
    onRight: ([old, now]) => now.block !== null && ownersText(old) === ownersText(now),
  });

const ownersText = ({ before, after }: AroundBlock): string =>
  [before.trim(), after.trim()].filter(Boolean).join('\n\n').replaceAll('\r\n', '\n');
