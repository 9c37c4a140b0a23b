// What Assay has done on a forge for one work. Each effect is an intent, and then an outcome.

import * as Schema from 'effect/Schema';
import { type CommandRules, deciderFrom, record, refuse } from '../../../core/ledger/decider.ts';
import { defineStream, type EventOf, repeatedActs, type StreamKind, v1 } from '../../../core/ledger/format.ts';
import { CommitId, Count, TreeId } from '../../../core/primitives.ts';
import { oneLine, plural, shortId } from '../../../core/text.ts';
import { Point } from '../../../core/work/records.ts';

const Text = Schema.String;

/** Something on the forge that asks for a repair. `thread` is set for a comment on a line. */
export const Feedback = Schema.Struct({
  id: Text,
  kind: Schema.Literal('comment', 'ci', 'conflict', 'commits'),
  thread: Schema.optional(Count),
});
export type Feedback = typeof Feedback.Type;

const Move = Schema.Struct({ from: Schema.NullOr(CommitId), to: CommitId });

const DELIVERY_EVENTS = {
  delivery_started: v1({ work: Text }),
  /** `intake` answers for the work. Its brief has the issue's comments up to `last_comment`. */
  issue_taken: v1({ number: Count, last_comment: Count }),
  /** The work may be published while it awaits approval. */
  drafts_allowed: v1({}),

  /** The branch and the evidence move together. `source` is the work's own commit. A work that awaits approval is not `ready`. */
  push_started: v1({
    branch: Text,
    from: Move.fields.from,
    to: Point,
    source: CommitId,
    evidence: Move,
    ready: Schema.Boolean,
  }),
  push_finished: v1({ evidence: CommitId }),
  push_dropped: v1({}),
  /** The work has taken in what others pushed, up to this commit. */
  commits_taken: v1({ commit: CommitId }),

  /** `after` is the last pull request that the branch had before, so any later one is this one. */
  pull_started: v1({ after: Schema.optional(Count) }),
  pull_opened: v1({ number: Count, url: Text }),
  pull_changed: v1({ state: Schema.Literal('open', 'closed', 'merged') }),

  /** A comment, a reply, a status or an edit of the description. Its ID says what it answers. */
  post_started: v1({ id: Text }),
  post_finished: v1({ id: Text }),

  /** `tree` and `passes` are the work's when the feedback came. */
  round_started: v1({ feedback: Schema.Array(Feedback), tree: Schema.NullOr(TreeId), passes: Count }),
  round_finished: v1({}),
  /** The operator stopped the work's run, which then waits until the work's ledger goes on from this event. */
  run_stopped: v1({ seq: Count }),
} as const;

export type DeliveryEvent = EventOf<typeof DELIVERY_EVENTS>;
type DataOf<Type extends DeliveryEvent['type']> = (typeof DELIVERY_EVENTS)[Type]['data']['Type'];

export type Push = DataOf<'push_started'>;
export type Round = DataOf<'round_started'>;

function actOf({ type, data }: DeliveryEvent): string | null {
  if (type === 'pull_opened') return 'opening of the pull request';
  if (type === 'push_finished') return `push of ${shortId(data.evidence)}`;
  return type === 'post_finished' ? `post ${data.id}` : null;
}

/** One stream for each work that meets a forge. The work's gate does not read it. */
export const DELIVERY_STREAMS: StreamKind<DeliveryEvent> = defineStream(DELIVERY_EVENTS, {
  name: 'delivery',
  folder: 'deliveries',
  opens: ({ type, data }) => (type === 'delivery_started' ? data.work : null),
  violations: repeatedActs(actOf),
  narrate: {
    delivery_started: ({ work }) => `Began to deliver ${work}.`,
    issue_taken: ({ number }) => `Took issue ${number}.`,
    drafts_allowed: () => 'It may be published while it awaits approval.',
    push_started: ({ branch, to }) => `Pushing ${shortId(to.commit)} to ${branch}.`,
    push_finished: () => 'The push arrived.',
    push_dropped: () => 'The push did not arrive.',
    commits_taken: ({ commit }) => `Took in the pull request at ${shortId(commit)}.`,
    pull_started: () => 'Opening the pull request.',
    pull_opened: ({ url }) => `The pull request is ${oneLine(url)}.`,
    pull_changed: ({ state }) => `The pull request is ${state}.`,
    post_started: ({ id }) => `Posting ${oneLine(id)}.`,
    post_finished: ({ id }) => `Posted ${oneLine(id)}.`,
    round_started: ({ feedback }) => `A round began, with ${plural(feedback.length, 'finding')}.`,
    round_finished: () => 'The round is answered.',
    run_stopped: () => 'The run was stopped on request.',
  },
});

export interface Delivery {
  readonly isBegun: boolean;
  readonly issue: DataOf<'issue_taken'> | null;
  readonly allowsDrafts: boolean;
  /** A push whose outcome is not known. */
  readonly pushing: Push | null;
  /** Those that arrived, oldest first. */
  readonly pushes: ReadonlyArray<Push>;
  /** The latest commit of the remote branch that the work holds. */
  readonly head: CommitId | null;
  /** A pull request that may or may not have been opened. */
  readonly opening: DataOf<'pull_started'> | null;
  readonly pull: (DataOf<'pull_opened'> & DataOf<'pull_changed'>) | null;
  readonly posts: ReadonlyMap<string, 'started' | 'finished'>;
  /** The IDs of all the feedback that a round has had. */
  readonly handled: ReadonlySet<string>;
  /** Since the pull request was opened or, before that, in all. */
  readonly rounds: number;
  /** What is still to be answered. Feedback that comes meanwhile joins it. */
  readonly round: Round | null;
  readonly stoppedAt: number | null;
}

const NOT_BEGUN: Delivery = {
  isBegun: false,
  issue: null,
  allowsDrafts: false,
  pushing: null,
  pushes: [],
  head: null,
  opening: null,
  pull: null,
  posts: new Map(),
  handled: new Set(),
  rounds: 0,
  round: null,
  stoppedAt: null,
};

function updateFor(delivery: Delivery, { type, data }: DeliveryEvent): Partial<Delivery> {
  const { pushing, pushes, pull, posts, handled, rounds, round } = delivery;
  switch (type) {
    case 'delivery_started':
      return { isBegun: true };
    case 'issue_taken':
      return { issue: data };
    case 'drafts_allowed':
      return { allowsDrafts: true };
    case 'push_started':
      return { pushing: data };
    case 'push_finished':
      return pushing ? { pushing: null, pushes: [...pushes, pushing], head: pushing.to.commit } : {};
    case 'push_dropped':
      return { pushing: null };
    case 'commits_taken':
      return { head: data.commit };
    case 'pull_started':
      return { opening: data };
    case 'pull_opened':
      return { opening: null, pull: { ...data, state: 'open' }, rounds: 0, round: null };
    case 'pull_changed':
      return { pull: pull && { ...pull, ...data } };
    case 'post_started':
    case 'post_finished':
      return { posts: new Map(posts).set(data.id, type === 'post_started' ? 'started' : 'finished') };
    case 'round_started':
      return {
        handled: new Set([...handled, ...data.feedback.map(({ id }) => id)]),
        rounds: rounds + 1,
        round: round ? { ...round, feedback: [...round.feedback, ...data.feedback] } : data,
      };
    case 'round_finished':
      return { round: null };
    case 'run_stopped':
      return { stoppedAt: data.seq };
  }
}

/** The post by which a pull request shows the evidence of its first push, its second, and so on. */
export const evidencePost = (push: number): string => `evidence-${push}`;

/** Nothing of opening the pull request is left to do. */
export const isAnnounced = ({ pull, posts }: Delivery): boolean =>
  pull !== null && [...posts].some(([id, state]) => state === 'finished' && id.startsWith('evidence-'));

/** The work has taken in commits for which no evidence is published yet. */
export const hasOthersCommits = ({ head, pushes }: Delivery): boolean =>
  head !== null && head !== pushes.at(-1)?.to.commit;

export const DEFAULT_ROUNDS = 5;

const RULES = {
  begin: ({ isBegun }, { work }: { work: string }) => record(!isBegun && { type: 'delivery_started', data: { work } }),
  take_issue: ({ issue }, { data }: { data: DataOf<'issue_taken'> }) => record(!issue && { type: 'issue_taken', data }),
  allow_drafts: ({ allowsDrafts }, _: object) => record(!allowsDrafts && { type: 'drafts_allowed', data: {} }),
  start_push: ({ pushing }, { push }: { push: Push }) =>
    record<DeliveryEvent>(pushing !== null && { type: 'push_dropped', data: {} }, { type: 'push_started', data: push }),
  settle_push: ({ pushing }, { arrived }: { arrived: boolean }) =>
    record<DeliveryEvent>(
      pushing !== null &&
        (arrived
          ? { type: 'push_finished', data: { evidence: pushing.evidence.to } }
          : { type: 'push_dropped', data: {} }),
    ),
  take_commits: ({ head }, { commit }: { commit: CommitId }) =>
    record(head !== commit && { type: 'commits_taken', data: { commit } }),
  start_pull: ({ pull, opening }, { data }: { data: DataOf<'pull_started'> }) =>
    record(!pull && !opening && { type: 'pull_started', data }),
  link_pull: ({ pull }, { data }: { data: DataOf<'pull_opened'> }) => record(!pull && { type: 'pull_opened', data }),
  see_pull: ({ pull }, { state }: DataOf<'pull_changed'>) =>
    record(pull !== null && pull.state !== state && { type: 'pull_changed', data: { state } }),
  start_post: ({ posts }, { id }: { id: string }) => record(!posts.has(id) && { type: 'post_started', data: { id } }),
  finish_post: ({ posts }, { id }: { id: string }) =>
    record(posts.get(id) === 'started' && { type: 'post_finished', data: { id } }),
  start_round: ({ handled, rounds }, { round, limit, hint }: { round: Round; limit: number; hint: string }) => {
    const feedback = round.feedback.filter(({ id }) => !handled.has(id));
    if (feedback.length && rounds >= limit) {
      return refuse('budget_spent', `The limit of ${plural(limit, 'round')} of repairs is reached.`, hint);
    }
    return record(feedback.length > 0 && { type: 'round_started', data: { ...round, feedback } });
  },
  finish_round: ({ round }, _: object) => record(round !== null && { type: 'round_finished', data: {} }),
  stop_run: (_, { seq }: { seq: number }) => record({ type: 'run_stopped', data: { seq } }),
} satisfies CommandRules<Delivery, DeliveryEvent>;

export const DELIVERIES = {
  kind: DELIVERY_STREAMS,
  decider: deciderFrom<Delivery, DeliveryEvent, typeof RULES>(
    NOT_BEGUN,
    (delivery, event) => ({ ...delivery, ...updateFor(delivery, event) }),
    RULES,
  ),
};

export type DeliveryCommand = Parameters<typeof DELIVERIES.decider.decide>[1];
