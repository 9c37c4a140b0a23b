import * as Either from 'effect/Either';
import { isNone, type Line, readLines } from '../../../../core/documents/markdown.ts';
import { bare } from '../../../../core/documents/markdown-inline.ts';
import { isCommandLike } from '../../../../core/documents/misplaced.ts';
import { type Parsed, Problems, quote, type Source } from '../../../../core/documents/source.ts';
import {
  type FeatureField,
  featureField,
  isOnlyCode,
  onlyDescribes,
  type PlanField,
  planField,
  planTypo,
  readVerification,
  spansIn,
  type Written,
  type WrittenPlan,
} from './fields.ts';
import {
  type Block,
  endsInCommand,
  featureFieldOf,
  featuresIn,
  isCheck,
  joinWraps,
  labelIn,
  namesSomething,
  type PlanLabel,
  type PlanLine,
  splitItem,
  titleIn,
  typoIn,
} from './outline.ts';

/** A line without its label, and the field to which it belongs. */
interface Value<Field> {
  readonly field: Field | null;
  readonly line: Line;
  readonly text: string;
  readonly isLabelled: boolean;
}

/** Where a reading of one file puts what it refuses, and what it passes over. */
interface Report {
  readonly file: string;
  readonly problems: Problems;
  readonly unread: string[];
}

/** An item holds what is indented below it, a heading all up to the next, and a bare label the list that follows. */
function holds({ line: opener, text }: Value<unknown>, line: Line): boolean {
  if (opener.role === 'heading') return line.role !== 'heading' || line.depth > opener.depth;
  if (line.role === 'heading') return false;
  // Below a label that has its value, a fenced block is only an example.
  if (line.role === 'code') return text === '';
  if (line.depth >= opener.depth + 2) return true;
  return text === '' && opener.role === 'prose' && (line.role === 'item' || isOnlyCode(line.text));
}

function valuesIn<Field>(
  lines: ReadonlyArray<Line>,
  fieldOf: (label: PlanLabel, outer: Field | null) => Field | undefined,
): ReadonlyArray<Value<Field>> {
  const open: Array<Value<Field>> = [];
  return lines.map((line) => {
    for (let top = open.at(-1); top && !holds(top, line); top = open.at(-1)) open.pop();
    const outer = open.at(-1)?.field ?? null;
    const label = labelIn(line);
    const field = label && fieldOf(label, outer);
    if (!label || !field) return { field: outer, line, text: line.text, isLabelled: false };
    const value = { field, line, text: label.rest, isLabelled: true };
    open.push(value);
    return value;
  });
}

/** Without `set -e`, only the last line of a block could fail. */
function scriptOf(block: string): string {
  const script = block.replace(/^\$ /gm, '');
  return script.includes('\n') ? `set -e\n${script}` : script;
}

/** Whether a line, after its label if it has one, is a command and no more. */
const isBareCommand = (line: Line, rest: string): boolean =>
  line.role === 'code'
    ? isCommandLike(line.text.replace(/^\$ /, ''))
    : isOnlyCode(rest) && spansIn(rest).some(({ code }) => isCommandLike(code));

const LACKS_COLON = /^(?:verify `|depends on [`#]?\w{0,12}[ -]?\d|priority p?\d)/i;

const reportTypo = ({ line, text }: Line, meant: string, problems: Problems): void =>
  problems.add(line, `The key of ${quote(text)} is not known.`, `Did you mean "${meant}"?`);

/** To take such a line for description would drop a check or a dependency that its author meant to set. */
function reportUnread(line: Line, problems: Problems): void {
  const typo = typoIn(line);
  const isCommand = isBareCommand(line, labelIn(line)?.rest ?? line.text);
  const keyOfRow = line.role === 'row' ? featureField(line.text.split('|').find(Boolean) ?? '') : undefined;
  if (keyOfRow === 'verification' || keyOfRow === 'dependencies') {
    problems.add(line.line, 'A table is not read here.', 'Write each row as a list item: "- key: value".');
  } else if (typo) {
    reportTypo(line, typo.replaceAll('_', ' '), problems);
  } else if (line.role === 'item' && (isCommand || LACKS_COLON.test(line.text.replaceAll('**', '')))) {
    problems.add(
      line.line,
      `${quote(line.text)} is not read.`,
      'Write it as "- key: value", as in "- verify: `npm test`".',
    );
  }
}

const MAY_ORDER = /^(?:requires?|needs|after|prerequisites?|blocks|before|waits_for|dependents?)$/;

/** Description that its author may have meant to take effect: an order among features, or a command. */
function seemsMeant(line: Line): boolean {
  const label = line.role === 'heading' ? null : labelIn(line);
  const rest = label?.rest ?? line.text;
  if (label && (MAY_ORDER.test(label.key) || planField(label.key)?.endsWith('_command'))) return !isNone(rest);
  return isBareCommand(line, rest);
}

function asMarkdown({ line, text, isLabelled }: Value<unknown>): string {
  if (line.role === 'code') return `\`\`\`\n${text}\n\`\`\``;
  return line.role === 'item' && !isLabelled ? `- ${text}` : text;
}

function checkIn({ field, line, text }: Value<FeatureField>, problems: Problems): Omit<Written, 'place'> {
  if (line.role === 'code') return { field: 'commands', text: scriptOf(text) };
  if (!text.includes('`')) return { field: field ?? 'verification', text: text.replaceAll('\n', ' ') };
  if (spansIn(text).length === 0)
    problems.add(line.line, `A backtick in ${quote(text)} is never closed.`, 'Put the command between two.');
  return { field: 'verification', text };
}

/** The values in the lines of one feature. Whatever belongs to no field describes it. */
function featureValues(lines: ReadonlyArray<Line>, report: Report): ReadonlyArray<Written> {
  const { file, problems, unread } = report;
  return valuesIn<FeatureField>(lines, featureFieldOf).flatMap((value): Written | [] => {
    const { field, line, text, isLabelled } = value;
    const place = `${file}:${line.line}`;
    if (text === '') return [];
    if (field === null || field === 'description') {
      if (!isLabelled) reportUnread(line, problems);
      if (field === null && seemsMeant(line)) unread.push(`${place}: ${quote(line.text)} is read only as description.`);
      return { field: 'description', text: asMarkdown(value), place };
    }
    if (field !== 'verification' && field !== 'commands') return { field, text: text.replaceAll('\n', ' '), place };
    const isLeadIn = /^[^`]*:$/.test(text);
    return isLeadIn ? [] : { ...checkIn(value, problems), place };
  });
}

/** Outside the features, a command or a feature's key has no effect. Prose is commentary. */
function reportOutside(line: Line, { file, problems, unread }: Report): void {
  const label = line.role === 'heading' ? null : labelIn(line);
  const typo = label && planTypo(label.key);
  const isCommand = isBareCommand(line, label?.rest ?? line.text);
  if (typo && !onlyDescribes(typo)) {
    reportTypo(line, typo, problems);
  } else if (isCommand || (label && featureField(label.key) && !onlyDescribes(label.key))) {
    unread.push(`${file}:${line.line}: ${quote(line.text)} belongs to no feature, and is not read.`);
  }
}

/** What the lines outside the features say of the plan. */
function planValues(lines: ReadonlyArray<Line>, report: Report): ReadonlyArray<Written<PlanField>> {
  return valuesIn<PlanField>(lines, ({ key }) => planField(key)).flatMap(({ field, line, text, isLabelled }) => {
    if (field === null) reportOutside(line, report);
    if (field === null || text === '' || isNone(text)) return [];
    const at = (value: string): Written<PlanField> => ({ field, text: value, place: `${report.file}:${line.line}` });
    if (!field.endsWith('_command')) return at(bare(text));
    if (line.role === 'code') return at(scriptOf(text));
    // Under a heading, sentences are advice for people.
    const commands = isLabelled || isOnlyCode(text) ? readVerification(text).commands : [];
    if (isLabelled && commands.length === 0)
      report.problems.add(line.line, `${quote(line.text)} has no command.`, 'Put it in backticks.');
    return commands.map(at);
  });
}

export function readMarkdownPlan(source: Source): Parsed<WrittenPlan> {
  const { file, text } = source;
  return Either.flatMap(readLines(source), (read) => {
    const problems = new Problems(file);
    const lines = joinWraps(read).map((line) => withCheckbox(line, text));
    const blocks = featuresIn(lines);
    const taken = new Set(blocks.flatMap(({ head, body }) => [head, ...body]).map(({ line }) => line));
    const rest = lines.filter(({ line }) => !taken.has(line));
    reportOrphans(rest, problems);
    const report: Report = { file, problems, unread: [] };
    const settings = planValues(rest, report);
    const hasGoal = settings.some(({ field }) => field === 'goal');
    return problems.or({
      settings: hasGoal ? settings : [...settings, ...goalInTitle(rest[0], file)],
      features: blocks.map((block) => readFeature(block, report)),
      unread: report.unread,
    });
  });
}

/** An item's text begins after its checkbox, and a heading's with it. */
function withCheckbox(line: Line, text: string): PlanLine {
  const before = line.role === 'item' ? text.slice(Math.max(0, line.start - 12), line.start) : '';
  const mark = (line.role === 'heading' ? /^\[([ xX])\]/.exec(line.text) : /\[([ xX]?)\]\s*$/.exec(before))?.[1];
  return { ...line, isTicked: mark === undefined ? null : mark.trim() !== '' };
}

function readFeature({ head, body }: Block, report: Report): ReadonlyArray<Written> {
  const { title, check } = head.role === 'item' ? splitItem(head.text) : { title: head.text, check: '' };
  const { id, name } = titleIn(title);
  const values = featureValues(body, report);
  const unlessSet = (field: FeatureField, text: string) => (values.some((value) => value.field === field) ? '' : text);
  const fromHead: ReadonlyArray<readonly [FeatureField, string]> = [
    ['id', unlessSet('id', id)],
    ['name', name],
    ['verification', check],
    ['status', unlessSet('status', head.isTicked ? 'done' : '')],
  ];
  const place = `${report.file}:${head.line}`;
  return [...fromHead.flatMap(([field, text]) => (text ? { field, text, place } : [])), ...values];
}

function goalInTitle(top: Line | undefined, file: string): ReadonlyArray<Written<PlanField>> {
  if (top?.role !== 'heading' || top.depth > 1 || !namesSomething(top.text)) return [];
  return [{ field: 'goal', text: bare(top.text).replace(/^(?:plan|campaign)\s?[:–—]\s*/i, ''), place: file }];
}

function reportOrphans(lines: ReadonlyArray<PlanLine>, problems: Problems): void {
  const hint = 'Put it under a heading such as "## F001: Name".';
  for (const line of lines) {
    const isOrphan = line.role !== 'heading' && (isCheck(line) || (line.isTicked !== null && endsInCommand(line.text)));
    if (isOrphan) problems.add(line.line, `${quote(line.text)} belongs to no feature.`, hint);
  }
}
