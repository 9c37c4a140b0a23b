import * as Either from 'effect/Either';
import { commandWords } from '../shell/command-words.ts';
import { defaultValidation, type Obligation, type Validation } from '../spec/work-spec.ts';
import { some } from '../text.ts';
import { itemsIn, type Line, type MarkdownEntry } from './markdown.ts';
import { bare, codeSpans, type ItemLabel, labelOf, type TextRange, unwrap } from './markdown-inline.ts';
import { projectPath } from './paths.ts';
import { countFrom, duration, oneOf, readSettings, type Setting, setsKeyOf, toggle, written } from './settings.ts';
import { LIMITS, type Problems, quote } from './source.ts';

/** The ID with which a line begins, if it is unmistakably one: `REQ-1`, `VAL-lint`, `AC-2`. */
export function evidentId(text: string): string | null {
  const label = labelOf(text);
  if (!label || !(/^(REQ|VAL)[-_]?\d/i.test(label.name) || /^(REQ-|VAL-|[A-Z]{1,12}-\d)/.test(label.name))) return null;
  // A wrapped sentence may go on with an ID, but not with an ID and a separator.
  return /[:：–—]|\s-/.test(text.slice(0, label.restAt)) ? label.name : null;
}

/** The IDs of one document. They are the same whatever their case. */
export class Ids {
  readonly #lines = new Map<string, number>();

  constructor(private readonly problems: Problems) {}

  has(id: string): boolean {
    return this.#lines.has(id.toUpperCase());
  }

  /** Reads and takes the ID with which an item begins. */
  claim({ text, line }: Line, example: string): ItemLabel | null {
    const label = labelOf(text);
    if (!label) {
      this.problems.add(line, `The item ${quote(text)} has no ID.`, `Write it as "- ${example}".`);
      return null;
    }
    const id = label.name;
    const earlier = this.#lines.get(id.toUpperCase());
    if (id.length > LIMITS.idChars) {
      const message = `The ID ${quote(id)} is longer than ${LIMITS.idChars} characters.`;
      this.problems.add(line, message, 'Shorten it.', 'limit_exceeded');
      return null;
    }
    if (earlier !== undefined) {
      this.problems.add(line, `The ID ${id} is already used on line ${earlier}.`, 'Give each item an ID of its own.');
    }
    this.#lines.set(id.toUpperCase(), earlier ?? line);
    return label;
  }
}

/** What stands for the command of a held-out validation wherever an agent can read it. */
export const WITHHELD = '(held out)';

const EXAMPLE = 'VAL-1: `npm test`';

const SUB_ITEMS = {
  covers: written('requirement IDs, separated by commas'),
  timeout: duration,
  report: written('a file or glob'),
  expect: oneOf('pass', 'red-first', 'no-worse'),
  cwd: written('a folder'),
  retries: countFrom(0),
  reuse: toggle,
  'held-out': toggle,
  shell: toggle,
};
const isSubItem = setsKeyOf(SUB_ITEMS);
const INLINE_SUB_ITEM = /\b(covers|timeout|report|expect|cwd|retries|reuse|held[-_ ]out|shell)[*_]{0,2}\s?[:=]/i;

export interface WrittenValidation {
  readonly validation: Validation;
  readonly line: number;
  /** Where the document says what runs: the command, `cwd` and `report`. */
  readonly revealing: ReadonlyArray<TextRange>;
}

interface Context {
  readonly problems: Problems;
  readonly ids: Ids;
  /** By upper-case ID. Null in a document that has no requirements to cover. */
  readonly requirements: ReadonlyMap<string, Obligation> | null;
}

export const isValidationLine = (text: string): boolean =>
  evidentId(text) !== null ||
  isSubItem(text) ||
  (/^[*_]{0,2}[A-Z]{2}/.test(text) && /^`/.test(labelOf(text)?.rest ?? ''));

export function readValidations(
  entries: ReadonlyArray<MarkdownEntry>,
  context: Context,
): ReadonlyArray<WrittenValidation> {
  const items = itemsIn(entries, context.problems);
  const loose = entries.find(({ role, text }) => role === 'prose' && /^(?:run:? )?`/i.test(text));
  if (loose) context.problems.add(loose.line, `${quote(loose.text)} has no ID.`, `Write it as "- ${EXAMPLE}".`);
  return items.flatMap((item) => readValidation(item, context) ?? []);
}

function readValidation(item: MarkdownEntry, context: Context): WrittenValidation | null {
  const { problems, ids } = context;
  const { line } = item;
  // An upper-case REPORT or SHELL is an ID.
  if (isSubItem(item.text) && !/^[*_`]{0,4}[A-Z]{2}/.test(item.text)) {
    problems.add(line, `${quote(item.text)} belongs to no validation.`, 'Indent it below one, by two spaces.');
    return null;
  }
  const label = ids.claim(item, EXAMPLE);
  const found = label && commandOf(item, label.restAt, problems);
  const set = readSettings(item.children, SUB_ITEMS, problems);
  const covers = set.covers ? coveredIds(set.covers, context) : [];
  const cwd = set.cwd ? projectPath(bare(set.cwd.value), set.cwd.line, problems) : '.';
  const report = set.report ? projectPath(bare(set.report.value), set.report.line, problems, cwd) : null;
  if (!label || !found) return null;

  const inline = INLINE_SUB_ITEM.exec(found.remarks)?.[1];
  if (inline)
    problems.add(line, `${inline} is not read on the command's line.`, 'Make it a sub-item, on a line below.');
  if (set.shell?.value === false && found.command !== WITHHELD) {
    const words = commandWords(found.command);
    if (Either.isLeft(words)) {
      const message = `${label.name} has shell: false, but its command has ${words.left}.`;
      problems.add(line, message, 'Quote what is meant literally, or remove shell: false.');
    }
  }
  const defaults = defaultValidation(label.name, found.command);
  const validation: Validation = {
    ...defaults,
    covers,
    report,
    cwd: cwd === '.' ? null : cwd,
    expect: set.expect?.value ?? defaults.expect,
    timeout_ms: set.timeout?.value ?? defaults.timeout_ms,
    retries: set.retries?.value ?? defaults.retries,
    reuse: set.reuse?.value ?? defaults.reuse,
    held_out: set['held-out']?.value ?? defaults.held_out,
    shell: set.shell?.value ?? defaults.shell,
  };
  return { validation, line, revealing: [found, set.cwd, set.report].filter((span) => span !== undefined) };
}

function coveredIds({ value, line }: Setting<string>, { problems, requirements }: Context): ReadonlyArray<string> {
  if (!requirements) {
    problems.add(line, 'covers has no meaning here: only a contract has requirements.', 'Remove it.');
    return [];
  }
  const names = value
    .normalize()
    .replace(/[‐‑–]/g, '-')
    .split(/[\s,;，、&*`[\]]+/)
    .map((name) => name.replace(/^_{1,2}|[_.]{1,3}$/g, ''))
    .filter((name) => name !== '' && name !== 'and');
  const unknown = names.filter((name) => !requirements.has(name.toUpperCase()));
  if (unknown.length > 0) {
    const known = some(Array.from(requirements.values(), ({ id }) => id));
    const hint = known ? `The requirements are ${known}.` : 'Add it under "## Requirement IDs".';
    problems.add(line, `covers names an unknown requirement: ${quote(some(unknown))}.`, hint);
  }
  return [...new Set(names.flatMap((name) => requirements.get(name.toUpperCase())?.id ?? []))];
}

/** A command, where it is written, and the remarks around it. */
interface WrittenCommand extends TextRange {
  readonly command: string;
  readonly remarks: string;
}

/** What may stand before a command in backticks: nothing, "Run", or a description and a separator. */
const LEAD_IN = /(?:^|[:：–—(]|\s-|\b(?:runs?|via|with))[\s*_]{0,40}$/i;

/** The command of an item, from offset `from` of its text on: in backticks, in a fenced block below it, or bare. */
export function commandOf(item: MarkdownEntry, from: number, problems: Problems): WrittenCommand | null {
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

function findCommand(item: MarkdownEntry, from: number): WrittenCommand | string {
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
