import { plain } from '../plain.ts';
import { clip } from '../text.ts';

const TROUBLE = /^\s*(not ok\b|--- FAIL|FAIL(ED)?\b|E {3}|[✖✗×●]|\d+\) )|\b(\w*Error|error|ERROR|panicked)[:[\] ]/;
const LINES_BEFORE = 2;
const LINES_AFTER = 14;
const LINE_CHARS = 400;

/** The parts of a long output that say what went wrong, and its end. A short one is given whole. */
export function excerpt(output: string, maxChars: number): string {
  const text = plain(output);
  if (text.length <= maxChars) return text;
  const tail = text.slice(-Math.floor(maxChars / 3)).toWellFormed();
  const lines = text.slice(0, -tail.length).split('\n');
  const kept: string[] = [];
  let roomChars = maxChars - tail.length;
  let nextLine = 0;
  for (let at = 0; at < lines.length && roomChars > 0; at++) {
    if (at < nextLine || !TROUBLE.test(lines[at]?.slice(0, LINE_CHARS) ?? '')) continue;
    const from = Math.max(nextLine, at - LINES_BEFORE);
    const window = lines.slice(from, at + LINES_AFTER).map((line) => line.slice(0, LINE_CHARS));
    const piece = [...(from > nextLine ? ['[…]'] : []), ...window].join('\n').slice(0, roomChars);
    kept.push(piece.toWellFormed());
    roomChars -= piece.length;
    nextLine = at + LINES_AFTER;
  }
  return kept.length ? [...kept, '[…]', tail].join('\n') : clip(text, maxChars);
}
