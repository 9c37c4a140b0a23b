import * as Effect from 'effect/Effect';
import * as Option from 'effect/Option';
import * as Schema from 'effect/Schema';
import { failure } from '../../../core/errors.ts';
import {
  isSameName,
  type LineComment,
  type Pull,
  type PullReview,
  type RemoteCheck,
  writeStatus,
  writeTitle,
} from '../model/forge.ts';
import type { Answer, ForgeAddress, ForgeClient } from '../operations/services.ts';
import {
  Account,
  byId,
  byNumber,
  CommentAnswer,
  commentOf,
  IssueAnswer,
  isBefore,
  issueOf,
  labelFilter,
  loginOf,
  Maybe,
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
import { giteaApi } from './gitea-api.ts';
import { mayWriteTo } from './gitea-writers.ts';
import { isOk, type Reply } from './http.ts';

const Event = Schema.Struct({
  ...CommentAnswer.fields,
  type: Schema.String,
  created_at: Schema.String,
  label: Maybe(Schema.Struct({ name: Schema.String })),
});

/** Each name is the HTML of an entry in the menu of a body's versions. */
const Versions = Schema.Struct({ results: Schema.NullOr(Schema.Array(Schema.Struct({ name: Schema.String }))) });

const Review = Schema.Struct({
  ...CommentAnswer.fields,
  state: Schema.String,
  dismissed: Schema.Boolean,
  commit_id: Text,
  comments_count: Schema.Number,
});

/** Other states are a review that is still being written, and a request for one. */
const VERDICTS: Readonly<Record<string, PullReview['verdict']>> = {
  APPROVED: 'approved',
  REQUEST_CHANGES: 'changes_requested',
  COMMENT: 'commented',
};

const ReviewComment = Schema.Struct({
  ...CommentAnswer.fields,
  pull_request_review_id: Schema.Number,
  path: Schema.String,
  /** The line in the new file and in the old. One of them is 0. */
  position: Schema.Number,
  original_position: Schema.Number,
  resolver: Maybe(Account),
});
type ReviewComment = typeof ReviewComment.Type;

/** Gitea has no threads but the comments on one line, and resolves those of each review apart. */
function lineCommentOf(comment: ReviewComment, all: ReadonlyArray<ReviewComment>): LineComment {
  const { path, position, original_position, pull_request_review_id: review } = comment;
  const thread = all.filter(
    (other) => other.path === path && other.position === position && other.original_position === original_position,
  );
  return {
    ...commentOf(comment),
    thread: thread[0]?.id ?? comment.id,
    path,
    line: position || null,
    isResolved: thread.some((other) => other.resolver && other.pull_request_review_id === review),
  };
}

const Status = Schema.Struct({
  id: Schema.Number,
  context: Schema.String,
  status: Schema.String,
  description: Text,
  target_url: Text,
});

function outcomeOf({ status, description }: typeof Status.Type): RemoteCheck['status'] {
  if (['success', 'warning', 'skipped'].includes(status)) return 'passed';
  // Gitea Actions reports a cancelled job as a failure.
  return ['failure', 'error'].includes(status) && description !== 'Has been cancelled' ? 'failed' : 'pending';
}

/** The end of the address of a job's page. */
const pageOf = (url: string | null | undefined): string | undefined =>
  /\/actions\/runs\/\d+\/jobs\/\d+$/.exec(url ?? '')?.[0];

const Runs = Schema.Struct({ workflow_runs: Maybe(Schema.Array(Schema.Struct({ id: Schema.Number }))) });
const Job = Schema.Struct({ id: Schema.Number, html_url: Schema.String });
const Jobs = Schema.Struct({ jobs: Maybe(Schema.Array(Job)) });

/** Gitea cannot list pull requests by their branch, and takes long over each. */
const CLOSED_PULLS_READ = 100;

/** Once the branch is deleted, `ref` is the pull request's own. */
const branchOf = ({ head }: typeof PullAnswer.Type): string => head.label || head.ref;

function clientOf(address: ForgeAddress): ForgeClient {
  const api = giteaApi(address);
  const { get, write, list, decode } = api;
  const repo = `/repos/${address.repository}`;
  const repositoryAt = (name: string): Answer<typeof Repository.Type> =>
    remembered(Effect.flatMap(get(`/repos/${name}`), decode(Repository)));
  const base = repositoryAt(address.repository);
  const head = address.headRepository === address.repository ? base : repositoryAt(address.headRepository);

  /** A repository that the token cannot see is answered in the same way. */
  const found =
    (noun: string, number: number) =>
    (reply: Reply): Answer<Reply> =>
      reply.status === 404
        ? Effect.zipRight(base, Effect.fail(notFound(address.repository, noun, number)))
        : Effect.succeed(reply);
  const about = <A, I>(noun: string, number: number, schema: Schema.Schema<A, I>, ask: Answer<Reply>): Answer<A> =>
    ask.pipe(Effect.flatMap(found(noun, number)), Effect.flatMap(decode(schema)));

  const viewer = remembered(
    Effect.flatMap(get('/user'), (reply) =>
      reply.status === 403 ? Effect.succeed(null) : Effect.map(decode(Account)(reply), (it) => loginOf(it) || null),
    ),
  );
  const issue: ForgeClient['issue'] = (number) =>
    Effect.map(about('issue', number, IssueAnswer, get(`${repo}/issues/${number}`)), issueOf);
  /** Some routes answer 500 for an issue that is not there. */
  const foundIssue =
    (number: number) =>
    (reply: Reply): Answer<Reply> =>
      isOk(reply) ? Effect.succeed(reply) : Effect.as(issue(number), reply);
  const asPull = (answer: typeof PullAnswer.Type): Pull => pullOf(answer, branchOf(answer));
  const pull: ForgeClient['pull'] = (number) =>
    Effect.map(about('pull request', number, PullAnswer, get(`${repo}/pulls/${number}`)), asPull);

  /**
   * The API has no list of a body's edits. The issue's page has one, which only a public repository gives out, and
   * whose names may be those that people chose to be shown by.
   */
  const editorsSince = (number: number, time: string): Answer<ReadonlyArray<string>> =>
    Effect.gen(function* () {
      const url = `${address.url}/${(yield* base).full_name}/issues/${number}/content-history/list?comment_id=0`;
      const versions = yield* Effect.option(Effect.flatMap(api.send({ method: 'GET', url }), decode(Versions)));
      if (Option.isNone(versions)) {
        return unknownEditors(yield* about('issue', number, Updated, get(`${repo}/issues/${number}`)), time);
      }
      const times = (versions.value.results ?? []).map(({ name }) => / datetime="([^"]+)"/.exec(name)?.[1] ?? '');
      return times.every((each) => isBefore(each, time)) ? [] : [''];
    });

  const allReviews = (number: number): Answer<ReadonlyArray<typeof Review.Type>> =>
    list(Review, `${repo}/pulls/${number}/reviews`, { check: found('pull request', number) });
  const submitted = (number: number): Answer<ReadonlyArray<typeof Review.Type>> =>
    Effect.map(allReviews(number), (reviews) => reviews.filter(({ state }) => Object.hasOwn(VERDICTS, state)));
  /** A reply is a review, and would be submitted together with one that the account is still writing. */
  const requireNoneUnsent = (number: number): Answer<void> =>
    Effect.gen(function* () {
      const [reviews, self] = [yield* allReviews(number), yield* viewer];
      if (!reviews.some(({ state, user }) => state === 'PENDING' && loginOf(user) === (self ?? loginOf(user)))) return;
      const message = `Your review of pull request ${number} is not submitted, and a reply would publish it.`;
      return yield* failure('forge_unavailable', message, 'Submit or discard it, and run the command again.');
    });
  const reviewComments = (number: number): Answer<ReadonlyArray<ReviewComment>> =>
    Effect.gen(function* () {
      const reviews = (yield* submitted(number)).filter(({ comments_count }) => comments_count > 0);
      const lists = yield* Effect.forEach(reviews, ({ id }) =>
        Effect.flatMap(get(`${repo}/pulls/${number}/reviews/${id}/comments`), decode(Schema.Array(ReviewComment))),
      );
      return byId(lists.flat());
    });

  /** Gitea lists them since 1.25, and only to the repository's owners. */
  const failedJobs = (commit: string): Answer<ReadonlyArray<typeof Job.Type>> =>
    Effect.gen(function* () {
      const runs = yield* get(`${repo}/actions/runs`, { head_sha: commit });
      if (!isOk(runs)) return [];
      const lists = yield* Effect.forEach((yield* decode(Runs)(runs)).workflow_runs ?? [], ({ id }) =>
        Effect.flatMap(get(`${repo}/actions/runs/${id}/jobs`, { status: 'failure' }), (reply) =>
          isOk(reply) ? decode(Jobs)(reply) : Effect.succeed({ jobs: [] }),
        ),
      );
      return lists.flatMap(({ jobs }) => jobs ?? []);
    });

  return {
    viewer,
    mayWrite: (login) =>
      /^\w[\w.-]*$/.test(login)
        ? Effect.flatMap(base, (repository) => mayWriteTo(api, repository, viewer, login))
        : Effect.succeed(false),

    issue,
    issuesLabelled: (label) =>
      Effect.map(
        list(IssueAnswer, `${repo}/issues`, { query: { state: 'open', type: 'issues', ...labelFilter(label) } }),
        (issues) => withLabel(issues, label),
      ),
    labelling: (number, name) =>
      Effect.gen(function* () {
        const listing = { isUncounted: true, check: foundIssue(number) };
        const events = yield* list(Event, `${repo}/issues/${number}/timeline`, listing);
        const last = events.findLast(
          ({ type, body, label }) => type === 'label' && body === '1' && isSameName(label?.name ?? '', name),
        );
        if (!last) return null;
        const renames = events.filter(({ id, type }) => id > last.id && type === 'change_title');
        const editors = [
          ...renames.map(({ user }) => loginOf(user)),
          ...(yield* editorsSince(number, last.created_at)),
        ];
        return { by: loginOf(last.user), editors };
      }),
    comments: (number) =>
      Effect.map(list(CommentAnswer, `${repo}/issues/${number}/comments`, { check: foundIssue(number) }), (comments) =>
        comments.map(commentOf),
      ),
    comment: (number, body) =>
      write('POST', `${repo}/issues/${number}/comments`, { body }).pipe(
        Effect.flatMap(foundIssue(number)),
        Effect.flatMap(decode(CommentAnswer)),
        Effect.map(commentOf),
      ),

    pull,
    pullsFrom: (branch) =>
      Effect.gen(function* () {
        const { id } = yield* head;
        const open = yield* list(PullAnswer, `${repo}/pulls`, { query: { state: 'open', sort: 'recentupdate' } });
        const query = { state: 'closed', sort: 'recentupdate' };
        const all = byId([...open, ...(yield* list(PullAnswer, `${repo}/pulls`, { query, most: CLOSED_PULLS_READ }))]);
        return byNumber(all.filter((each) => each.head.repo?.id === id && branchOf(each) === branch).map(asPull));
      }),
    openPull: ({ title, body, isDraft, branch, base: onto }) =>
      Effect.gen(function* () {
        const from = head === base ? branch : `${(yield* head).owner.login}:${branch}`;
        const fields = { title: writeTitle(title, isDraft), body, head: from, base: onto };
        return asPull(yield* decode(PullAnswer)(yield* write('POST', `${repo}/pulls`, fields)));
      }),
    editPull: (number, text) =>
      Effect.gen(function* () {
        const now = yield* pull(number);
        const { title = now.title, isDraft = now.isDraft, body } = text;
        const isRetitled = title !== now.title || isDraft !== now.isDraft;
        const fields = { body, ...(isRetitled && { title: writeTitle(title, isDraft) }) };
        yield* decode(PullAnswer)(yield* write('PATCH', `${repo}/pulls/${number}`, fields));
      }),
    reviews: (number) =>
      Effect.map(submitted(number), (reviews) =>
        reviews.map((review) => ({
          ...commentOf(review),
          verdict: review.dismissed ? 'dismissed' : (VERDICTS[review.state] ?? 'commented'),
          commit: review.commit_id || null,
        })),
      ),
    lineComments: (number) => Effect.map(reviewComments(number), (all) => all.map((it) => lineCommentOf(it, all))),
    reply: (number, to, body) =>
      Effect.gen(function* () {
        const target = (yield* reviewComments(number)).find(({ id }) => id === to.id);
        if (!target) return yield* notFound(address.repository, 'review comment', to.id);
        yield* requireNoneUnsent(number);
        const comments = [
          { path: to.path, body, new_position: target.position, old_position: target.original_position },
        ];
        yield* decode(Review)(yield* write('POST', `${repo}/pulls/${number}/reviews`, { event: 'COMMENT', comments }));
      }),

    checks: (commit) =>
      Effect.gen(function* () {
        const all = yield* list(Status, `${repo}/statuses/${commit}`, { query: { sort: 'leastindex' } });
        const latest = [...new Map(all.map((status) => [status.context, status])).values()];
        const hasLog = latest.some((status) => outcomeOf(status) === 'failed' && pageOf(status.target_url));
        const jobs = new Map(
          (hasLog ? yield* failedJobs(commit) : []).map(({ id, html_url }) => [pageOf(html_url), id]),
        );
        return latest.map((status) => ({
          name: status.context,
          status: outcomeOf(status),
          description: status.description ?? '',
          // Gitea's own pages come without a host.
          url: status.target_url?.replace(/^\/(?!\/)/, `${new URL(address.url).origin}/`) || null,
          job: (pageOf(status.target_url) && jobs.get(pageOf(status.target_url))) || null,
        }));
      }),
    logOf: ({ job, url }) =>
      Effect.gen(function* () {
        // Without a job's ID there is still its page, which gives the log of a public repository to anyone.
        const page = `${address.url}/${address.repository}${pageOf(url)}`;
        if (job === null && !isSameName(url ?? '', page)) return null;
        const from = job === null ? `${page}/logs` : api.urlOf(`${repo}/actions/jobs/${job}/logs`);
        const reply = yield* api.send({ method: 'GET', url: from, isLog: true });
        return isOk(reply) && reply.headers['content-type']?.startsWith('text/plain') ? reply.text : null;
      }),
    setStatus: (commit, status) =>
      Effect.flatMap(write('POST', `${repo}/statuses/${commit}`, writeStatus(status)), (reply) =>
        reply.status === 403 ? Effect.succeed(false) : Effect.as(decode(Status)(reply), true),
      ),
  };
}

export const connect = (address: ForgeAddress): Effect.Effect<ForgeClient> => Effect.sync(() => clientOf(address));
