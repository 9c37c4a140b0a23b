import * as Either from 'effect/Either';
import type { Validation } from '../spec/contract.ts';
import type { SetupCommand, Workflow } from '../spec/workflow.ts';
import { commandOf } from './command-item.ts';
import { isGuardLine, readGuards } from './guard-settings.ts';
import { Ids } from './ids.ts';
import { keyOf, labelOf } from './markdown/inline.ts';
import { type Line, readLines } from './markdown/lines.ts';
import {
  type Entry,
  entriesUnder,
  flatten,
  itemsIn,
  reportSlips,
  type Section,
  type SectionRule,
  sectionsOf,
  titleKey,
} from './markdown/sections.ts';
import { isLonePath, pathList, pathsIn } from './paths.ts';
import { Problems } from './problems.ts';
import { countFrom, duration, oneOf, orNone, readSettings, setsKeyOf, toggle, valueKind, written } from './settings.ts';
import type { Parsed, Source } from './source.ts';
import { doubtsAbout, reportStrays, type Stray, strayCommands } from './strays.ts';
import { isValidationLine, readValidations } from './validations.ts';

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
  clean_room: toggle,
  validation_sandbox: toggle,
};
const REVIEW = { ...AGENT, budget: countFrom(0), test_changes: oneOf('operator', 'reviewer') };
const HANDOFF = {
  base_branch: valueKind('a branch name', (text) => (isBranchName(text) ? text : undefined)),
  branch_prefix: valueKind('the start of a branch name, such as codex/', (text) => {
    const prefix = /^(""|''|none)$/.test(text) ? '' : text;
    return text !== '' && isBranchName(`${prefix}id`) ? prefix : undefined;
  }),
  merge: oneOf('merge', 'squash', 'ff'),
};
const SETUP = { inputs: written('globs in backticks') };

export const SECTIONS = {
  execution: { titles: ['Execution'], isItem: setsKeyOf(EXECUTION) },
  review: { titles: ['Review'], isItem: setsKeyOf(REVIEW) },
  setup: { titles: ['Setup'], isItem: (text) => /^`[^`]+`$/.test(text) || setsKeyOf(SETUP)(text) },
  carry: { titles: ['Carry'], isItem: isLonePath },
  validations: { titles: ['Validation IDs', 'Validations'], isItem: isValidationLine },
  guards: { titles: ['Guard Modules', 'Guards'], isItem: isGuardLine },
  protected_paths: { titles: ['Protected Paths', 'Protected Files'], isItem: isLonePath },
  handoff: { titles: ['Handoff', 'Hand-off'], isItem: setsKeyOf(HANDOFF) },
} satisfies Record<string, SectionRule>;
export type SectionName = keyof typeof SECTIONS;

export const DEFAULT_WORKFLOW: Workflow = workflowOf([], new Problems('WORKFLOW.md'));

export function parseWorkflow(source: Source | null): Parsed<Workflow> {
  if (!source) return Either.right(DEFAULT_WORKFLOW);
  return Either.flatMap(readLines(source), (lines) => {
    const problems = new Problems(source.file);
    return problems.or(workflowOf(lines, problems));
  });
}

/** As much as can be read, for a protection that must not lapse over a mistake. */
export const workflowDespiteErrors = (source: Source): Workflow =>
  workflowOf(
    Either.getOrElse(readLines(source), () => []),
    new Problems(source.file),
  );

function workflowOf(lines: ReadonlyArray<Line>, problems: Problems): Workflow {
  const all = sectionsOf(lines, SECTIONS);
  const sections = all.filter(isOurs);
  const under = (section: SectionName) => entriesUnder(sections, section);
  reportSlips(sections, problems);
  reportStrays(straysIn(all), problems);
  const execution = readSettings(under('execution'), EXECUTION, problems);
  const review = readSettings(under('review'), REVIEW, problems);
  const handoff = readSettings(under('handoff'), HANDOFF, problems);
  const agent = execution.agent?.value ?? 'codex';
  const reviewer = review.agent?.value ?? agent;
  // One agent's model means nothing to another.
  const inherited = reviewer === agent ? execution : {};
  return {
    execution: {
      agent,
      model: execution.model?.value ?? null,
      reasoning_effort: execution.reasoning_effort?.value ?? null,
      network: execution.network?.value ?? false,
      max_iterations: execution.max_iterations?.value ?? 8,
      max_time_ms: execution.max_time?.value ?? null,
      max_tokens: execution.max_tokens?.value ?? null,
      idle_timeout_ms: execution.idle_timeout?.value ?? 15 * 60_000,
      clean_room: execution.clean_room?.value ?? true,
      validation_sandbox: execution.validation_sandbox?.value ?? false,
    },
    review: {
      agent: reviewer,
      model: (review.model ?? inherited.model)?.value ?? null,
      reasoning_effort: (review.reasoning_effort ?? inherited.reasoning_effort)?.value ?? null,
      budget: review.budget?.value ?? 1,
      test_changes: review.test_changes?.value ?? 'operator',
    },
    setup: itemsIn(under('setup'), problems).flatMap((item) => readSetup(item, problems) ?? []),
    carry: pathList(under('carry'), problems),
    validations: sharedValidations(under('validations'), problems),
    guards: readGuards(under('guards'), problems),
    protected_paths: pathList(under('protected_paths'), problems),
    handoff: {
      base_branch: handoff.base_branch?.value ?? null,
      branch_prefix: handoff.branch_prefix?.value ?? 'codex/',
      merge: handoff.merge?.value ?? 'squash',
    },
  };
}

/** What a workflow holds that may be meant for Assay and has no effect, though it is no error. */
export const unreadInWorkflow = (source: Source): ReadonlyArray<string> =>
  doubtsAbout(
    source.file,
    straysIn(
      sectionsOf(
        Either.getOrElse(readLines(source), () => []),
        SECTIONS,
      ),
    ),
  );

function straysIn(sections: ReadonlyArray<Section<SectionName>>): ReadonlyArray<Stray> {
  const isRead = (section: Section<SectionName>) => isOurs(section) && (section.name ?? section.slipFor) !== null;
  return [...strayCommands(sections, isRead), ...sections.filter((each) => !isRead(each)).flatMap(straySettings)];
}

function straySettings({ heading, entries }: Section<SectionName>): ReadonlyArray<Stray> {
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
export function isOurs({ name, heading, entries }: Section<SectionName>): boolean {
  if (name && heading?.role === 'heading' && titleKey(heading.text) === titleKey(SECTIONS[name].titles[0])) return true;
  const looksOurs = (text: string) =>
    text.startsWith('`') || isLonePath(text) || isGuardLine(text) || /^(`|\S+$)/.test(labelOf(text)?.rest ?? '');
  return entries.some(({ role, text }) => role === 'item' && looksOurs(text));
}

function readSetup(item: Entry, problems: Problems): SetupCommand | null {
  if (setsKeyOf(SETUP)(item.text)) {
    problems.add(item.line, 'inputs belongs to no command.', 'Indent it below one, by two spaces.');
    return null;
  }
  const found = commandOf(item, 0, problems);
  const { inputs } = readSettings(item.children, SETUP, problems);
  const globs = inputs ? pathsIn({ text: inputs.value, line: inputs.line }, problems) : [];
  return found && { command: found.command, inputs: globs };
}

function sharedValidations(entries: ReadonlyArray<Entry>, problems: Problems): ReadonlyArray<Validation> {
  const context = { problems, ids: new Ids(problems), requirements: null };
  return readValidations(entries, context).map(({ validation, line }) => {
    if (validation.held_out) {
      const message = `${validation.id} cannot be held-out: the agent can read this file.`;
      problems.add(line, message, "Move it to the work's contract.");
    }
    return validation;
  });
}
