import * as Effect from 'effect/Effect';
import * as Option from 'effect/Option';
import * as Schema from 'effect/Schema';
import { isSameName, type Pull, type PullReview, readTitle, writeStatus, writeTitle } from '../model/forge.ts';
import type { Answer, ForgeAddress, ForgeClient } from '../operations/services.ts';
import {
  Account,
  byId,
  byNumber,
  CommentAnswer,
  commentOf,
  endless,
  IssueAnswer,
  issueOf,
  labelFilter,
  loginOf,
  Maybe,
  MOST_PAGES,
  notFound,
  PullAnswer,
  pullOf,
  Repository,
  remembered,
  Text,
  Updated,
  unknownEditors,
  withLabel,
} from './answers.ts';
import { githubApi } from './github-api.ts';
import { checksOf, Status } from './github-checks.ts';
import { editorsSince } from './github-edits.ts';
import { isOk, type Reply, wordsOf } from './http.ts';

const REPO = '/repos/{owner}/{repo}';
const ISSUE = `${REPO}/issues/{issue_number}`;
const PULL = `${REPO}/pulls/{pull_number}`;

/** Members and collaborators who may only read are among them. A member who keeps that private may not be. */
const MAINTAINERS = ['OWNER', 'MEMBER', 'COLLABORATOR'];

const Said = Schema.Struct({ ...CommentAnswer.fields, author_association: Text });
const Issue = Schema.Struct({ ...IssueAnswer.fields, ...Said.fields, repository_url: Schema.String });
const PullNode = Schema.Struct({ ...PullAnswer.fields, node_id: Schema.String });
const Event = Schema.Struct({
  id: Schema.Number,
  created_at: Schema.String,
  event: Text,
  actor: Maybe(Account),
  label: Maybe(Schema.Struct({ name: Text })),
});
const Review = Schema.Struct({ ...Said.fields, state: Schema.String, commit_id: Text });
const ReviewComment = Schema.Struct({
  ...Said.fields,
  pull_request_review_id: Maybe(Schema.Number),
  in_reply_to_id: Maybe(Schema.Number),
  path: Schema.String,
  line: Maybe(Schema.Number),
  side: Text,
});

/** The other state is `PENDING`, of a review that the token's own account is still writing. */
const VERDICTS: Readonly<Record<string, PullReview['verdict']>> = {
  APPROVED: 'approved',
  CHANGES_REQUESTED: 'changes_requested',
  COMMENTED: 'commented',
  DISMISSED: 'dismissed',
};

// The REST API knows neither resolved threads nor how to make or leave a draft.
const THREADS = `query($owner: String!, $name: String!, $number: Int!, $after: String) {
  repository(owner: $owner, name: $name) { pullRequest(number: $number) { reviewThreads(first: 100, after: $after) {
    pageInfo { hasNextPage endCursor } nodes { isResolved comments(first: 1) { nodes { fullDatabaseId } } }
  } } }
}`;
const draftMutation = (isDraft: boolean): string => `mutation($id: ID!) {
  changed: ${isDraft ? 'convertPullRequestToDraft' : 'markPullRequestReadyForReview'}(input: { pullRequestId: $id }) {
    pullRequest { isDraft }
  }
}`;

const Threads = Schema.Struct({
  pageInfo: Schema.Struct({ hasNextPage: Schema.Boolean, endCursor: Text }),
  nodes: Schema.Array(
    Schema.Struct({
      isResolved: Schema.Boolean,
      comments: Schema.Struct({ nodes: Schema.Array(Schema.Struct({ fullDatabaseId: Text })) }),
    }),
  ),
});
const ThreadsAnswer = Schema.Struct({
  data: Schema.Struct({ repository: Schema.Struct({ pullRequest: Schema.Struct({ reviewThreads: Threads }) }) }),
});
const DraftAnswer = Schema.Struct({ data: Schema.Struct({ changed: Schema.Struct({ pullRequest: Schema.Object }) }) });

const refusesDrafts = (reply: Reply): boolean => /draft pull requests are not supported/i.test(wordsOf(reply));

const asPull = (answer: typeof PullAnswer.Type): Pull => pullOf(answer, answer.head.ref);

function clientOf(address: ForgeAddress): ForgeClient {
  const api = githubApi(address);
  const { call, pages, itemsIn, graphql, decode, refused } = api;
  /** It gives the present name of a repository that was renamed. */
  const repositoryAt = (name: string): Answer<typeof Repository.Type> => {
    const [owner, repo] = name.split('/');
    return remembered(Effect.flatMap(call(`GET ${REPO}`, { owner, repo }), decode(Repository)));
  };
  const base = repositoryAt(address.repository);
  const head = address.headRepository === address.repository ? base : repositoryAt(address.headRepository);

  /** A repository that the token cannot see is answered in the same way. 410 is an issue that was deleted. */
  const requireFound = (noun: string, number: number, reply: Reply | undefined): Answer<void> =>
    reply?.status === 404 || reply?.status === 410
      ? Effect.zipRight(base, Effect.fail(notFound(address.repository, noun, number)))
      : Effect.void;
  const subjectOf = (route: string, number: number) =>
    route.includes(PULL)
      ? { noun: 'pull request', named: { pull_number: number } }
      : { noun: 'issue', named: { issue_number: number } };
  const one = <A, I>(schema: Schema.Schema<A, I>, route: string, number: number, fields?: object): Answer<A> => {
    const { noun, named } = subjectOf(route, number);
    return call(route, { ...named, ...fields }).pipe(
      Effect.tap((reply) => requireFound(noun, number, reply)),
      Effect.flatMap(decode(schema)),
    );
  };
  const all = <A, I>(schema: Schema.Schema<A, I>, route: string, number: number): Answer<A[]> => {
    const { noun, named } = subjectOf(route, number);
    return pages(route, named).pipe(
      Effect.tap(([first]) => requireFound(noun, number, first)),
      Effect.flatMap(itemsIn(Schema.Array(schema))),
    );
  };

  /** What GitHub last called each author, by their login in lower case. */
  const associations = new Map<string, string>();
  const noteAuthor = ({ user, author_association }: typeof Said.Type): void => {
    if (loginOf(user)) associations.set(loginOf(user).toLowerCase(), author_association ?? '');
  };
  const allSaid = <A extends typeof Said.Type, I>(schema: Schema.Schema<A, I>, route: string, number: number) =>
    Effect.tap(Effect.map(all(schema, route, number), byId), (said) => said.forEach(noteAuthor));

  /** The first comment of each. Where GraphQL is closed to the token, every thread counts as open. */
  const resolvedThreads = (number: number): Answer<ReadonlySet<number>> =>
    Effect.gen(function* () {
      const [owner, name] = (yield* base).full_name.split('/');
      const resolved = new Set<number>();
      let after: string | null | undefined = null;
      for (let page = 0; page < MOST_PAGES; page++) {
        const reply: Reply = yield* graphql(THREADS, { owner, name, number, after });
        if (reply.status >= 500) return yield* refused(reply);
        const answer = yield* Effect.option(decode(ThreadsAnswer)(reply));
        if (Option.isNone(answer)) return resolved;
        const { nodes, pageInfo } = answer.value.data.repository.pullRequest.reviewThreads;
        for (const { isResolved, comments } of nodes)
          if (isResolved) resolved.add(Number(comments.nodes[0]?.fullDatabaseId));
        if (!pageInfo.hasNextPage) return resolved;
        after = pageInfo.endCursor;
      }
      return yield* endless(address.url);
    });

  /** False where the repository's plan allows no drafts. */
  const setDraft = (id: string, isDraft: boolean): Answer<boolean> =>
    Effect.flatMap(graphql(draftMutation(isDraft), { id }), (reply) =>
      isDraft && refusesDrafts(reply) ? Effect.succeed(false) : Effect.as(decode(DraftAnswer)(reply), true),
    );

  return {
    viewer: remembered(
      Effect.flatMap(call('GET /user'), (reply) =>
        reply.status === 403 ? Effect.succeed(null) : Effect.map(decode(Account)(reply), ({ login }) => login),
      ),
    ),
    mayWrite: (username) =>
      Effect.gen(function* () {
        if (!/^\w[\w.[\]-]*$/.test(username)) return false;
        const reply = yield* call(`GET ${REPO}/collaborators/{username}/permission`, { username });
        // A token that may not push is not told who may.
        if ([403, 404].includes(reply.status)) {
          const { owner, permissions } = yield* base;
          const isMaintainer = MAINTAINERS.includes(associations.get(username.toLowerCase()) ?? '');
          return isSameName(owner.login, username) || (!permissions?.push && isMaintainer);
        }
        const { permission } = yield* decode(Schema.Struct({ permission: Schema.String }))(reply);
        return ['write', 'admin'].includes(permission);
      }),

    issue: (number) =>
      Effect.gen(function* () {
        const issue = yield* one(Issue, `GET ${ISSUE}`, number);
        const home = issue.repository_url.split('/').slice(-2).join('/');
        // One that was moved to another repository is redirected to, and other people may write there.
        const isHere = isSameName(home, address.repository) || isSameName(home, (yield* base).full_name);
        if (!isHere) return yield* notFound(address.repository, 'issue', number);
        noteAuthor(issue);
        return issueOf(issue);
      }),
    issuesLabelled: (label) =>
      pages(`GET ${REPO}/issues`, { state: 'open', direction: 'asc', ...labelFilter(label) }).pipe(
        Effect.flatMap(itemsIn(Schema.Array(IssueAnswer))),
        Effect.map((issues) => withLabel(byId(issues), label)),
      ),
    labelling: (number, name) =>
      Effect.gen(function* () {
        const events = byId(yield* all(Event, `GET ${ISSUE}/events`, number));
        const last = events.findLast(({ event, label }) => event === 'labeled' && isSameName(label?.name ?? '', name));
        if (!last) return null;
        const renames = events.filter(({ id, event }) => id > last.id && event === 'renamed');
        const ofBody =
          (yield* editorsSince(api, (yield* base).full_name, number, last.created_at)) ??
          unknownEditors(yield* one(Updated, `GET ${ISSUE}`, number), last.created_at);
        return { by: loginOf(last.actor), editors: [...renames.map(({ actor }) => loginOf(actor)), ...ofBody] };
      }),
    comments: (number) => Effect.map(allSaid(Said, `GET ${ISSUE}/comments`, number), (it) => it.map(commentOf)),
    comment: (number, body) => Effect.map(one(CommentAnswer, `POST ${ISSUE}/comments`, number, { body }), commentOf),

    pull: (number) => Effect.map(one(PullAnswer, `GET ${PULL}`, number), asPull),
    pullsFrom: (branch) =>
      Effect.gen(function* () {
        const { id, owner } = yield* head;
        const listed = yield* pages(`GET ${REPO}/pulls`, { state: 'all', head: `${owner.login}:${branch}` });
        const pulls = byId(yield* itemsIn(Schema.Array(PullAnswer))(listed));
        return byNumber(pulls.filter((pull) => pull.head.ref === branch && pull.head.repo?.id === id).map(asPull));
      }),
    openPull: ({ title, body, isDraft, branch, base: onto }) =>
      Effect.gen(function* () {
        const [from, to] = [yield* head, yield* base];
        const source = {
          head: from.id === to.id ? branch : `${from.owner.login}:${branch}`,
          ...(from.id !== to.id && from.owner.id === to.owner.id && { head_repo: from.full_name }),
        };
        const open = (draft: boolean): Answer<Reply> =>
          call(`POST ${REPO}/pulls`, {
            title: writeTitle(title, isDraft && !draft),
            body,
            draft,
            base: onto,
            ...source,
          });
        const reply = yield* open(isDraft);
        return asPull(
          yield* decode(PullAnswer)(reply.status === 422 && refusesDrafts(reply) ? yield* open(false) : reply),
        );
      }),
    editPull: (number, text) =>
      Effect.gen(function* () {
        const answer = yield* one(PullNode, `GET ${PULL}`, number);
        const now = asPull(answer);
        const { title = now.title, isDraft = now.isDraft, body } = text;
        const wasMarked = readTitle(answer.title).isDraft;
        const isMarked = isDraft && (now.isDraft ? wasMarked : !(yield* setDraft(answer.node_id, true)));
        const isRetitled = title !== now.title || isMarked !== wasMarked;
        const fields = { body, ...(isRetitled && { title: writeTitle(title, isMarked) }) };
        if (isRetitled || body !== undefined) yield* one(PullAnswer, `PATCH ${PULL}`, number, fields);
        // Last, since it calls the reviewers.
        if (answer.draft && !isDraft) yield* setDraft(answer.node_id, false);
      }),
    reviews: (number) =>
      Effect.map(allSaid(Review, `GET ${PULL}/reviews`, number), (reviews) =>
        reviews.flatMap((review) => {
          const verdict = VERDICTS[review.state];
          return verdict ? { ...commentOf(review), verdict, commit: review.commit_id ?? null } : [];
        }),
      ),
    lineComments: (number) =>
      Effect.gen(function* () {
        const comments = yield* allSaid(ReviewComment, `GET ${PULL}/comments`, number);
        if (comments.length === 0) return [];
        const pending = (yield* all(Review, `GET ${PULL}/reviews`, number)).filter(({ state }) => !VERDICTS[state]);
        const resolved = yield* resolvedThreads(number);
        return comments
          .filter(({ pull_request_review_id }) => !pending.some(({ id }) => id === pull_request_review_id))
          .map((comment) => {
            const { id, in_reply_to_id, path, line, side } = comment;
            const thread = in_reply_to_id ?? id;
            const place = { path, line: side === 'LEFT' ? null : (line ?? null) };
            return { ...commentOf(comment), thread, ...place, isResolved: resolved.has(thread) };
          });
      }),
    reply: (number, { thread }, body) =>
      call(`POST ${PULL}/comments/{comment_id}/replies`, { pull_number: number, comment_id: thread, body }).pipe(
        Effect.tap((reply) => requireFound('review comment', thread, reply)),
        Effect.flatMap(decode(CommentAnswer)),
        Effect.asVoid,
      ),

    checks: (commit) => checksOf(api, commit),
    logOf: ({ job }) =>
      job === null
        ? Effect.succeed(null)
        : call(`GET ${REPO}/actions/jobs/{job_id}/logs`, { job_id: job }).pipe(
            Effect.filterOrFail(({ status }) => status < 500, refused),
            Effect.map((reply) => (isOk(reply) ? reply.text : null)),
          ),
    setStatus: (sha, status) =>
      Effect.flatMap(call(`POST ${REPO}/statuses/{sha}`, { sha, ...writeStatus(status) }), (reply) =>
        [403, 404].includes(reply.status) ? Effect.as(base, false) : Effect.as(decode(Status)(reply), true),
      ),
  };
}

export const connect = (address: ForgeAddress): Effect.Effect<ForgeClient> => Effect.sync(() => clientOf(address));
