import * as Either from 'effect/Either';
import { type Line, readLines } from '../../../../core/documents/markdown.ts';
import { bare } from '../../../../core/documents/markdown-inline.ts';
import { type Parsed, Problems, quote, type Source } from '../../../../core/documents/source.ts';
import type { FeatureField, PlanField, Written, WrittenPlan } from '../fields.ts';
import { isCheck, joinWraps } from './labels.ts';
import { type Block, featuresIn, type PlanLine } from './outline.ts';
import { endsInCommand, namesSomething, splitItem, titleIn } from './titles.ts';
import { featureValues, planValues } from './values.ts';

export function readMarkdownPlan(source: Source): Parsed<WrittenPlan> {
  const { file, text } = source;
  return Either.flatMap(readLines(source), (read) => {
    const problems = new Problems(file);
    const lines = joinWraps(read).map((line) => withCheckbox(line, text));
    const blocks = featuresIn(lines);
    const taken = new Set(blocks.flatMap(({ head, body }) => [head, ...body]).map(({ line }) => line));
    const rest = lines.filter(({ line }) => !taken.has(line));
    reportStrays(rest, problems);
    const unread: string[] = [];
    const settings = planValues(rest, file, problems, unread);
    const hasGoal = settings.some(({ field }) => field === 'goal');
    return problems.or({
      settings: hasGoal ? settings : [...settings, ...goalInTitle(rest[0], file)],
      features: blocks.map((block) => readFeature(block, file, problems, unread)),
      unread,
    });
  });
}

/** An item's text begins after its checkbox, and a heading's with it. */
function withCheckbox(line: Line, text: string): PlanLine {
  const before = line.role === 'item' ? text.slice(Math.max(0, line.start - 12), line.start) : '';
  const mark = (line.role === 'heading' ? /^\[([ xX])\]/.exec(line.text) : /\[([ xX]?)\]\s*$/.exec(before))?.[1];
  return { ...line, isTicked: mark === undefined ? null : mark.trim() !== '' };
}

function readFeature(
  { head, body }: Block,
  file: string,
  problems: Problems,
  unread: string[],
): ReadonlyArray<Written> {
  const { title, check } = head.role === 'item' ? splitItem(head.text) : { title: head.text, check: '' };
  const { id, name } = titleIn(title);
  const values = featureValues(body, file, problems, unread);
  const unlessSet = (field: FeatureField, text: string) => (values.some((value) => value.field === field) ? '' : text);
  const fromHead: ReadonlyArray<readonly [FeatureField, string]> = [
    ['id', unlessSet('id', id)],
    ['name', name],
    ['verification', check],
    ['status', unlessSet('status', head.isTicked ? 'done' : '')],
  ];
  const place = `${file}:${head.line}`;
  return [...fromHead.flatMap(([field, text]) => (text ? { field, text, place } : [])), ...values];
}

function goalInTitle(top: Line | undefined, file: string): ReadonlyArray<Written<PlanField>> {
  if (top?.role !== 'heading' || top.depth > 1 || !namesSomething(top.text)) return [];
  return [{ field: 'goal', text: bare(top.text).replace(/^(?:plan|campaign)\s?[:–—]\s*/i, ''), place: file }];
}

function reportStrays(lines: ReadonlyArray<PlanLine>, problems: Problems): void {
  const hint = 'Put it under a heading such as "## F001: Name".';
  for (const line of lines) {
    const isStray = line.role !== 'heading' && (isCheck(line) || (line.isTicked !== null && endsInCommand(line.text)));
    if (isStray) problems.add(line.line, `${quote(line.text)} belongs to no feature.`, hint);
  }
}
