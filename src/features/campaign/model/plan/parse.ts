import * as Either from 'effect/Either';
import { isNone } from '../../../../core/documents/markdown.ts';
import { bare } from '../../../../core/documents/markdown-inline.ts';
import type { ValueKind } from '../../../../core/documents/settings.ts';
import { checkSource, type Parsed, quote, type Source } from '../../../../core/documents/source.ts';
import { titleOf } from '../../../../core/documents/title.ts';
import { type Issue, issue } from '../../../../core/issue.ts';
import { refuse } from '../../../../core/ledger/decider.ts';
import { oneLine, plain } from '../../../../core/text.ts';
import * as kinds from './fields.ts';
import {
  claimsFor,
  type FeatureField,
  pathsAmong,
  readVerification,
  type Written,
  type WrittenPlan,
} from './fields.ts';
import { planIssues } from './graph.ts';
import { isJson, readJsonFeature, readJsonPlan } from './json.ts';
import { readMarkdownPlan } from './markdown.ts';
import type { FeatureSpec, Mode, Plan, ReviewPolicy } from './schema.ts';

const numbered = (number: number): string => `F${String(number).padStart(3, '0')}`;

/** `7`, `#7` and `Feature 7` are all F007. */
function idFrom(written: string): string {
  const id = bare(written)
    .normalize()
    .replace(/^feature\s+(?=#?\d|F\d)/i, '');
  const digits = /^#?(\d{1,9})$/.exec(id)?.[1];
  return digits === undefined ? id : numbered(Number(digits));
}

/** Gives each feature that has no ID the first free F-number after those of the features before it. */
function withIds<A extends { readonly id?: string }>(features: ReadonlyArray<A>): Array<A & { id: string }> {
  const taken = new Set(features.map(({ id }) => id?.toUpperCase()));
  let last = 0;
  const free = (): string => {
    do last++;
    while (taken.has(numbered(last)));
    return numbered(last);
  };
  return features.map((feature) => {
    last = Math.max(last, Number(/^F(\d{1,9})$/i.exec(feature.id ?? '')?.[1] ?? 0));
    return { ...feature, id: feature.id ?? free() };
  });
}

/** Reads a list of IDs or names as the IDs of these features. What names none is kept, to be refused by name. */
function idsAmong(features: ReadonlyArray<Pick<FeatureSpec, 'id' | 'name'>>): (text: string) => string[] {
  const known = new Map<string, string | null>();
  // A name that two features share names neither.
  for (const { id, name } of features) known.set(name.toLowerCase(), known.has(name.toLowerCase()) ? null : id);
  for (const { id } of features) known.set(id.toLowerCase(), id);
  const find = (text: string) => known.get(idFrom(text).toLowerCase());
  const inPiece = (piece: string): string | string[] => {
    const words = piece.split(/\s+/).map(find);
    return find(piece) ?? (words.every((id) => typeof id === 'string') ? words : idFrom(piece));
  };
  return (text) => {
    const whole = find(text);
    if (whole) return [whole];
    return text
      .replace(/\([^()]*\)|[[\]`*]|\.$/g, '')
      .split(/[,;&，、]|\sand\s/)
      .map((piece) => piece.trim())
      .filter((piece) => piece !== '')
      .flatMap(inPiece);
  };
}

const LITE_BELOW = 10;
const HEAVY_ABOVE = 30;

export function proposeMode(features: ReadonlyArray<Pick<FeatureSpec, 'status'>>): Mode {
  const size = features.filter(({ status }) => status !== 'skipped').length;
  if (size < LITE_BELOW) return 'lite';
  return size > HEAVY_ABOVE ? 'heavy' : 'standard';
}

/** Where a passing check says least about whether the change is right. */
const RISKS = {
  ui: 'ui|ux|gui|user interfaces?|user flows?|front ?end|modals?|dialogs?|wizards?|onboarding|drag and drop',
  auth: 'auth[nz]?|oauth2?|(?:un)?authenticat\\w+|(?:un)?authori[sz]\\w+|log ?(?:ins?|out)|sign ?(?:in|ups?|out)|sso|jwts?|2fa|mfa|rbac|passwords?|permissions?|credentials?',
  payments: 'payments?|billing|checkout|invoices?|invoicing|refunds?|payouts?|stripe|paypal|credit cards?',
  migrations: 'migrat\\w+|backfills?|schema changes?',
  concurrency:
    'concurren\\w+|parallel(?:ism)?|race conditions?|deadlocks?|mutex(?:es)?|locking|(?:multi ?)?thread(?:ed|ing| safe\\w*)',
  integrations: 'integrations?(?! test)|integrates? with|webhooks?|third party|external (?:apis?|services?)',
};
const RISKY = new RegExp(`(?:^| )(?:${Object.values(RISKS).join('|')})(?: |$)`);

/** The policy for a feature whose plan names none, from its name, description and scope. */
export const proposePolicy = (text: string): ReviewPolicy =>
  RISKY.test(text.toLowerCase().replace(/[^\p{L}\p{N}]+/gu, ' ')) ? 'qa' : 'selftest';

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
function completePlan(written: WrittenPlan, others: ReadonlyArray<FeatureSpec>): Parsed<Plan> {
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
  const faults = [...issues, ...planIssues([...others, ...plan.features])];
  return faults.length ? Either.left(faults) : Either.right(plan);
}

/** Reads a `features.json` or a Markdown plan, and refuses one that could not be run. */
export function parsePlan(source: Source): Parsed<Plan> {
  const hint =
    'List them under "features" in JSON. In Markdown, write "## F001: Name" and "- verify: `COMMAND`" for each.';
  return Either.flatMap(Either.flatMap(checkSource(source), readEitherFormat), (written) =>
    written.features.length
      ? completePlan(written, [])
      : refuse('invalid_input', `${source.file} has no features.`, hint),
  );
}

function readEitherFormat(source: Source): Parsed<WrittenPlan> {
  if (isJson(source.text)) return readJsonPlan(source);
  const markdown = readMarkdownPlan(source);
  if (Either.isLeft(markdown) || markdown.right.features.length > 0) return markdown;
  // An agent may say a few words around its answer. They become blank lines, so that line numbers hold.
  const fence = /^```json\s.*?^```/ms.exec(source.text);
  if (!fence) return markdown;
  return readJsonPlan({ ...source, text: source.text.slice(0, fence.index).replace(/[^\n]+/g, '') + fence[0] });
}

/** One more feature for a campaign that has `others`, read as those of a plan are. */
export function draftFeature(
  fields: Pick<FeatureSpec, 'name' | 'commands'> & Partial<FeatureSpec>,
  others: ReadonlyArray<FeatureSpec>,
): Parsed<FeatureSpec> {
  if (fields.name.trim() === '') return refuse('invalid_input', 'The feature has no name.', 'Give it one.');
  return readJsonFeature(fields, 'The new feature').pipe(
    Either.flatMap((feature) => completePlan({ settings: [], features: [feature], unread: [] }, others)),
    Either.map(({ features }) => features[0] as FeatureSpec),
  );
}
