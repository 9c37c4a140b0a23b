import type { Line } from '../../../../core/documents/markdown.ts';
import { fieldNamedBy, isCheck, isSetting } from './labels.ts';
import { endsInCommand, isRemark, namesSomething, titleIn } from './titles.ts';

export interface PlanLine extends Line {
  /** Null where there is no checkbox. */
  readonly isTicked: boolean | null;
}

/** A heading or a list item, with the lines that belong to it. */
export interface Block {
  readonly head: PlanLine;
  readonly body: PlanLine[];
}

const TOP: PlanLine = { role: 'prose', text: '', line: 0, depth: 7, start: 0, end: 0, isTicked: null };

const hasId = ({ head }: Block): boolean => titleIn(head.text).hasId;
const hasBox = ({ isTicked }: PlanLine): boolean => isTicked !== null;

/** `**F001: Name**` and `##F001` are headings to their authors, though not to Markdown. */
function asHeading(line: PlanLine): PlanLine | null {
  if (line.role === 'heading') return line;
  const text = line.text.replace(/^#+/, '');
  const isMakeshift = line.role === 'prose' && /^(?:#|\*\*.*\*\*$)/.test(line.text) && titleIn(text).hasId;
  return isMakeshift ? { ...line, role: 'heading', text, depth: line.text.length - text.length || 6 } : null;
}

/** A subheading such as `### Verification` stays in the section above it. */
function sectionsIn(lines: ReadonlyArray<PlanLine>): ReadonlyArray<Block> {
  let open: Block = { head: TOP, body: [] };
  const sections = [open];
  for (const line of lines) {
    const head = asHeading(line);
    if (head && !(head.depth > open.head.depth && fieldNamedBy(head))) {
      open = { head, body: [] };
      sections.push(open);
    } else {
      open.body.push(line);
    }
  }
  return sections;
}

/** Whether a section has a check of its own, and not only those of a checklist's items. */
function hasCheck({ head, body }: Block): boolean {
  if (head.depth === 1 && body.some(hasBox)) return false;
  const margin = body.find(({ role }) => role === 'item')?.depth ?? 0;
  return body.some((line) => isCheck(line) && !hasBox(line) && (line.role === 'heading' || line.depth < margin + 2));
}

const mayBeFeature = ({ head }: Block): boolean => head.role === 'heading' && namesSomething(head.text);
const isEvident = (section: Block): boolean => hasId(section) || (mayBeFeature(section) && hasCheck(section));

/** A title or a phase, which only holds features. */
function isGroup(section: Block, next: Block | undefined): boolean {
  if (!next || next.head.depth <= section.head.depth) return false;
  return hasId(section) ? hasId(next) && !hasCheck(section) : isEvident(next);
}

/** A heading is a feature if it has an ID or a check. Where none has an ID, the others at its level lack their checks. */
function headingFeatures(sections: ReadonlyArray<Block>): ReadonlyArray<Block> {
  const leaves = new Set(sections.filter((section, index) => !isGroup(section, sections[index + 1])));
  const levels = new Set(sections.some(hasId) ? [] : [...leaves].filter(isEvident).map(({ head }) => head.depth));
  const isTitle = (section: Block) => section === sections[1] && section.head.depth === 1;
  const lacksCheck = (section: Block) =>
    levels.has(section.head.depth) && mayBeFeature(section) && !isSetting(section.head) && !isTitle(section);
  const features: Block[] = [];
  let open: Block | null = null;
  for (const section of sections) {
    const { head, body } = section;
    if (open && head.depth > open.head.depth && !hasId(section)) {
      for (const line of [head, ...body]) open.body.push(line);
    } else {
      open = leaves.has(section) && (isEvident(section) || lacksCheck(section)) ? { head, body: [...body] } : null;
      if (open) features.push(open);
    }
  }
  return features;
}

/** The outermost items of a section, if any of them is plainly a feature. */
function listFeatures(section: Block): ReadonlyArray<Block> {
  const items: Block[] = [];
  let open: Block | null = null;
  for (const line of section.body) {
    const isField = !hasBox(line) && fieldNamedBy(line) !== undefined;
    if (open && line.role !== 'heading' && (isField || line.depth >= open.head.depth + 2)) {
      open.body.push(line);
    } else {
      open = line.role === 'item' && (hasBox(line) || !(isField || isSetting(line))) ? { head: line, body: [] } : null;
      if (open) items.push(open);
    }
  }
  const isAside = isRemark(section.head.text) || isSetting(section.head);
  const isFeature = (item: Block) =>
    item.body.some(isCheck) ||
    (isAside
      ? hasBox(item.head) && endsInCommand(item.head.text)
      : hasBox(item.head) || hasId(item) || endsInCommand(item.head.text));
  return items.some(isFeature) ? items : [];
}

/** A plan gives each feature a heading, or else is a list of them. */
export function featuresIn(lines: ReadonlyArray<PlanLine>): ReadonlyArray<Block> {
  const sections = sectionsIn(lines);
  const underHeadings = headingFeatures(sections);
  return underHeadings.length > 0 ? underHeadings : sections.flatMap(listFeatures);
}
