import * as Arr from 'effect/Array';
import * as Either from 'effect/Either';
import { type Issue, issue } from '../issue.ts';
import type { PolicyItem } from '../spec/work-spec.ts';
import { obligationItems, readDocument, reportTypos, type SectionRule, sectionsOf, statementOf } from './markdown.ts';
import { misplacedCommands } from './misplaced.ts';
import { type Parsed, quote, type Source } from './source.ts';

type Kind = PolicyItem['kind'];

const SECTIONS: Readonly<Record<Kind, SectionRule>> = {
  must: { titles: ['Must', 'Must Do', 'Always'] },
  must_not: { titles: ['Must Not', "Mustn't", 'Must Not Do', 'Must Never', 'Never', 'Do Not', "Don't"] },
  checklist: { titles: ['Checklist', 'Completion Checklist', 'Review Checklist'] },
};
const SOUNDS_BINDING =
  /\b(must|should|shall|rules|avoid|forbidden|prohibited|required|requirements|constraints|checks|validations?|always|never|do not|don't)\b/i;
const WHERE_ITEMS_GO = 'List items under "## Must", "## Must Not" or "## Checklist".';

interface Rule {
  readonly kind: Kind;
  readonly text: string;
  readonly place: string;
}

/** The items of all policy files, numbered in the order given. */
export function parsePolicies(sources: ReadonlyArray<Source>): Parsed<ReadonlyArray<PolicyItem>> {
  const files = sources.map(readRules);
  const rules = Arr.getRights(files).flat();
  const issues = [...Arr.getLefts(files).flat(), ...conflicts(rules)];
  if (issues.length > 0) return Either.left(issues);
  return Either.right(rules.map(({ kind, text }, index) => ({ id: `POLICY-${index + 1}`, kind, text })));
}

function readRules(source: Source): Parsed<ReadonlyArray<Rule>> {
  return readDocument(source, (lines, problems) => {
    const sections = sectionsOf(lines, SECTIONS);
    reportTypos(sections, problems);
    const rules = sections.flatMap((section): ReadonlyArray<Rule> => {
      const { name: kind, heading, typoOf, entries } = section;
      if (kind) {
        return obligationItems(entries, problems).map(({ text, children, line }) => ({
          kind,
          text: statementOf(text.replace(/^POLICY-\d+:(?=\s)/, ''), children),
          place: `${source.file}:${line}`,
        }));
      }
      const binds = SOUNDS_BINDING.test(heading?.text ?? '') && entries.some(({ role }) => role === 'item');
      if (heading && !typoOf && (binds || misplacedCommands([section], () => false).some(({ isPlain }) => isPlain))) {
        problems.add(heading.line, `The items under ${quote(heading.text)} would bind nobody.`, WHERE_ITEMS_GO);
      }
      return [];
    });
    if (rules.length === 0) problems.add(1, 'This policy has no item.', WHERE_ITEMS_GO);
    return rules;
  });
}

const gist = (text: string): string =>
  text
    .normalize('NFKC')
    .toLowerCase()
    .replace(/[\s*_`]/g, '')
    .replace(/[.!;,:。]{1,4}$/, '');

function conflicts(rules: ReadonlyArray<Rule>): ReadonlyArray<Issue> {
  const forbidden = new Map(rules.filter(({ kind }) => kind === 'must_not').map((rule) => [gist(rule.text), rule]));
  return rules.flatMap(({ kind, text, place }) => {
    const opposite = kind === 'must' && forbidden.get(gist(text));
    if (!opposite) return [];
    const message = `${quote(text)} is a Must at ${place} and a Must Not at ${opposite.place}.`;
    return issue('policy_conflict', message, 'Remove or reword one of the two.');
  });
}

/** The dossier's `Policy.md`. */
export function renderPolicy(items: ReadonlyArray<PolicyItem>): string {
  const sections = Object.entries(SECTIONS).flatMap(([kind, { titles }]) => {
    const list = items.filter((item) => item.kind === kind).map(({ id, text }) => `- ${id}: ${text}\n`);
    return list.length > 0 ? `## ${titles[0]}\n\n${list.join('')}` : [];
  });
  return `# Policy\n\n${sections.join('\n') || 'No policy applies to this work.\n'}`;
}
