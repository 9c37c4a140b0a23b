import * as Either from 'effect/Either';
import { PROOF_GUARDS } from '../guards/proof.ts';
import { WORKFLOW_FILE } from '../places.ts';
import type { AgentPreference, StatedPreferences } from '../spec/config.ts';
import type { GuardSetting, SetupCommand, Validation, Workflow } from '../spec/work-spec.ts';
import { isGrantLine, readGrants } from './grants.ts';
import {
  entriesUnder,
  flatten,
  itemsIn,
  type Line,
  type MarkdownEntry,
  readableLines,
  readDocument,
  readLines,
  reportTypos,
  type Section,
  type SectionRule,
  sectionsOf,
  titleKey,
} from './markdown.ts';
import { bare, keyName, keyOf, labelOf } from './markdown-inline.ts';
import { type Misplaced, misplacedCommands, reportMisplaced, warningsAbout } from './misplaced.ts';
import { isLonePath, pathList, pathsIn } from './paths.ts';
import { countFrom, duration, oneOf, orNone, readSettings, setsKeyOf, toggle, valueKind, written } from './settings.ts';
import { lineEndOf, type Parsed, Problems, quote, type Source } from './source.ts';
import { misspelt } from './spelling.ts';
import { commandOf, Ids, isValidationLine, readValidations } from './validations.ts';

const ON_BY_DEFAULT = ['test_integrity', 'protected_paths', 'secrets', ...PROOF_GUARDS];
const BUILT_IN = [...ON_BY_DEFAULT, 'architecture_guard'];

const isGuardLine = (text: string): boolean => BUILT_IN.includes(keyOf(text)?.name ?? keyName(bare(text)));

/** The guards that are on. A name that is not built in is kept, since an embedder may supply it. */
function readGuards(entries: ReadonlyArray<MarkdownEntry>, problems: Problems): ReadonlyArray<GuardSetting> {
  const guards = new Map<string, ReadonlyArray<string>>(ON_BY_DEFAULT.map((name) => [name, []]));
  const lines = new Map<string, number>();
  for (const { text, line, children } of itemsIn(entries, problems)) {
    const label = keyOf(text) ?? keyOf(`${text}:`);
    const meant = label && misspelt(label.name, BUILT_IN);
    if (!label) {
      problems.add(line, `${quote(text)} names no guard.`, 'Write it as "- architecture_guard: `src/core/**`".');
    } else if (meant && meant !== label.name) {
      problems.add(line, `The guard ${quote(label.name)} is not known.`, `Did you mean "${meant}"?`);
    } else if (lines.has(label.name)) {
      const message = `The guard ${quote(label.name)} is already set on line ${lines.get(label.name)}.`;
      problems.add(line, message, 'Give all its globs in one item, separated by commas.');
    } else {
      lines.set(label.name, line);
      const switched = label.rest === '' ? true : toggle.read(label.rest);
      const inline = switched === undefined ? pathsIn({ text: label.rest, line }, problems) : [];
      if (switched === false) guards.delete(label.name);
      else guards.set(label.name, [...new Set([...inline, ...pathList(children, problems)])]);
    }
  }
  return Array.from(guards, ([name, paths]) => ({ name, paths }));
}

const name = valueKind('one name, without spaces', (text) =>
  /^[^\s\p{Cc}`-][^\s\p{Cc}`]*$/u.test(text) ? text : undefined,
);

/** By the rules of `git check-ref-format`, and never an option. */
const isBranchName = (text: string): boolean =>
  !/^$|^@$|^[-/.]|[\s\p{Cc}~^:?*[\\`]|\.\.|@\{|\/[/.]|\.lock(\/|$)|[/.]$/u.test(text);

const AGENT = { agent: name, model: orNone(name), reasoning_effort: orNone(name) };
const EXECUTION = {
  ...AGENT,
  network: toggle,
  max_iterations: countFrom(1),
  max_time: orNone(duration),
  max_tokens: orNone(countFrom(1)),
  idle_timeout: duration,
  mutant_time: duration,
  clean_room: toggle,
  validation_sandbox: toggle,
};
const REVIEW = { ...AGENT, budget: countFrom(0), test_changes: oneOf('operator', 'reviewer'), examine: toggle };
const HANDOFF = {
  base_branch: valueKind('a branch name', (text) => (isBranchName(text) ? text : undefined)),
  branch_prefix: valueKind('the start of a branch name, such as codex/', (text) => {
    const prefix = /^(""|''|none)$/.test(text) ? '' : text;
    return text !== '' && isBranchName(`${prefix}id`) ? prefix : undefined;
  }),
  merge: oneOf('merge', 'squash', 'ff'),
  dossier: oneOf('committed', 'ref'),
};
const SETUP = { inputs: written('globs in backticks') };

const SECTIONS = {
  execution: { titles: ['Execution'], isItem: setsKeyOf(EXECUTION) },
  review: { titles: ['Review'], isItem: setsKeyOf(REVIEW) },
  sandbox: { titles: ['Sandbox'], isItem: isGrantLine },
  setup: { titles: ['Setup'], isItem: (text) => /^`[^`]+`$/.test(text) || setsKeyOf(SETUP)(text) },
  carry: { titles: ['Carry'], isItem: isLonePath },
  validations: { titles: ['Validation IDs', 'Validations'], isItem: isValidationLine },
  guards: { titles: ['Guard Modules', 'Guards'], isItem: isGuardLine },
  protected_paths: { titles: ['Protected Paths', 'Protected Files'], isItem: isLonePath },
  handoff: { titles: ['Handoff', 'Hand-off'], isItem: setsKeyOf(HANDOFF) },
} satisfies Record<string, SectionRule>;
export type SectionName = keyof typeof SECTIONS;

export const DEFAULT_WORKFLOW: Workflow = workflowOf([], new Problems('WORKFLOW.md'));

export const parseWorkflow = (source: Source | null): Parsed<Workflow> =>
  source ? readDocument(source, workflowOf) : Either.right(DEFAULT_WORKFLOW);

/** As much as can be read, for a protection that a mistake must not switch off. */
export const workflowDespiteErrors = (source: Source): Workflow =>
  workflowOf(readableLines(source), new Problems(source.file));

function workflowOf(lines: ReadonlyArray<Line>, problems: Problems): Workflow {
  const all = sectionsOf(lines, SECTIONS);
  const sections = all.filter(isOurs);
  const under = (section: SectionName) => entriesUnder(sections, section);
  reportTypos(sections, problems);
  reportMisplaced(misplacedIn(all), problems);
  const execution = readSettings(under('execution'), EXECUTION, problems);
  const review = readSettings(under('review'), REVIEW, problems);
  const handoff = readSettings(under('handoff'), HANDOFF, problems);
  const { network, ...sandbox } = readGrants(under('sandbox'), problems);
  if (network && execution.network && network.value !== execution.network.value) {
    problems.add(network.line, `network is set otherwise on line ${execution.network.line}.`, 'Keep one of the two.');
  }
  const agent = execution.agent?.value ?? 'codex';
  const reviewer = review.agent?.value ?? agent;
  // One agent's model means nothing to another.
  const inherited = reviewer === agent ? execution : {};
  return {
    execution: {
      agent,
      model: execution.model?.value ?? null,
      reasoning_effort: execution.reasoning_effort?.value ?? null,
      network: (network ?? execution.network)?.value ?? false,
      max_iterations: execution.max_iterations?.value ?? 8,
      max_time_ms: execution.max_time?.value ?? null,
      max_tokens: execution.max_tokens?.value ?? null,
      idle_timeout_ms: execution.idle_timeout?.value ?? 15 * 60_000,
      ...(execution.mutant_time && { mutant_time_ms: execution.mutant_time.value }),
      clean_room: execution.clean_room?.value ?? true,
      validation_sandbox: execution.validation_sandbox?.value ?? true,
    },
    review: {
      agent: reviewer,
      model: (review.model ?? inherited.model)?.value ?? null,
      reasoning_effort: (review.reasoning_effort ?? inherited.reasoning_effort)?.value ?? null,
      budget: review.budget?.value ?? 1,
      test_changes: review.test_changes?.value ?? 'operator',
      ...(review.examine?.value && { examine: true }),
    },
    sandbox,
    setup: itemsIn(under('setup'), problems).flatMap((item) => readSetup(item, problems) ?? []),
    carry: pathList(under('carry'), problems),
    validations: sharedValidations(under('validations'), problems),
    guards: readGuards(under('guards'), problems),
    protected_paths: pathList(under('protected_paths'), problems),
    handoff: {
      base_branch: handoff.base_branch?.value ?? null,
      branch_prefix: handoff.branch_prefix?.value ?? 'codex/',
      merge: handoff.merge?.value ?? 'squash',
      ...(handoff.dossier && { dossier: handoff.dossier.value }),
    },
  };
}

/** What a workflow holds that may be meant for Assay and has no effect, though it is no error. */
export const unreadInWorkflow = (source: Source): ReadonlyArray<string> =>
  warningsAbout(source.file, misplacedIn(sectionsOf(readableLines(source), SECTIONS)));

function misplacedIn(sections: ReadonlyArray<Section<SectionName>>): ReadonlyArray<Misplaced> {
  const isRead = (section: Section<SectionName>) => isOurs(section) && (section.name ?? section.typoOf) !== null;
  return [
    ...misplacedCommands(sections, isRead),
    ...sections.filter((each) => !isRead(each)).flatMap(misplacedSettings),
  ];
}

function misplacedSettings({ heading, entries }: Section<SectionName>): ReadonlyArray<Misplaced> {
  const title = titleKey(heading?.text ?? '');
  const listed = /\bcarr(?:y|ied)\b/.test(title)
    ? 'carry'
    : /\bprotect(?:ed)?\b(?! branch)/.test(title) && 'protected_paths';
  return flatten(entries).flatMap(({ role, text, line }) => {
    const { name = '', rest = '' } = keyOf(text) ?? {};
    const keyed = (['execution', 'review', 'handoff', 'guards'] as const).find((each) => SECTIONS[each].isItem(text));
    const home = (/^\S+(?: \w+)?$/.test(rest) && keyed) || (isLonePath(text) && listed);
    if (!home || (role !== 'item' && role !== 'prose')) return [];
    // Any tool may have an `agent` or a `model`.
    return { line, text, home: SECTIONS[home].titles[0], isPlain: !keyed || name.includes('_') };
  });
}

/** Other tools use this file too. Under anything but a proper heading, a section is ours only if its items look it. */
function isOurs({ name, heading, entries }: Section<SectionName>): boolean {
  if (name && heading?.role === 'heading' && titleKey(heading.text) === titleKey(SECTIONS[name].titles[0])) return true;
  const looksOurs = (text: string) =>
    text.startsWith('`') || isLonePath(text) || isGuardLine(text) || /^(`|\S+$)/.test(labelOf(text)?.rest ?? '');
  return entries.some(({ role, text }) => role === 'item' && looksOurs(text));
}

function readSetup(item: MarkdownEntry, problems: Problems): SetupCommand | null {
  if (setsKeyOf(SETUP)(item.text)) {
    problems.add(item.line, 'inputs belongs to no command.', 'Indent it below one, by two spaces.');
    return null;
  }
  const found = commandOf(item, 0, problems);
  const { inputs } = readSettings(item.children, SETUP, problems);
  const globs = inputs ? pathsIn({ text: inputs.value, line: inputs.line }, problems) : [];
  return found && { command: found.command, inputs: globs };
}

function sharedValidations(entries: ReadonlyArray<MarkdownEntry>, problems: Problems): ReadonlyArray<Validation> {
  const context = { problems, ids: new Ids(problems), requirements: null };
  return readValidations(entries, context).map(({ validation, line }) => {
    if (validation.held_out) {
      const message = `${validation.id} cannot be held-out: the agent can read this file.`;
      problems.add(line, message, "Move it to the work's contract.");
    }
    return validation;
  });
}

const KEYS = ['agent', 'model', 'reasoning_effort'] as const;
const KINDS = Object.fromEntries(KEYS.map((key) => [key, written('a name')]));

/** The choices of agent in a workflow that someone made: in its text, or by changing it after it was read. */
export function statedIn(workflow: Workflow, text: string | null): StatedPreferences {
  const source = { file: WORKFLOW_FILE, text: text ?? '' };
  const asRead = Either.getOrElse(parseWorkflow(source), () => DEFAULT_WORKFLOW);
  const sections = sectionsOf(readableLines(source), SECTIONS).filter(isOurs);
  const preferenceOf = (section: keyof StatedPreferences): AgentPreference => {
    const set = readSettings(entriesUnder(sections, section), KINDS, new Problems(WORKFLOW_FILE));
    const stated = KEYS.filter((key) => set[key] || workflow[section][key] !== asRead[section][key]);
    return Object.fromEntries(stated.map((key) => [key, workflow[section][key]]));
  };
  return { execution: preferenceOf('execution'), review: preferenceOf('review') };
}

/** A workflow with list items added at the end of a section, which is made if need be. No other line changes. */
export function withItems(source: Source, name: SectionName, items: ReadonlyArray<string>): Parsed<Source> {
  if (!items.length) return Either.right(source);
  return Either.map(readLines(source), (content) => {
    const lineEnd = lineEndOf(source.text);
    const lines = (source.text.trim() ? source.text : '# Workflow\n').split(/(?<=\n)/);
    const sections = sectionsOf(content, SECTIONS);
    const at = sections.findLastIndex((section) => section.name === name && isOurs(section));
    const next = at < 0 ? undefined : sections[at + 1]?.heading?.line;
    const end = lines.slice(0, next && next - 1).findLastIndex((line) => line.trim()) + 1;
    const last = lines[end - 1] ?? '';
    const continuesList = /^\s*[-*+] /.test(last);
    const lead = at < 0 ? ['', `## ${SECTIONS[name].titles[0]}`, ''] : continuesList ? [] : [''];
    const added = [...(last.endsWith('\n') ? [] : ['']), ...lead, ...items, ''].join('\n').replaceAll('\n', lineEnd);
    return { ...source, text: lines.toSpliced(end, 0, added).join('') };
  });
}
