import * as Either from 'effect/Either';
import * as Schema from 'effect/Schema';
import { describeParseError } from '../ledger/format.ts';
import { redact } from '../redact.ts';
import type { Role } from '../spec/work-spec.ts';
import { clip, said, some } from '../text.ts';
import type { DataOf } from './events.ts';
import { Citation, type Dismissal, type ReviewVerdict } from './records.ts';

const parseJson = Schema.decodeUnknownEither(Schema.parseJson());

/** The index after the string that opens at `start`. */
function endOfString(text: string, start: number): number {
  let at = start + 1;
  while (at < text.length && text[at] !== '"') at += text[at] === '\\' ? 2 : 1;
  return at + 1;
}

/** Where the brace at `start` is closed, and how often the object names `key` itself. `null` if it never is. */
function measure(text: string, start: number, key: string): { readonly end: number; readonly keys: number } | null {
  let [depth, keys, string] = [0, 0, ''];
  for (let at = start; at < text.length; ) {
    const character = text[at];
    const end = character === '"' ? endOfString(text, at) : at + 1;
    if (character === '"') string = text.slice(at + 1, end - 1);
    else if (character === ':' && depth === 1 && string === key) keys += 1;
    else if (character === '{') depth += 1;
    else if (character === '}' && --depth === 0) return { end, keys };
    at = end;
  }
  return null;
}

/**
 * The one JSON object with this key in an agent's answer, whatever prose or code fence is around it, or why there is
 * none. A second one that differs or is broken may be what the agent meant, so it makes the answer unreadable.
 */
function objectIn(answer: string | null, key: string): Either.Either<unknown, string> {
  const text = answer?.trim() ?? '';
  if (!text) return Either.left('it is empty');
  const found = new Map<string, unknown>();
  const opening = /\{\s*"/g;
  let [rest, restFrom] = ['', 0];
  for (let match = opening.exec(text); match; match = opening.exec(text)) {
    const span = measure(text, match.index, key);
    if (!span) break;
    opening.lastIndex = span.end;
    const value = span.keys ? Either.getOrNull(parseJson(text.slice(match.index, span.end))) : null;
    if (!value) continue;
    if (span.keys > 1) return Either.left(`it gives "${key}" twice`);
    found.set(JSON.stringify(value), value);
    rest += text.slice(restFrom, match.index);
    restFrom = span.end;
  }
  if (found.size > 1) return Either.left(`it holds ${found.size} different JSON objects with "${key}"`);
  if (new RegExp(`(["']${key}["']|\\{\\s*${key})\\s*:`).test(rest + text.slice(restFrom))) {
    return Either.left(`its "${key}" is in broken or nested JSON`);
  }
  return found.size ? Either.right([...found.values()][0]) : Either.left(`it holds no JSON object with "${key}"`);
}

const TEXT_CHARS = 4000;
const MOST_ITEMS = 200;
const MOST_UNWITNESSED = 30;

/** No more counts than the reviewer's prompt has room for. */
const UNWITNESSED_CHARS = 10_000;

/** An empty one would match everything. One of many stars or choices, or with a repeated group, takes for ever. */
const isGlob = (text: string): boolean =>
  text !== '' &&
  text.split(/\*+/).length <= 6 &&
  text.split(/[{,|]/).length <= 13 &&
  !/[*+]\(|[)}\]][+{]|\([^)]*[+(]/.test(text);

const Text = Schema.optionalWith(Schema.String, { default: () => '', nullable: true });
const listOf = <A, I>(item: Schema.Schema<A, I>) =>
  Schema.optionalWith(Schema.Array(item), { default: () => [], nullable: true });

const ExecutorAnswer = Schema.Struct({
  status: Schema.Literal('complete', 'continue', 'blocked'),
  summary: Text,
  // A message is no reason to turn an answer down.
  commit: Schema.optional(Schema.Unknown),
  test_changes: listOf(Schema.Struct({ path: Schema.String, reason: Text })),
  unwitnessed: Schema.optionalWith(Schema.Array(Schema.Struct({ paths: Schema.Array(Schema.String), reason: Text })), {
    nullable: true,
  }),
});

const ReviewerAnswer = Schema.Struct({
  result: Schema.Literal('PASS', 'FIX_REQUIRED', 'CANNOT_TELL'),
  summary: Text,
  met: listOf(Schema.String),
  blockers: listOf(Schema.Struct({ requirement: Text, message: Schema.String })),
  dismissed: listOf(Schema.Struct({ test: Schema.String, reason: Text })),
});

// Providers enforce a schema only if every property is required and no other is allowed.
const strict = (properties: Record<string, object>): object => ({
  type: 'object',
  properties,
  required: Object.keys(properties),
  additionalProperties: false,
});
const STRING = { type: 'string' };
const arrayOf = (items: object): object => ({ type: 'array', items });

const REVIEW = {
  result: { ...STRING, enum: ReviewerAnswer.fields.result.literals },
  summary: STRING,
  met: arrayOf(STRING),
  blockers: arrayOf(strict({ requirement: STRING, message: STRING })),
  test_changes: arrayOf(strict({ path: STRING, requirement: STRING })),
};

/** The JSON Schema that each role is asked to follow. Reading is more lenient: lists and texts may be left out. */
export const ANSWER_SCHEMAS = {
  executor: strict({
    status: { ...STRING, enum: ExecutorAnswer.fields.status.literals },
    summary: STRING,
    commit: STRING,
    test_changes: arrayOf(strict({ path: STRING, reason: STRING })),
    unwitnessed: arrayOf(strict({ paths: arrayOf(STRING), reason: STRING })),
  }),
  reviewer: strict(REVIEW),
} as const;

/** For a reviewer that is shown failing tests of the examiner. */
export const DISMISSING_SCHEMA: object = strict({
  ...REVIEW,
  dismissed: arrayOf(strict({ test: STRING, reason: STRING })),
});

/** Decodes the object that has `key`, or says why it cannot. */
const decoder =
  <A, I>(key: string, schema: Schema.Schema<A, I>) =>
  (answer: string | null): Either.Either<A, string> =>
    Either.flatMap(objectIn(answer, key), (value) =>
      Either.mapLeft(Schema.decodeUnknownEither(schema)(value), describeParseError),
    );

const decodeExecutor = decoder('status', ExecutorAnswer);
const decodeBlocked = decoder('status', Schema.Struct({ status: Schema.Literal('blocked') }));
const decodeReviewer = decoder('result', ReviewerAnswer);

/** A program that knows nothing of Assay gives no answer, and its exit status 0 is its claim. The checks then decide. */
function decodeClaim(answer: string | null): Either.Either<typeof ExecutorAnswer.Type, string> {
  if (answer === null) return Either.right({ status: 'complete', summary: '', test_changes: [] });
  // A question stands, whatever slip is in the rest of the answer.
  return Either.orElse(decodeExecutor(answer), (fault) =>
    Either.mapBoth(decodeBlocked(answer), {
      onLeft: () => fault,
      onRight: ({ status }) => ({ status, summary: answer, test_changes: [] }),
    }),
  );
}

/** Why an answer cannot be read, or `null` if it can. */
export function whyUnreadable(role: Exclude<Role, 'examiner'>, answer: string | null): string | null {
  const decoded: Either.Either<unknown, string> = role === 'executor' ? decodeClaim(answer) : decodeReviewer(answer);
  return Either.isLeft(decoded) ? decoded.left : null;
}

/** An agent's words go into the ledger, which is committed. */
const fitForLedger =
  (secrets: ReadonlyArray<string>) =>
  (text: string): string =>
    clip(redact(text.trim().toWellFormed(), secrets), TEXT_CHARS);

/** Masked before it is cut, since half a secret is no longer found. */
const quote = (answer: string | null, bounded: (text: string) => string): string =>
  answer?.trim() ? ` It said${said(bounded(answer))}` : '';

export type PassClaim = Pick<DataOf<'pass_finished'>, 'claim' | 'summary' | 'commit' | 'test_changes' | 'unwitnessed'>;

/** An answer that cannot be read may be a question, so it stops the run as one does. */
export function readClaim(answer: string | null, secrets: ReadonlyArray<string> = []): PassClaim {
  const bounded = fitForLedger(secrets);
  return Either.match(decodeClaim(answer), {
    onLeft: (fault) => ({
      claim: 'blocked',
      summary: bounded(`Its answer is not in the required form: ${fault}.${quote(answer, bounded)}`),
      test_changes: [],
    }),
    onRight: ({ status, summary, commit, test_changes, unwitnessed }) => ({
      claim: status,
      summary: bounded(summary),
      ...(typeof commit === 'string' && commit.trim() && { commit: bounded(commit) }),
      test_changes: test_changes
        .filter(({ reason }) => reason.trim())
        .slice(0, MOST_ITEMS)
        .map(({ path, reason }) => ({ path: bounded(path), reason: bounded(reason) })),
      ...(unwitnessed && {
        unwitnessed: unwitnessed
          .map(({ paths, reason }) => ({
            paths: paths.slice(0, MOST_ITEMS).map(bounded).filter(isGlob),
            reason: bounded(reason),
          }))
          .filter(({ paths, reason }) => paths.length && reason)
          .slice(0, MOST_UNWITNESSED)
          .filter((_, at, all) => JSON.stringify(all.slice(0, at + 1)).length <= UNWITNESSED_CHARS),
      }),
    }),
  });
}

export const invalidReview = (summary: string): ReviewVerdict => ({
  result: 'INVALID',
  summary,
  met: [],
  blockers: [],
});

/** Fails closed: only a well-formed PASS that vouches for every obligation and raises no blocker is a pass. */
export function readReview(
  answer: string | null,
  obligations: ReadonlyArray<string>,
  secrets: ReadonlyArray<string> = [],
): ReviewVerdict {
  const bounded = fitForLedger(secrets);
  if (!answer?.trim()) return invalidReview('The reviewer gave no result.');
  const decoded = decodeReviewer(answer);
  if (Either.isLeft(decoded)) {
    return invalidReview(bounded(`The review is not in the required form: ${decoded.left}.${quote(answer, bounded)}`));
  }
  const { result } = decoded.right;
  const summary = bounded(decoded.right.summary);
  const met = obligations.filter((id) => decoded.right.met.includes(id));
  const blockers = decoded.right.blockers.slice(0, MOST_ITEMS).map(({ requirement, message }) => ({
    requirement: obligations.includes(requirement) ? requirement : null,
    message: bounded(message),
  }));
  if (result === 'CANNOT_TELL') {
    const reason = [summary, ...blockers.map(({ message }) => message)].join(' ').trim() || 'It gives no reason.';
    return { ...invalidReview(clip(`The reviewer cannot tell: ${reason}`, TEXT_CHARS)), undecided: true };
  }
  if (result === 'FIX_REQUIRED') {
    if (blockers.length) return { result, summary, met, blockers };
    if (summary) return { result, summary, met, blockers: [{ requirement: null, message: summary }] };
    return invalidReview('The review asks for fixes and names none.');
  }
  if (blockers.length) return invalidReview('The review says PASS and yet lists blockers.');
  const skipped = obligations.filter((id) => !met.includes(id));
  if (skipped.length) return invalidReview(`The review says PASS but does not list ${some(skipped)} as met.`);
  return { result, summary, met, blockers };
}

/** The examiner's tests that a review dismisses. One without a reason does not count. */
export function readDismissals(
  answer: string | null,
  secrets: ReadonlyArray<string> = [],
): ReadonlyArray<Pick<Dismissal, 'test' | 'reason'>> {
  const bounded = fitForLedger(secrets);
  const dismissed = Either.getOrNull(decodeReviewer(answer))?.dismissed ?? [];
  return dismissed.flatMap(({ test, reason }) =>
    reason.trim() ? { test: bounded(test), reason: bounded(reason) } : [],
  );
}

const decodeTree = decoder('result', Schema.Struct({ tree: Schema.NonEmptyString }));

/** An answer that a person saved from a chat often still has its code fence. */
export const unfenced = (answer: string): string => answer.trim().replace(/^```\w*\s+|\s+```$/g, '');

/** The tree that an answer says it is about, if it says. */
export const treeNamedIn = (answer: string | null): string | null => Either.getOrNull(decodeTree(answer))?.tree ?? null;

const decodeCitations = decoder(
  'result',
  Schema.Struct({ summary: Text, test_changes: Schema.optional(Schema.Array(Citation)) }),
);

/** The declared changes that a reviewer accepts. One that gives no `test_changes` may cite in its summary instead. */
export function readCitations(
  answer: string | null,
  paths: ReadonlyArray<string>,
  requirements: ReadonlyArray<string>,
): ReadonlyArray<Citation> {
  const { summary = '', test_changes } = Either.getOrNull(decodeCitations(answer)) ?? {};
  const words = summary.split(/[^\p{L}\d_-]+/u);
  const requirement = requirements.find((id) => words.includes(id));
  return (
    test_changes ?? paths.flatMap((path) => (requirement && summary.includes(path) ? [{ path, requirement }] : []))
  );
}
