import * as Either from 'effect/Either';
import { bare, codeSpans } from '../documents/markdown/inline.ts';
import { type Line, readLines } from '../documents/markdown/lines.ts';
import { isNone, titleKey } from '../documents/markdown/sections.ts';
import { Problems, quote } from '../documents/problems.ts';
import type { Parsed, Source } from '../documents/source.ts';
import type { FeatureField, PlanField, Written, WrittenPlan } from './fields.ts';
import { featureValues, fieldNamedBy, isSetting, joinWraps, scriptOf, settingsIn } from './markdown-fields.ts';
import { isOnlyCode } from './spans.ts';
import { isCommandLike, readVerification } from './verification.ts';

/** A heading or a list item, with the lines that belong to it. */
interface Block {
  readonly head: Line;
  readonly body: Line[];
}

const ID = String.raw`F\d+|[A-Z]{1,12}-\d+`;
const SEPARATOR = String.raw`\s*[:：.)–—]\s*|\s+-+\s+|\s+|$`;
const WITH_ID = [
  new RegExp(String.raw`^(?:feature|task)[\s#:]+\[?(?<id>${ID}|\d+(?:\.\d+)*)\]?(?:${SEPARATOR})(?<name>.*)`, 'is'),
  new RegExp(String.raw`^(?:\d+[.)]\s)?[[\x60]?(?<id>f\d+|${ID})[\]\x60]?(?:${SEPARATOR})(?<name>.*)`, 's'),
  /^(?<name>.*\S)\s[([](?<id>F\d+)[)\]]$/s,
];
const NUMBERED = /^(?<id>\d+)[.):]\s+(?<name>.*)/s;

/** The parts of a plan that are about it as a whole. */
const GENERAL =
  /^(?:(?:campaign|project|implementation|feature) )?(?:plan|campaign|feature|task|todo|checklist|roadmap|goal|non goal|objective|overview|summary|introduction|background|context|note|risk|assumption|constraint|reference|appendix|(?:open )?question|(?:out of )?scope|dependencie|verification|definition of done)$/;

function titleIn({ text }: Line): { readonly id?: string; readonly name: string; readonly hasId: boolean } {
  const title = text.replace(/\*\*(?![/*])|^__|__(?=$|[\s:])/g, '').replace(/^\[[ xX]\]\s*/, '');
  const withId = WITH_ID.map((pattern) => pattern.exec(title)?.groups).find(Boolean);
  const { id, name = title.replace(/^feature\s?[:–—]\s*/i, '') } = withId ?? NUMBERED.exec(title)?.groups ?? {};
  return { id, name: bare(name), hasId: withId !== undefined };
}

const isCheck = (line: Line): boolean => /^(?:verification|commands|manual_checks)$/.test(fieldNamedBy(line) ?? '');

/** A heading such as `### Verification` stays in the section above it. */
function sectionsIn(lines: ReadonlyArray<Line>): ReadonlyArray<Block> {
  const sections: Block[] = [{ head: { role: 'prose', text: '', line: 0, depth: 7, start: 0, end: 0 }, body: [] }];
  for (const line of lines) {
    const open = sections.at(-1);
    const isField = line.depth > (open?.head.depth ?? 0) && fieldNamedBy(line) !== undefined;
    const isMakeshift = line.role === 'prose' && /^(?:\*\*|#)/.test(line.text) && titleIn(unhashed(line)).hasId;
    if (isMakeshift) sections.push({ head: { ...unhashed(line), role: 'heading', depth: 6 }, body: [] });
    else if (line.role === 'heading' && !isField) sections.push({ head: line, body: [] });
    else open?.body.push(line);
  }
  return sections;
}

const unhashed = (line: Line): Line => ({ ...line, text: line.text.replace(/^#+/, '') });

/** Whether a section has a check of its own, and not only those of a checklist's items. */
function hasCheck({ body }: Block): boolean {
  const margin = body.find(({ role }) => role === 'item')?.depth ?? 0;
  return body.some((line) => isCheck(line) && (line.role === 'heading' || line.depth < margin + 2));
}

/** A heading is a feature if it has an ID or a check. Beside one that has no ID, it is one that lacks its check. */
function headingFeatures(sections: ReadonlyArray<Block>): ReadonlyArray<Block> {
  const hasId = ({ head }: Block) => titleIn(head).hasId;
  const mayBe = ({ head }: Block) => head.role === 'heading' && !GENERAL.test(titleKey(head.text));
  const isEvident = (section: Block) => hasId(section) || (mayBe(section) && hasCheck(section));
  const isGroup = (section: Block, next: Block | undefined) =>
    next !== undefined &&
    next.head.depth > section.head.depth &&
    (hasId(section) ? hasId(next) && !hasCheck(section) : isEvident(next));
  const features: Block[] = [];
  const plainDepths = new Set(
    sections
      .filter((it, at) => !hasId(it) && isEvident(it) && !isGroup(it, sections[at + 1]))
      .map(({ head }) => head.depth),
  );
  const isBare = !sections.some(hasId);
  let open: Block | null = null;
  for (const [index, section] of sections.entries()) {
    const { head, body } = section;
    const isSibling = isBare && plainDepths.has(head.depth) && mayBe(section) && !isSetting(head);
    if (open && head.depth > open.head.depth && !hasId(section)) {
      for (const line of [head, ...body]) open.body.push(line);
    } else if (
      (isEvident(section) || isSibling) &&
      !isGroup(section, sections[index + 1]) &&
      !(index === 1 && !isEvident(section))
    ) {
      open = { head, body: [...body] };
      features.push(open);
    } else {
      open = null;
    }
  }
  return features;
}

/** `Name: \`command\``, cut before the commands with which it ends. */
function splitItem(text: string): { readonly title: string; readonly check: string } {
  const lead = /(?:[:：–—]|\s-|\()\s?(?:(?:verify|run):?\s)?$/i;
  const span = codeSpans(text).find(({ start }) =>
    lead.test(text.slice(Math.max(0, start - 20), start).replace(/\*\*/g, '')),
  );
  const check = span ? text.slice(span.start).replace(/`\)$/, '`') : '';
  if (!span || readVerification(check).commands.length === 0) return { title: text, check: '' };
  const title = text
    .slice(0, span.start)
    .replace(/\*\*(?![/*])/g, '')
    .replace(lead, '');
  return { title: title.replace(/[\s(:–—-]{1,8}(?:verify)?$/i, ''), check };
}

const checkboxOf = ({ start }: Line, source: Source): string | undefined =>
  /\[([ xX]?)\]\s*$/.exec(source.text.slice(Math.max(0, start - 12), start))?.[1];

const endsInCommand = ({ text }: Line): boolean => readVerification(splitItem(text).check).commands.some(isCommandLike);

/** The outermost items of a section, if any of them is plainly a feature. */
function listFeatures({ body }: Block, source: Source): ReadonlyArray<Block> {
  const items: Block[] = [];
  let open: Block | null = null;
  for (const line of body) {
    if (open && line.role !== 'heading' && line.depth >= open.head.depth + 2) {
      open.body.push(line);
    } else {
      open = line.role === 'item' && !isSetting(line) && !fieldNamedBy(line) ? { head: line, body: [] } : null;
      if (open) items.push(open);
    }
  }
  const isFeature = ({ head, body }: Block) =>
    checkboxOf(head, source) !== undefined || titleIn(head).hasId || endsInCommand(head) || body.some(isCheck);
  return items.some(isFeature) ? items : [];
}

function readFeature({ head, body }: Block, source: Source, problems: Problems): ReadonlyArray<Written> {
  const { title, check } = splitItem(head.text);
  const { id = '', name } = titleIn({ ...head, text: title });
  const values = featureValues(body, source.file, problems);
  const isTicked = /x/i.test(checkboxOf(head, source) ?? '') || /^\[x\]/i.test(head.text);
  const status = isTicked && !values.some(({ field }) => field === 'status') ? 'done' : '';
  const ownId = values.some(({ field }) => field === 'id') && /^\d+$/.test(id) ? '' : id;
  const fromHead: Array<[FeatureField, string]> = [
    ['id', ownId],
    ['name', name],
    ['verification', check],
    ['status', status],
  ];
  const place = `${source.file}:${head.line}`;
  return [...fromHead.flatMap(([field, text]) => (text ? { field, text, place } : [])), ...values];
}

function readSettings(lines: ReadonlyArray<Line>, file: string, problems: Problems): ReadonlyArray<Written<PlanField>> {
  const settings = settingsIn(lines).flatMap(({ field, line, text, isLabelled }) => {
    if (field === null || text === '' || isNone(text)) return [];
    const at = (value: string): Written<PlanField> => ({ field, text: value, place: `${file}:${line.line}` });
    if (!field.endsWith('_command')) return at(text.replaceAll('\n', ' '));
    if (line.role === 'code') return at(scriptOf(text));
    // Under a heading, sentences are advice for people.
    const commands = isLabelled || isOnlyCode(text) ? readVerification(text).commands : [];
    if (isLabelled && commands.length === 0)
      problems.add(line.line, `${quote(line.text)} has no command.`, 'Put it in backticks.');
    return commands.map(at);
  });
  const [top] = lines;
  const isTitle = top?.role === 'heading' && top.depth === 1 && !GENERAL.test(titleKey(top.text));
  if (!isTitle || settings.some(({ field }) => field === 'goal')) return settings;
  return [
    ...settings,
    { field: 'goal', text: bare(top.text).replace(/^(?:plan|campaign)\s?[:–—]\s*/i, ''), place: file },
  ];
}

export function readMarkdownPlan(source: Source): Parsed<WrittenPlan> {
  return Either.flatMap(Either.map(readLines(source), joinWraps), (lines) => {
    const problems = new Problems(source.file);
    const sections = sectionsIn(lines);
    const underHeadings = headingFeatures(sections);
    const blocks =
      underHeadings.length > 0
        ? underHeadings
        : sections.flatMap((section) =>
            isSetting(section.head) &&
            section.head.depth > 1 &&
            !section.body.some((line) => checkboxOf(line, source) !== undefined)
              ? []
              : listFeatures(section, source),
          );
    const taken = new Set(blocks.flatMap(({ head, body }) => [head, ...body]).map(({ line }) => line));
    const rest = lines.filter(({ line }) => !taken.has(line));
    for (const line of rest) {
      const isStray =
        line.role !== 'heading' && (isCheck(line) || (checkboxOf(line, source) !== undefined && endsInCommand(line)));
      if (isStray)
        problems.add(
          line.line,
          `${quote(line.text)} belongs to no feature.`,
          'Put it under a heading such as "## F001: Name", or indent it below an item.',
        );
    }
    const settings = readSettings(rest, source.file, problems);
    return problems.or({ settings, features: blocks.map((block) => readFeature(block, source, problems)) });
  });
}
