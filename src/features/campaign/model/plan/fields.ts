import * as Either from 'effect/Either';
import { bare, codeSpans, rewrite, unwrap } from '../../../../core/documents/markdown-inline.ts';
import { isCommandLike } from '../../../../core/documents/misplaced.ts';
import { projectPath } from '../../../../core/documents/paths.ts';
import { duration, type ValueKind, valueKind } from '../../../../core/documents/settings.ts';
import { LIMITS, Problems } from '../../../../core/documents/source.ts';
import { misspelt } from '../../../../core/documents/spelling.ts';
import type { FeatureStatus, ReviewPolicy } from './schema.ts';

/** A code span, with the words between it and its neighbours. */
interface CodeInProse {
  readonly code: string;
  readonly before: string;
  readonly after: string;
}

export const spansIn = (text: string): ReadonlyArray<CodeInProse> =>
  codeSpans(text).map(({ start, end, inner }, index, all) => ({
    code: unwrap(text.slice(inner.start, inner.end).replace(/ ?\\\n/g, '\n')),
    before: text.slice(all[index - 1]?.end ?? 0, start),
    after: text.slice(end, all[index + 1]?.start),
  }));

const isSeparator = (text: string): boolean => text.replace(/\b(?:and|then)\b|[\s,;.&+]/g, '') === '';

/** Whether a text is a list of code spans and no more. */
export const isOnlyCode = (text: string): boolean =>
  text.includes('`') && isSeparator(rewrite(text, codeSpans(text), () => ' '));

const NEGATED = /(?:\bnot|n['’]t|\bnever|\bwithout) (?:\w+ )?$/i;
const IS_SUBJECT = /^\s(?:must|should|is|has|exists|contains|shows|returns|redirects)\b(?! (?:pass|succeed|exit))/;
const RUN = /\b(?:run|runs|running|execute)[:\s]{0,3}$/i;
const OUTCOME = /\b(?:prints?|outputs?|shows?|returns?|contains?|says?|expect(?:s|ed)?|is|be)[:\s]{0,3}$/i;

/** A sentence also puts files, routes and output in backticks, and those must not be run. */
function commandsAmong(spans: ReadonlyArray<CodeInProse>): ReadonlyArray<string> {
  let follows = false;
  return spans.flatMap(({ code, before, after }, index) => {
    const isListed = follows && isSeparator(before) && !IS_SUBJECT.test(after);
    const isMarked = RUN.test(before) || isListed || /^\s(?:pass|succeed|exit)/.test(after);
    const hasArguments = index === 0 && /^[a-z][\w./-]* \S/.test(code);
    follows = !NEGATED.test(before) && (isMarked || (!OUTCOME.test(before) && (hasArguments || isCommandLike(code))));
    return follows ? code : [];
  });
}

interface PlanVerification {
  readonly commands: ReadonlyArray<string>;
  /** The text, if it says more than its commands. */
  readonly prose: string | null;
}

/** Reads a text that may be a command, a sentence with commands in it, or a check for a person. */
export function readVerification(text: string): PlanVerification {
  const spans = spansIn(text);
  if (isOnlyCode(text)) return { commands: spans.map(({ code }) => code).filter(Boolean), prose: null };
  if (spans.length > 0) return { commands: commandsAmong(spans).filter(Boolean), prose: text };
  if (isCommandLike(text)) return { commands: [text], prose: null };
  const quoted = Array.from(text.matchAll(/\brun:? ["“]([^"“”]+)["”]/gi), ([, command = '']) => command);
  return { commands: quoted.filter(isCommandLike), prose: text };
}

/** Pairs such as CI/CD and read/write, and products such as Node.js. */
const MERE_WORDS =
  /^(?:[A-Z]+(?:\/[A-Z]+)+|and\/or|read\/write|import\/export|n\/a|(?:Node|Next|Nuxt|Vue)\.js|e\.g|i\.e)$/;

const isPathLike = (word: string): boolean =>
  /^[\p{L}\p{N}_.*?/@+$!~,{}()[\]-]+$/u.test(word) &&
  /[/*]|\.[a-z][\w-]*$|^(?:Makefile|Dockerfile)$/i.test(word) &&
  !MERE_WORDS.test(word);

/** The pieces between commas, other than those within a glob's braces, without a remark in brackets. */
const piecesOf = (text: string): ReadonlyArray<string> =>
  text
    .replace(/\s\([^()]*\)(?=[,;]|$)/g, '')
    .split(/[,;](?![^{}]{0,200}\})|\sand\s/)
    .map((piece) => bare(piece).replace(/(?<=\w)\.$/, ''))
    .filter((piece) => piece !== '');

/** The plain form of a path, or undefined if it is not one inside the project. */
function pathInside(written: string): string | undefined {
  const problems = new Problems('');
  return /\p{Cc}/u.test(written) ? undefined : Either.getOrUndefined(problems.or(projectPath(written, 0, problems)));
}

function writtenPaths(entry: string): ReadonlyArray<string> {
  const spans = spansIn(entry).map(({ code }) => code);
  if (spans.length > 0) return isOnlyCode(entry) ? spans.filter((span) => span !== '') : spans.filter(isPathLike);
  const pieces = piecesOf(entry);
  return pieces.every(isPathLike) ? pieces : [];
}

/** The paths and globs in a scope list. Prose gives none but those in backticks, and `/api/users` is a route. */
export const pathsAmong = (entries: ReadonlyArray<string>): ReadonlyArray<string> => [
  ...new Set(entries.flatMap(writtenPaths).flatMap((path) => pathInside(path) ?? [])),
];

/** The files and folders that hold whatever these match. Too wide a claim costs only time, so exclusions are dropped. */
export const claimsFor = (globs: ReadonlyArray<string>): ReadonlyArray<string> => [
  ...new Set(
    globs.filter((glob) => !glob.startsWith('!')).map((glob) => glob.replace(/(?:^|\/)[^/]*[*?{].*/, '') || '.'),
  ),
];

/** Tells `src/a.ts src/b.ts`, which is two paths, from `docs/my page.md`. */
const looksComplete = (path: string): boolean => /\.\w+$|[/*]$/.test(path);

/** The paths in a text that should hold nothing else, or undefined if it is prose or one leaves the project. */
function claimedIn(text: string): ReadonlyArray<string> | undefined {
  const spans = spansIn(text).map(({ code }) => code);
  const words = piecesOf(text).flatMap((piece) => (piece.split(' ').every(looksComplete) ? piece.split(' ') : piece));
  if (spans.length === 0 && words.some((word) => /\s/.test(word) && !looksComplete(word))) return undefined;
  const paths = (spans.length > 0 ? spans : words).map(pathInside);
  return paths.every((path) => path !== undefined) ? paths : undefined;
}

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

function typos<Field extends string>(keys: Record<Field, string>): (key: string) => string | undefined {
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
export const featureTypo = typos(FEATURE_KEYS);
export const planTypo = typos(PLAN_KEYS);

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
