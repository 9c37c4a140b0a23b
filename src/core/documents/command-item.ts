import { LIMITS } from './limits.ts';
import { codeSpans, type Span, unwrap } from './markdown/inline.ts';
import type { Entry } from './markdown/sections.ts';
import { type Problems, quote } from './problems.ts';

/** A command, where it is written, and the remarks around it. */
interface WrittenCommand extends Span {
  readonly command: string;
  readonly remarks: string;
}

/** What may stand before a command in backticks: nothing, "Run", or a description and a separator. */
const LEAD_IN = /(?:^|[:：–—(]|\s-|\b(?:runs?|via|with))[\s*_]{0,40}$/i;

/** The command of an item, from offset `from` of its text on: in backticks, in a fenced block below it, or bare. */
export function commandOf(item: Entry, from: number, problems: Problems): WrittenCommand | null {
  const found = findCommand(item, from);
  if (typeof found === 'string') {
    problems.add(item.line, found, 'Put exactly one command in backticks, or in a fenced block below the item.');
    return null;
  }
  if (found.command.length <= LIMITS.commandChars) return found;
  const message = `The command is longer than ${LIMITS.commandChars} characters.`;
  problems.add(item.line, message, 'Move it to a script.', 'limit_exceeded');
  return null;
}

function findCommand(item: Entry, from: number): WrittenCommand | string {
  const text = item.text.slice(from);
  const offset = item.start + from;
  const [span, ...otherSpans] = codeSpans(text);
  const [fence, ...otherFences] = item.children.filter((child) => child.role === 'code' && child.text !== '');
  const unclear = `It is not clear which part of ${quote(text)} is the command.`;

  // Below an item that is one code span, a fenced block is only an example.
  if (fence && !(span?.start === 0 && span.end === text.length)) {
    if (span && LEAD_IN.test(text.slice(0, span.start))) return unclear;
    if (otherFences.length > 0) return 'The item has several fenced blocks.';
    return { command: fence.text, start: fence.start, end: fence.end, remarks: text };
  }
  if (span) {
    const [before, after] = [text.slice(0, span.start), text.slice(span.end)];
    if (otherSpans.length > 0 || !LEAD_IN.test(before) || /^\s*[&|<>]/.test(after) || after.includes('`'))
      return unclear;
    const command = unwrap(text.slice(span.inner.start, span.inner.end).replace(/ ?\\\n/g, '\n'));
    if (command === '') return 'The command is empty.';
    return { command, start: offset + span.inner.start, end: offset + span.inner.end, remarks: `${before} ${after}` };
  }
  if (text === '') return 'The item has no command.';
  if (text.includes('`')) return `A backtick in ${quote(text)} is never closed.`;
  if (/^(?:\p{Lu}\p{Ll}*\s|\p{Lo}|[*_"“‘])/u.test(text)) return `${quote(text)} reads as a sentence, not a command.`;
  return { command: unwrap(text), start: offset, end: item.end, remarks: '' };
}
