import { bare } from '../../../../core/documents/markdown-inline.ts';
import { duration, type ValueKind, valueKind } from '../../../../core/documents/settings.ts';
import { LIMITS } from '../../../../core/documents/source.ts';
import { misspelt } from '../../../../core/documents/spelling.ts';
import { claimedIn, isOnlyCode, pathInside, spansIn } from './prose.ts';
import type { FeatureStatus, ReviewPolicy } from './schema.ts';

/** What a feature may say, each under all its usual keys, the proper one first. */
const FEATURE_KEYS = {
  id: 'id feature_id',
  name: 'name title',
  description: 'description behavior behaviour summary',
  expected: 'expected expected_result expected_output acceptance acceptance_criteria acceptance_checklist',
  scope_in: 'scope_in scope in_scope',
  scope_out: 'scope_out out_of_scope out_scope non_goals',
  claims: 'claims claim paths path files',
  verification: 'verification verifications verify validation validate',
  commands: 'command commands cmd verification_command verification_commands verify_command test_command',
  manual_checks: 'manual_check manual_checks manual manual_verification',
  cwd: 'cwd working_directory',
  timeout: 'timeout timeout_ms timeout_seconds',
  dependencies: 'dependencies dependency depends_on depends deps blocked_by',
  priority: 'priority',
  review_policy: 'review_policy review',
  status: 'status state',
};

const PLAN_KEYS = {
  goal: 'goal campaign_goal objective',
  bootstrap_command: 'bootstrap_command bootstrap',
  setup_command: 'setup_command setup',
  default_review_policy: 'default_review_policy default_review',
};

export type FeatureField = keyof typeof FEATURE_KEYS;
export type PlanField = keyof typeof PLAN_KEYS;

const squeezed = (key: string): string => key.toLowerCase().replace(/[^\p{L}\p{N}]/gu, '');

/** `depends_on`, `dependsOn` and `Depends on` are one key. */
function vocabulary<Field extends string>(keys: Record<Field, string>): (key: string) => Field | undefined {
  const names = Object.keys(keys) as Field[];
  const fields = new Map(
    names.flatMap((field) => keys[field].split(' ').map((key) => [squeezed(key), field] as const)),
  );
  return (key) => fields.get(squeezed(key));
}

export const featureField = vocabulary(FEATURE_KEYS);
export const planField = vocabulary(PLAN_KEYS);

/** Near a key as they are, these are words in their own right. */
const OTHER_WORDS =
  /^(?:comments?|dependents?|review(?:ed|ers?|s)|stages?|stats|states|score|block(?:ed|s)|(?:valida?t|verifi)(?:ed|or|er)|patch|filed|manually|expect)$/;

function slips<Field extends string>(keys: Record<Field, string>): (key: string) => string | undefined {
  const known = new Map(
    Object.values<string>(keys).flatMap((all) => all.split(' ').map((key) => [squeezed(key), key])),
  );
  return (key) => {
    const typed = squeezed(key);
    if (typed.length < 4 || known.has(typed) || OTHER_WORDS.test(typed)) return undefined;
    const alike = [...known.keys()].filter((word) => word.length > 3 && word[0] === typed[0]);
    return known.get(misspelt(typed, alike) ?? '');
  };
}

/** The key that another is a misspelling of. */
export const featureSlip = slips(FEATURE_KEYS);
export const planSlip = slips(PLAN_KEYS);

/** A plan runs the same without these, so a misspelt one does not stop it. */
export const onlyDescribes = (key: string): boolean =>
  /^(?:name|description|expected|goal)$/.test(featureField(key) ?? planField(key) ?? '');

/** One value as it was written. `place` is where a message points: a line, or a feature of a JSON file. */
export interface Written<Field extends string = FeatureField> {
  readonly field: Field;
  readonly text: string;
  readonly place: string;
}

/** What a plan says in either format, before its values are read. */
export interface WrittenPlan {
  readonly settings: ReadonlyArray<Written<PlanField>>;
  readonly features: ReadonlyArray<ReadonlyArray<Written>>;
  readonly unread: ReadonlyArray<string>;
}

/** Takes a word without its case, an emoji beside it or a remark after it. */
function oneOfWords<A extends string>(words: Record<A, string>): ValueKind<A> {
  const meaning = vocabulary(words);
  return valueKind(`one of: ${Object.keys(words).join(', ')}`, (text) =>
    meaning(text.split(/[(,:]|\s[–—-]\s/, 1)[0] ?? ''),
  );
}

export const status = oneOfWords<FeatureStatus>({
  backlog: 'backlog later deferred',
  pending: 'pending todo open new ready planned not_started failing failed',
  in_progress: 'in_progress doing started active wip',
  blocked: 'blocked on_hold',
  done: 'done complete completed finished passing passed verified',
  skipped: 'skipped skip cancelled canceled dropped wontfix',
});

export const reviewPolicy = oneOfWords<ReviewPolicy>({
  selftest: 'selftest self no false',
  qa: 'qa yes true required',
});

const RANKS = [
  /^(critical|urgent|highest)\b/i,
  /^(high|must)\b/i,
  /^(medium|normal|should)\b/i,
  /^(low|could)\b/i,
  /^lowest\b/i,
];

export const priority = valueKind('a number, P0 to P9, critical, high, medium or low', (text) => {
  const number = /^p?(-?\d{1,15}(?:\.\d+)?)(?:$|\s[(–—-])/i.exec(text)?.[1];
  const rank = RANKS.findIndex((names) => names.test(text));
  if (number !== undefined) return Number(number);
  return rank < 0 ? undefined : rank;
});

/** A bare number is seconds. From five digits on it may as well be milliseconds, and needs its unit. */
export const timeout = valueKind(duration.expected, (text) =>
  duration.read(/^\d{1,4}(\.\d+)?$/.test(text) ? `${text}s` : text),
);

const INSIDE = 'inside the project, relative to its root and with "/" between folders';

export const folder: ValueKind<string> = { expected: `a folder ${INSIDE}`, read: (text) => pathInside(bare(text)) };

export const claims: ValueKind<ReadonlyArray<string>> = { expected: `paths ${INSIDE}`, read: claimedIn };

/** Backticks within a command are the shell's; only those around the whole of it are markup. */
export const command: ValueKind<string> = {
  expected: `a command of at most ${LIMITS.commandChars} characters, with no NUL`,
  read: (text) => {
    if (text.length > LIMITS.commandChars || text.includes('\0')) return undefined;
    const [span, ...others] = isOnlyCode(text) ? spansIn(text) : [];
    return span && others.length === 0 ? span.code || undefined : text;
  },
};
