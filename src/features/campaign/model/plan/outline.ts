import { type Line, titleKey } from '../../../../core/documents/markdown.ts';
import { bare, codeSpans, keyOf } from '../../../../core/documents/markdown-inline.ts';
import { isCommandLike } from '../../../../core/documents/misplaced.ts';
import { type FeatureField, featureField, featureTypo, onlyDescribes, planField, readVerification } from './fields.ts';

export interface PlanLabel {
  readonly key: string;
  readonly rest: string;
}

/** `key: value`, or a key alone as a heading or in bold. */
export function labelIn({ role, text }: Line): PlanLabel | null {
  if (role === 'code' || role === 'row') return null;
  const label = keyOf(text.replace(/^([\w *]{1,30})\(s\)/, '$1').replace(/^(\W{0,2}scope) ?[(/](in|out)\)?/i, '$1 $2'));
  if (label) return { key: label.name, rest: label.rest.trim() };
  return role === 'heading' || /^(\*\*|__)[^*_]+\1$/.test(text) ? { key: text, rest: '' } : null;
}

/** These labels as often introduce advice, so they count only before a command. */
const MAY_VERIFY = /^(?:tests?|checks?|run|done_when|acceptance)$/i;

/** `outer` is the field below whose label this one stands. */
export function featureFieldOf({ key, rest }: PlanLabel, outer: FeatureField | null = null): FeatureField | undefined {
  if (outer === 'scope_in' && /^(?:in|out)$/.test(key)) return featureField(`scope_${key}`);
  if (MAY_VERIFY.test(key) && readVerification(rest).commands.length > 0) return 'verification';
  const field = featureField(key);
  return field === 'name' ? undefined : field;
}

function fieldNamedBy(line: Line): FeatureField | undefined {
  const label = labelIn(line);
  return label ? featureFieldOf(label) : undefined;
}

export const isCheck = (line: Line): boolean =>
  /^(?:verification|commands|manual_checks)$/.test(fieldNamedBy(line) ?? '');

const isSetting = (line: Line): boolean => planField(labelIn(line)?.key ?? '') !== undefined;

/** The key that a line's label is a typo for. */
export function typoIn(line: Line): string | undefined {
  const label = labelIn(line);
  // Any heading is a label, and may as well be the name of a feature.
  const typo = label && (line.role !== 'heading' || label.key.length > 7) && featureTypo(label.key);
  return typo && !onlyDescribes(typo) && !/^(?:claim|paths?|files|state|deps|scope|manual)$/.test(typo)
    ? typo
    : undefined;
}

/** A line that opens with a known label stands alone, though Markdown runs it into the paragraph above. */
export function joinWraps(lines: ReadonlyArray<Line>): ReadonlyArray<Line> {
  const joined: Line[] = [];
  for (const line of lines) {
    const last = joined.at(-1);
    if (line.role !== 'wrap' || !last) joined.push(line);
    else if (fieldNamedBy(line) || isSetting(line) || typoIn(line)) joined.push({ ...line, role: 'prose' });
    else joined[joined.length - 1] = { ...last, text: `${last.text}\n${line.text}`, end: line.end };
  }
  return joined;
}

const CODE = String.raw`[A-Z]{1,12}-\d+`;
const SEPARATOR = String.raw`\s{0,8}[:：.)–—]|\s{1,8}-+\s`;
const WITH_ID = [
  new RegExp(
    String.raw`^(?:feature|task)[\s#:]+\[?(?<id>F\d+|${CODE}|\d+(?:\.\d+)*)\]?(?:${SEPARATOR}|\s|$)(?<name>.*)`,
    'is',
  ),
  new RegExp(String.raw`^(?:\d+[.)]\s)?[[\x60]?(?<id>F\d+)[\]\x60]?(?:${SEPARATOR}|\s|$)(?<name>.*)`, 'is'),
  // Without its separator or bracket, this would be a name such as "UTF-8 support".
  new RegExp(String.raw`^\[?(?<id>${CODE})(?:\]?(?:${SEPARATOR})|\])(?<name>.*)`, 's'),
  /^(?<name>.*\S)\s[([](?<id>F\d+)[)\]]$/s,
];
const NUMBERED = /^(?<id>\d+)[.):]\s(?<name>.*)/s;

const withoutBold = (text: string): string => text.replace(/\*\*(?![/*])|^__|__(?=$|[\s:])/g, '');

interface Title {
  readonly id: string;
  readonly name: string;
  /** A mere number does not count: any section may have one. */
  readonly hasId: boolean;
}

export function titleIn(text: string): Title {
  const title = withoutBold(text).replace(/^\[[ xX]\]\s*/, '');
  const withId = WITH_ID.map((pattern) => pattern.exec(title)?.groups).find(Boolean);
  const { id = '', name = title.replace(/^feature\s?[:–—]/i, '') } = withId ?? NUMBERED.exec(title)?.groups ?? {};
  return { id, name: bare(name), hasId: withId !== undefined };
}

const BEFORE_CHECK = /(?:[:：–—(]|\s-|[\s(–—-]{1,4}(?:verify|run):?)\s{0,4}$/i;

/** Cuts an item before the commands with which it ends. */
export function splitItem(text: string): { readonly title: string; readonly check: string } {
  const leadsIn = (start: number) => BEFORE_CHECK.test(withoutBold(text.slice(Math.max(0, start - 20), start)));
  const span = codeSpans(text).find(({ start }) => leadsIn(start));
  const check = span ? text.slice(span.start).replace(/`\)$/, '`') : '';
  if (!span || readVerification(check).commands.length === 0) return { title: text, check: '' };
  return { title: withoutBold(text.slice(0, span.start)).replace(BEFORE_CHECK, '').replace(/:$/, ''), check };
}

export const endsInCommand = (text: string): boolean =>
  readVerification(splitItem(text).check).commands.some(isCommandLike);

const LISTS =
  /^(?:(?:campaign|project|implementation|feature) )?(?:plan|campaign|feature|task|todo|checklist|roadmap)$/;
const REMARKS =
  /^(?:(?:non )?goal|objective|overview|summary|introduction|background|context|note|risk|assumption|constraint|reference|appendix|(?:open )?question|(?:out of )?scope|dependencie|verification|definition of done)$/;

/** Whether a heading is about the plan as a whole. */
const isRemark = (text: string): boolean => REMARKS.test(titleKey(text));

export const namesSomething = (text: string): boolean => !isRemark(text) && !LISTS.test(titleKey(text));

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
