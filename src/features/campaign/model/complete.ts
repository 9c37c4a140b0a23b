import { isNone } from '../../../core/documents/markdown.ts';
import type { ValueKind } from '../../../core/documents/settings.ts';
import { quote } from '../../../core/documents/source.ts';
import { titleOf } from '../../../core/documents/title.ts';
import { type Issue, issue } from '../../../core/issue.ts';
import { plain } from '../../../core/plain.ts';
import { oneLine } from '../../../core/text.ts';
import { idFrom, idsAmong, withIds } from './feature-ids.ts';
import type { FeatureField, Written, WrittenPlan } from './fields.ts';
import * as kinds from './fields.ts';
import { claimsFor, pathsAmong } from './paths.ts';
import type { FeatureSpec, Plan, ReviewPolicy } from './plan.ts';
import { proposePolicy } from './proposals.ts';
import { readVerification } from './verification.ts';

const MOST_UNREAD = 50;

const unique = <A>(values: ReadonlyArray<A>): ReadonlyArray<A> => [...new Set(values)];

/** The values of one feature, or of the plan itself. What cannot be read goes to `issues`. */
class Values<Field extends string> {
  readonly #written: ReadonlyArray<Written<Field>>;
  readonly #issues: Issue[];

  constructor(written: ReadonlyArray<Written<Field>>, issues: Issue[]) {
    this.#written = written.filter(({ field, text }) => field === 'name' || !(isNone(text) || /^[–—-]?$/.test(text)));
    this.#issues = issues;
  }

  texts(field: Field): ReadonlyArray<string> {
    return this.#of(field).map(({ text }) => plain(text).toWellFormed());
  }

  all<A>(field: Field, { read, expected }: ValueKind<A>): ReadonlyArray<A> {
    return this.#of(field).flatMap(({ text, place }) => {
      const value = read(text);
      if (value === undefined) this.#refuse(`${place}: ${field} cannot be ${quote(text)}.`, `Give ${expected}.`);
      return value === undefined ? [] : [value];
    });
  }

  one<A>(field: Field, kind: ValueKind<A>): A | undefined {
    const [value, ...others] = unique(this.all(field, kind));
    if (others.length > 0) this.#refuse(`${this.#of(field).at(-1)?.place}: ${field} has several values.`, 'Keep one.');
    return value;
  }

  #of(field: Field): ReadonlyArray<Written<Field>> {
    return this.#written.filter((value) => value.field === field);
  }

  #refuse(message: string, hint: string): void {
    this.#issues.push(issue('invalid_input', message, hint));
  }
}

/** Commands in a sentence are held to the same limits as others. */
const withCommands = (feature: ReadonlyArray<Written>): ReadonlyArray<Written> =>
  feature.flatMap((value): ReadonlyArray<Written> => {
    if (value.field !== 'verification') return [value];
    const { commands, prose } = readVerification(value.text);
    const found = commands.map((text): Written => ({ ...value, field: 'commands', text }));
    return prose === null ? found : [...found, { ...value, field: found.length > 0 ? 'expected' : 'manual_checks' }];
  });

/** The items of a list stay together. */
const paragraphs = (texts: ReadonlyArray<string>): string =>
  texts
    .map((text, index) => (/^[-|]/.test(text) && texts[index - 1]?.[0] === text[0] ? '\n' : '\n\n') + text)
    .join('')
    .trim();

type Unlinked = Omit<FeatureSpec, 'id' | 'priority'> & { readonly id?: string; readonly priority?: number };

function readFeature(values: Values<FeatureField>, policy: ReviewPolicy | undefined): Unlinked {
  const expected = values.texts('expected').map((text) => `- ${text}`);
  const account = paragraphs(values.texts('description'));
  const id = values.one('id', { expected: 'an ID', read: idFrom });
  const name = oneLine(values.texts('name').find(Boolean) ?? (account ? titleOf(account) : (id ?? 'Unnamed')));
  const description = [account, expected.length > 0 && ['Expected:', ...expected].join('\n')]
    .filter(Boolean)
    .join('\n\n');
  const scope = values.texts('scope_in');
  const claimed = values.all('claims', kinds.claims).flat();
  const cwd = values.one('cwd', kinds.folder) ?? '.';
  const status = values.one('status', kinds.status) ?? 'pending';
  return {
    id,
    name,
    description,
    scope_in: scope,
    scope_out: values.texts('scope_out'),
    claims: claimsFor(claimed.length > 0 ? claimed : pathsAmong(scope)),
    commands: unique(values.all('commands', kinds.command)),
    cwd: cwd === '.' ? null : cwd,
    timeout_ms: values.all('timeout', kinds.timeout).reduce((longest, ms) => Math.max(longest, ms), 0) || null,
    manual_checks: unique(values.texts('manual_checks').map((check) => check.replace(/\s+/g, ' '))),
    dependencies: values.texts('dependencies'),
    priority: values.one('priority', kinds.priority),
    review_policy:
      values.one('review_policy', kinds.reviewPolicy) ?? policy ?? proposePolicy([name, account, ...scope].join('\n')),
    status,
  };
}

/** Reads each value and fills in what is missing. `others` are features that the campaign has already. */
export function completePlan(
  written: WrittenPlan,
  others: ReadonlyArray<FeatureSpec> = [],
): { readonly plan: Plan; readonly issues: ReadonlyArray<Issue> } {
  const issues: Issue[] = [];
  const settings = new Values(written.settings, issues);
  const policy = settings.one('default_review_policy', kinds.reviewPolicy);
  const read = written.features.map((feature) => readFeature(new Values(withCommands(feature), issues), policy));

  const all = withIds<Unlinked>([...others, ...read]);
  const last = all.reduce((highest, { priority = 0 }) => Math.max(highest, priority), 0) + 1;
  const idsIn = idsAmong(all);
  const plan: Plan = {
    goal: settings.texts('goal').join('\n'),
    bootstrap_command: settings.all('bootstrap_command', kinds.command).join(' && ') || null,
    setup_command: settings.all('setup_command', kinds.command).join(' && ') || null,
    features: all.slice(others.length).map(({ priority = last, dependencies, ...feature }) => ({
      ...feature,
      priority,
      dependencies: unique(dependencies.flatMap(idsIn)),
    })),
    ...(written.unread.length > 0 && { unread: written.unread.slice(0, MOST_UNREAD) }),
  };
  return { plan, issues };
}
