import * as Either from 'effect/Either';
import type { Contract, Obligation } from '../spec/work-spec.ts';
import {
  entriesUnder,
  type Line,
  type MarkdownEntry,
  obligationItems,
  readableLines,
  readDocument,
  readLines,
  reportTypos,
  type SectionRule,
  sectionsOf,
  statementOf,
  titleKey,
} from './markdown.ts';
import { labelOf, rewrite } from './markdown-inline.ts';
import { type Misplaced, misplacedCommands, reportMisplaced, warningsAbout } from './misplaced.ts';
import { isLonePath, pathList } from './paths.ts';
import { type Parsed, Problems, quote, type Source } from './source.ts';
import { evidentId, Ids, isValidationLine, readValidations, WITHHELD, type WrittenValidation } from './validations.ts';

const SECTIONS = {
  requirements: { titles: ['Requirement IDs', 'Requirements'], isItem: (text) => evidentId(text) !== null },
  validations: { titles: ['Validation IDs', 'Validations', 'Validation Commands'], isItem: isValidationLine },
  governance: { titles: ['Governance Artifacts', 'Governance Artefacts', 'Governance'], isItem: isLonePath },
  may_change: { titles: ['May Change'], isItem: isLonePath },
  checklist: { titles: ['Completion Checklist', 'Checklist', 'Definition of Done'] },
} satisfies Record<string, SectionRule>;

const STAGE = '(?:phase|milestone)';
const NUMBERED_STAGE = String.raw`${STAGE}[ #-]{0,2}(?:\d+|\b(?:[ivx]{1,4}|[a-f]|m\d+|one|two|three|four|five))\b`;
const STAGE_HEADING = new RegExp(
  String.raw`^[\W\d_]{0,12}(?:${NUMBERED_STAGE}|${STAGE}s?(?: ids| plan)?[*_]{0,2}(?:$|:| [(–—-])|\w+ milestones$|(?:implementation|delivery|project|rollout) phases$)`,
  'i',
);
const STAGE_LABEL = new RegExp(`^[*_]{0,2}${NUMBERED_STAGE}[*_]{0,2}(?:$|:| [–—-])`, 'i');

const SOUNDS_BINDING = /\b(?:acceptance|criteria|must|constraint|protected|carry|guard|execution|handoff)\b/;

export function parseContract(source: Source): Parsed<Contract> {
  return Either.flatMap(readContract(source), ({ contract, misplaced }) => {
    const problems = new Problems(source.file);
    reportMisplaced(misplaced, problems);
    return problems.or(contract);
  });
}

/** What a contract, or a task file that is none, holds that may be meant to bind and does not. */
export function unreadInContract(source: Source, isContract = true): ReadonlyArray<string> {
  const sections = sectionsOf(readableLines(source), SECTIONS);
  const commands = misplacedCommands(sections, ({ name }) => isContract && name !== null).map(homeInContract);
  const lists = sections.flatMap(({ name, heading, entries }): ReadonlyArray<Misplaced> => {
    const binds = isContract && !name && heading && SOUNDS_BINDING.test(titleKey(heading.text));
    return binds && entries.some(({ role }) => role === 'item') ? [{ ...heading, home: null, isPlain: false }] : [];
  });
  return warningsAbout(source.file, [
    ...commands.map((each) => ({ ...each, isPlain: isContract && each.isPlain })),
    ...lists,
  ]);
}

const homeInContract = (item: Misplaced): Misplaced =>
  item.home === 'Setup' ? { ...item, file: 'WORKFLOW.md' } : item;

/**
 * Whether a task file is meant as a contract too, mistakes and all: it has a section's proper title, or an item with an ID.
 * Prose has headings such as "Requirements" as well, so those count only if they read without fault.
 */
export function holdsContract(source: Source): boolean {
  const parsed = readContract(source);
  if (Either.isRight(parsed)) return Object.values(parsed.right.contract).some((items) => items.length > 0);
  const lines = Either.getOrNull(readLines(source));
  if (!lines) return /^\W{0,12}(REQ|VAL)-\w/m.test(source.text);
  return sectionsOf(lines, SECTIONS).some(
    ({ name, heading, entries }) =>
      (name && titleKey(heading?.text ?? '') === titleKey(SECTIONS[name].titles[0])) ||
      entries.some(({ role, text }) => role === 'item' && /^(REQ|VAL)/i.test(evidentId(text) ?? '')),
  );
}

/** The contract, and where its validations are written. */
function readContract(source: Source): Parsed<{
  readonly contract: Contract;
  readonly written: ReadonlyArray<WrittenValidation>;
  readonly misplaced: ReadonlyArray<Misplaced>;
}> {
  return readDocument(source, (lines, problems) => {
    const ids = new Ids(problems);
    const sections = sectionsOf(lines, SECTIONS);
    const under = (name: keyof typeof SECTIONS) => entriesUnder(sections, name);

    const requirements = obligationItems(under('requirements'), problems).flatMap((item) =>
      readRequirement(item, ids, problems),
    );
    const byId = new Map(requirements.map((requirement) => [requirement.id.toUpperCase(), requirement]));
    const written = readValidations(under('validations'), { problems, ids, requirements: byId });
    const contract: Contract = {
      requirements,
      validations: written.map(({ validation }) => validation),
      governance: pathList(under('governance'), problems),
      may_change: pathList(under('may_change'), problems),
      checklist: obligationItems(under('checklist'), problems).map(({ text, children }, index) => ({
        id: `CHECK-${index + 1}`,
        text: statementOf(text.replace(/^CHECK-\d+:/, ''), children),
      })),
    };
    reportTypos(sections, problems);
    reportStages(lines, problems);
    reportLooseIds(lines, ids, problems);
    const misplaced = misplacedCommands(sections, ({ name }) => name !== null).map(homeInContract);
    return { contract, written, misplaced };
  });
}

/** A requirement, and those nested in it. Other sub-items are part of its text. */
function readRequirement(item: MarkdownEntry, ids: Ids, problems: Problems): ReadonlyArray<Obligation> {
  const label = ids.claim(item, 'REQ-1: What must be true.');
  const hasId = ({ role, text }: MarkdownEntry) => role === 'item' && evidentId(text) !== null;
  const nested = item.children.filter(hasId).flatMap((child) => readRequirement(child, ids, problems));
  if (!label) return nested;
  const id = label.name;
  const text = statementOf(
    label.rest,
    item.children.filter((child) => !hasId(child)),
  );
  if (text === '') problems.add(item.line, `${id} has no text.`, 'Say what must be true after the ID.');
  if (/^VAL-/i.test(id)) {
    problems.add(item.line, `${id} stands among the requirements.`, 'Move it under "## Validation IDs".');
  } else if (/^(CHECK|POLICY)-\d+$/i.test(id)) {
    problems.add(item.line, `The ID ${id} is kept for checklist and policy items.`, 'Use REQ-1, REQ-2 and so on.');
  }
  return [{ id, text }, ...nested];
}

function reportStages(lines: ReadonlyArray<Line>, problems: Problems): void {
  const stage = lines.find(({ role, text }) =>
    role === 'heading' ? STAGE_HEADING.test(text) : (role === 'item' || role === 'prose') && STAGE_LABEL.test(text),
  );
  if (!stage) return;
  problems.add(
    stage.line,
    `${quote(stage.text)} organises the contract by milestones or phases.`,
    'State only the end result, or make one work for each milestone.',
  );
}

/** An ID that opens a line anywhere, and that no item defines, was meant as an item. */
function reportLooseIds(lines: ReadonlyArray<Line>, ids: Ids, problems: Problems): void {
  for (const { role, text, line } of lines) {
    if (role === 'code') continue;
    const opening = role === 'row' ? text.replace(/^\|\s*/, '') : text;
    const id = role === 'wrap' || role === 'prose' ? evidentId(opening) : labelOf(opening)?.name;
    if (!id || !/^(REQ|VAL)[-_\d]/i.test(id) || ids.has(id)) continue;
    const [title] = SECTIONS[/^REQ/i.test(id) ? 'requirements' : 'validations'].titles;
    problems.add(line, `${quote(id)} is not read where it stands.`, `Make it a list item under "## ${title}".`);
  }
}

/**
 * The contract as an agent may see it: the command, `cwd` and `report` of each held-out validation are replaced.
 * Of a contract that does not parse nothing is shown, since there is no telling what it holds out.
 */
export function withoutHeldOut(source: Source): string {
  const read = readContract(source);
  if (Either.isLeft(read)) return WITHHELD;
  const spans = read.right.written.flatMap(({ validation, revealing }) => (validation.held_out ? revealing : []));
  return rewrite(
    source.text,
    spans.toSorted((a, b) => a.start - b.start),
    (old) => (/^`.*`$/s.test(old) ? `\`${WITHHELD}\`` : WITHHELD),
  );
}
