// What the APIs of GitHub and Gitea say alike.

import * as Effect from 'effect/Effect';
import * as Schema from 'effect/Schema';
import { type AssayError, failure } from '../../../core/errors.ts';
import { type Comment, type ForgeIssue, isSameName, type Pull, readTitle } from '../model/forge.ts';
import type { Answer } from '../operations/services.ts';

export const Maybe = <A, I>(schema: Schema.Schema<A, I>) => Schema.optional(Schema.NullOr(schema));

export const Text = Maybe(Schema.String);

export const Account = Schema.Struct({ id: Schema.Number, login: Schema.String });

/** Both show an account that is gone as "ghost", and Gitea gives it no real ID. */
export const loginOf = (account: typeof Account.Type | null | undefined): string =>
  !account || account.id <= 0 || isSameName(account.login, 'ghost') ? '' : account.login;

export const Repository = Schema.Struct({
  id: Schema.Number,
  full_name: Schema.String,
  owner: Account,
  /** Those of the token's account. */
  permissions: Maybe(Schema.Struct({ push: Schema.Boolean })),
});

export const CommentAnswer = Schema.Struct({ id: Schema.Number, user: Maybe(Account), body: Text });

export const commentOf = ({ id, user, body }: typeof CommentAnswer.Type): Comment => ({
  id,
  author: loginOf(user),
  body: body ?? '',
});

export const IssueAnswer = Schema.Struct({
  ...CommentAnswer.fields,
  number: Schema.Number,
  html_url: Schema.String,
  title: Schema.String,
  state: Schema.String,
  labels: Maybe(Schema.Array(Schema.Union(Schema.String, Schema.Struct({ name: Text })))),
  pull_request: Schema.optional(Schema.Unknown),
});

export const issueOf = (issue: typeof IssueAnswer.Type): ForgeIssue => ({
  number: issue.number,
  url: issue.html_url,
  title: issue.title,
  body: issue.body ?? '',
  author: loginOf(issue.user),
  isOpen: issue.state === 'open',
  isPull: Boolean(issue.pull_request),
  labels: (issue.labels ?? []).flatMap((label) => (typeof label === 'string' ? label : (label.name ?? []))),
});

/** Both give whole seconds, so of two things in one second neither is before. Nor is a time that cannot be read. */
export const isBefore = (time: string, other: string): boolean => Date.parse(time) < Date.parse(other);

export const Updated = Schema.Struct({ updated_at: Schema.String });

/** For want of a list of edits. Whatever happened to the issue last, even a comment, may hide an edit before it. */
export const unknownEditors = ({ updated_at }: typeof Updated.Type, since: string): ReadonlyArray<string> =>
  Date.parse(updated_at) <= Date.parse(since) ? [] : [''];

/** Neither forge's filter can name a label with a comma, and Gitea's ignores one that it does not know. */
export const labelFilter = (label: string): { labels?: string } => (label.includes(',') ? {} : { labels: label });

export const withLabel = (issues: ReadonlyArray<typeof IssueAnswer.Type>, label: string): ReadonlyArray<ForgeIssue> =>
  byNumber(issues.map(issueOf)).filter(({ isPull, labels }) => !isPull && labels.some((it) => isSameName(it, label)));

export const PullAnswer = Schema.Struct({
  ...IssueAnswer.omit('labels', 'pull_request').fields,
  draft: Maybe(Schema.Boolean),
  merged_at: Text,
  merge_commit_sha: Text,
  base: Schema.Struct({ ref: Schema.String }),
  head: Schema.Struct({
    ref: Schema.String,
    label: Text,
    sha: Schema.String,
    repo: Maybe(Schema.Struct({ id: Schema.Number })),
  }),
});

export const pullOf = (pull: typeof PullAnswer.Type, branch: string): Pull => ({
  number: pull.number,
  url: pull.html_url,
  title: readTitle(pull.title).title,
  body: pull.body ?? '',
  isDraft: pull.draft || readTitle(pull.title).isDraft,
  branch,
  base: pull.base.ref,
  state: pull.merged_at ? 'merged' : pull.state === 'open' ? 'open' : 'closed',
  headCommit: pull.head.sha,
  // Until the merge, GitHub gives a trial merge here.
  mergeCommit: (pull.merged_at && pull.merge_commit_sha) || null,
});

/** A list that changes while it is read can show an entry on two pages. */
export const byId = <A extends { readonly id: number }>(items: Iterable<A>): A[] =>
  [...new Map([...items].map((item) => [item.id, item])).values()].sort((a, b) => a.id - b.id);

export const byNumber = <A extends { readonly number: number }>(items: ReadonlyArray<A>): A[] =>
  items.toSorted((a, b) => a.number - b.number);

export const notFound = (repository: string, noun: string, number: number): AssayError =>
  failure('not_found', `${repository} has no ${noun} ${number}.`, 'Check the number.');

/** A list that has no end would otherwise be read for ever. */
export const MOST_PAGES = 1000;

export const endless = (site: string): AssayError =>
  failure('forge_unavailable', `A list on ${site} has more than ${MOST_PAGES} pages.`, 'Assay reads none so long.');

/** Asks once. A failure is not kept, so that a long watch gets over it. */
export function remembered<A>(ask: Answer<A>): Answer<A> {
  let known: Answer<A> | undefined;
  const keep = (answer: A): void => {
    known = Effect.succeed(answer);
  };
  return Effect.suspend(() => known ?? Effect.tap(ask, keep));
}
