import * as Either from 'effect/Either';
import * as Schema from 'effect/Schema';
import { describeParseError } from '../ledger/format.ts';
import { redact } from '../redact.ts';
import { clip, some } from '../text.ts';
import type { DataOf } from './events.ts';
import { Citation, type ReviewVerdict } from './records.ts';

const TEXT_CHARS = 4000;
const MOST_ITEMS = 200;

const Text = Schema.optionalWith(Schema.String, { default: () => '', nullable: true });
const listOf = <A, I>(item: Schema.Schema<A, I>) =>
  Schema.optionalWith(Schema.Array(item), { default: () => [], nullable: true });

const ExecutorAnswer = Schema.Struct({
  status: Schema.Literal('complete', 'continue', 'blocked'),
  summary: Text,
  test_changes: listOf(Schema.Struct({ path: Schema.String, reason: Text })),
});

const ReviewerAnswer = Schema.Struct({
  result: Schema.Literal('PASS', 'FIX_REQUIRED'),
  summary: Text,
  met: listOf(Schema.String),
  blockers: listOf(Schema.Struct({ requirement: Text, message: Schema.String })),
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

/** The JSON Schema that each role is asked to follow. Reading is more lenient: lists and texts may be left out. */
export const ANSWER_SCHEMAS = {
  executor: strict({
    status: { ...STRING, enum: ExecutorAnswer.fields.status.literals },
    summary: STRING,
    test_changes: arrayOf(strict({ path: STRING, reason: STRING })),
  }),
  reviewer: strict({
    result: { ...STRING, enum: ReviewerAnswer.fields.result.literals },
    summary: STRING,
    met: arrayOf(STRING),
    blockers: arrayOf(strict({ requirement: STRING, message: STRING })),
    test_changes: arrayOf(strict({ path: STRING, requirement: STRING })),
  }),
} as const;

const decodeExecutor = Schema.decodeUnknownEither(Schema.parseJson(ExecutorAnswer));
const decodeStatus = Schema.decodeUnknownEither(
  Schema.parseJson(Schema.Struct({ status: ExecutorAnswer.fields.status })),
);
const decodeReviewer = Schema.decodeUnknownEither(Schema.parseJson(ReviewerAnswer));

/** An agent's words go into the ledger, which is committed. */
const fitForLedger =
  (secrets: ReadonlyArray<string>) =>
  (text: string): string =>
    clip(redact(text.trim().toWellFormed(), secrets), TEXT_CHARS);

export type Claim = Pick<DataOf<'pass_finished'>, 'claim' | 'summary' | 'test_changes'>;

/** An executor that ends with no readable result claims completion. The checks, not the claim, then decide. */
export function readClaim(answer: string | null, secrets: ReadonlyArray<string> = []): Claim {
  const bounded = fitForLedger(secrets);
  return Either.match(decodeExecutor(answer), {
    onLeft: () => {
      // A slip in the rest of the answer must not turn a question into a claim.
      const claim = Either.getOrNull(decodeStatus(answer))?.status ?? 'complete';
      return { claim, summary: bounded(answer ?? ''), test_changes: [] };
    },
    onRight: ({ status, summary, test_changes }) => ({
      claim: status,
      summary: bounded(summary),
      test_changes: test_changes
        .filter(({ reason }) => reason.trim())
        .slice(0, MOST_ITEMS)
        .map(({ path, reason }) => ({ path: bounded(path), reason: bounded(reason) })),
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
    return invalidReview(bounded(`The review is not in the required form: ${describeParseError(decoded.left)}`));
  }
  const { result } = decoded.right;
  const summary = bounded(decoded.right.summary);
  const met = obligations.filter((id) => decoded.right.met.includes(id));
  const blockers = decoded.right.blockers.slice(0, MOST_ITEMS).map(({ requirement, message }) => ({
    requirement: obligations.includes(requirement) ? requirement : null,
    message: bounded(message),
  }));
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

const decodeTree = Schema.decodeUnknownEither(Schema.parseJson(Schema.Struct({ tree: Schema.NonEmptyString })));

/** An answer that a person saved from a chat often still has its code fence. */
export const unfenced = (answer: string): string => answer.trim().replace(/^```\w*\s+|\s+```$/g, '');

/** The tree that an answer says it is about, if it says. */
export const treeNamedIn = (answer: string | null): string | null => Either.getOrNull(decodeTree(answer))?.tree ?? null;

const decodeCitations = Schema.decodeUnknownEither(
  Schema.parseJson(Schema.Struct({ summary: Text, test_changes: Schema.optional(Schema.Array(Citation)) })),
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
