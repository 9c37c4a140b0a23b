import * as Either from 'effect/Either';
import { defaultValidation, type Obligation, type Validation } from '../spec/contract.ts';
import { some } from '../text.ts';
import { commandOf } from './command-item.ts';
import { commandWords } from './command-words.ts';
import { evidentId, type Ids } from './ids.ts';
import { bare, labelOf, type Span } from './markdown/inline.ts';
import { type Entry, itemsIn } from './markdown/sections.ts';
import { projectPath } from './paths.ts';
import { type Problems, quote } from './problems.ts';
import { countFrom, duration, oneOf, readSettings, type Setting, setsKeyOf, toggle, written } from './settings.ts';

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
  readonly revealing: ReadonlyArray<Span>;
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

export function readValidations(entries: ReadonlyArray<Entry>, context: Context): ReadonlyArray<WrittenValidation> {
  const items = itemsIn(entries, context.problems);
  const loose = entries.find(({ role, text }) => role === 'prose' && /^(?:run:? )?`/i.test(text));
  if (loose) context.problems.add(loose.line, `${quote(loose.text)} has no ID.`, `Write it as "- ${EXAMPLE}".`);
  return items.flatMap((item) => readValidation(item, context) ?? []);
}

function readValidation(item: Entry, context: Context): WrittenValidation | null {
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
