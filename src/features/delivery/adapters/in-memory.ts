import * as Effect from 'effect/Effect';
import type { InMemoryRemote, InMemoryRemotes } from '../../../adapters/in-memory/git-remotes.ts';
import { failure } from '../../../core/errors.ts';
import type { Program } from '../../../engine/program.ts';
import { Git } from '../../../services/git.ts';
import {
  type Comment,
  type CommitStatus,
  type ForgeIssue,
  isSameName,
  type Labelling,
  type LineComment,
  type NewPull,
  type Pull,
  type PullReview,
  type RemoteCheck,
  readTitle,
  writeStatus,
  writeTitle,
} from '../model/forge.ts';
import { type Answer, Forge, type ForgeClient, type ForgeService } from '../operations/services.ts';
import { notFound } from './answers.ts';

export const FORGE_URL = 'https://forge.test';
export const FORGE_REPOSITORY = 'operator/sample';
export const FORGE_ENV = { GITEA_TOKEN: 'token-of-the-forge-in-memory' };

/** An issue or a pull request, with all that was said under it. */
export interface Topic {
  readonly number: number;
  readonly author: string;
  title: string;
  body: string;
  state: Pull['state'];
  readonly labels: Map<string, { readonly by: string; readonly editors: string[] }>;
  readonly comments: Comment[];
  readonly reviews: PullReview[];
  readonly lineComments: LineComment[];
  readonly pull: (Pick<NewPull, 'branch' | 'base'> & { isDraft: boolean; head: string; merge: string | null }) | null;
}

export interface NewReview {
  readonly verdict: PullReview['verdict'];
  readonly body?: string;
  readonly comments?: ReadonlyArray<{ readonly path: string; readonly line: number; readonly body: string }>;
}

/**
 * The forge of the remote `origin`. Assay's account is `operator`; `teammate` may write too, and `stranger` may not.
 * Its methods play other people, by default `teammate`.
 */
export class InMemoryForge {
  viewer: string | null = 'operator';
  readonly writers = new Set(['operator', 'teammate']);
  maySetStatus = true;
  /** While set, every call fails with these words. `origin.outage` does the same for git. */
  outage: string | null = null;
  /** So many of the next writes are carried out, and then fail as if their answer was lost. */
  answersToLose = 0;
  readonly topics: Topic[] = [];
  /** The client's writes that were carried out, by the names of its methods. */
  readonly writes: string[] = [];
  /** Every status that was set, also those that a later one hides. */
  readonly statuses: Array<RemoteCheck & { readonly commit: string }> = [];
  readonly #checks = new Map<string, Map<string, RemoteCheck>>();
  readonly #logs = new Map<number, string>();
  readonly #remotes: InMemoryRemotes;
  #lastId = 0;

  constructor(remotes: InMemoryRemotes) {
    this.#remotes = remotes;
  }

  get origin(): InMemoryRemote {
    const origin = this.#remotes.get('origin');
    if (!origin) throw new RangeError('This world has no remote named origin.');
    return origin;
  }

  topic(number: number): Topic {
    const topic = this.topics[number - 1];
    if (!topic) throw new RangeError(`There is no issue ${number}.`);
    return topic;
  }

  #add(title: string, body: string, author: string, pull: Topic['pull']): Topic {
    const said = { labels: new Map(), comments: [], reviews: [], lineComments: [] };
    this.topics.push({ number: this.topics.length + 1, author, title, body, state: 'open', ...said, pull });
    return this.topic(this.topics.length);
  }

  fileIssue(issue: { title: string; body?: string; labels?: ReadonlyArray<string> }, by = 'teammate'): number {
    const { number } = this.#add(issue.title, issue.body ?? '', by, null);
    for (const label of issue.labels ?? []) this.label(number, label, by);
    return number;
  }

  label(number: number, label: string, by = 'teammate'): void {
    this.topic(number).labels.set(label, { by, editors: [] });
  }

  edit(number: number, text: { title?: string; body?: string }, by = 'teammate'): void {
    for (const { editors } of Object.assign(this.topic(number), text).labels.values()) editors.push(by);
  }

  unlabel(number: number, label: string): void {
    this.topic(number).labels.delete(label);
  }

  comment(number: number, body: string, by = 'teammate'): Comment {
    const comment = { id: ++this.#lastId, author: by, body };
    this.topic(number).comments.push(comment);
    return comment;
  }

  /** Gives the review's ID. */
  review(number: number, { verdict, body = '', comments = [] }: NewReview, by = 'teammate'): number {
    const [{ reviews, lineComments }, id] = [this.topic(number), ++this.#lastId];
    reviews.push({ id, author: by, body, verdict, commit: this.pull(number).headCommit });
    for (const comment of comments) {
      const thread = ++this.#lastId;
      lineComments.push({ ...comment, id: thread, thread, author: by, isResolved: false });
    }
    return id;
  }

  dismiss(number: number, review: number): void {
    const { reviews } = this.topic(number);
    for (const [at, each] of reviews.entries()) if (each.id === review) reviews[at] = { ...each, verdict: 'dismissed' };
  }

  reply(number: number, to: LineComment, body: string, by = 'teammate'): void {
    // On either forge a reply comes in a review of its own, which says nothing.
    this.review(number, { verdict: 'commented' }, by);
    this.topic(number).lineComments.push({ ...to, id: ++this.#lastId, author: by, body });
  }

  resolve(number: number, thread: number): void {
    const all = this.topic(number).lineComments;
    for (const [at, each] of all.entries()) if (each.thread === thread) all[at] = { ...each, isResolved: true };
  }

  setStatus(commit: string, status: Pick<CommitStatus, 'name' | 'status'> & Partial<CommitStatus>, log?: string): void {
    const job = log === undefined ? null : ++this.#lastId;
    if (job) this.#logs.set(job, log ?? '');
    const checks = this.#checks.get(commit) ?? new Map<string, RemoteCheck>();
    const check = { description: '', url: null, ...status, job };
    this.#checks.set(commit, checks.set(status.name, check));
    this.statuses.push({ ...check, commit });
  }

  checks(commit: string): ReadonlyArray<RemoteCheck> {
    return [...(this.#checks.get(commit)?.values() ?? [])];
  }

  close(number: number): void {
    if (this.topic(number).pull) this.pull(number);
    this.topic(number).state = 'closed';
  }

  /** Merges at the remote, and gives the base's new commit. Unlike a forge, it closes no issue. */
  merge(number: number, style: 'squash' | 'merge' = 'squash'): Program<string> {
    return Effect.gen(this, function* () {
      const [git, topic, { base, headCommit }] = [yield* Git, this.topic(number), this.pull(number)];
      const tip = this.#tipOf(base) ?? base;
      const { tree, conflicts } = yield* git.merge(tip, headCommit);
      if (conflicts.length || !topic.pull) return yield* Effect.dieMessage(`${conflicts} cannot be merged.`);
      const parents = style === 'merge' ? [tip, headCommit] : [tip];
      topic.pull.merge = yield* git.commit({ tree, parents, message: `${topic.title} (#${number})` });
      topic.state = 'merged';
      this.origin.refs.set(`refs/heads/${base}`, topic.pull.merge);
      return topic.pull.merge;
    });
  }

  #tipOf(branch: string): string | undefined {
    return this.origin.refs.get(`refs/heads/${branch}`);
  }

  issue(number: number): ForgeIssue {
    const { title, body, author, state, pull, labels } = this.topic(number);
    const url = `${FORGE_URL}/${FORGE_REPOSITORY}/${pull ? 'pulls' : 'issues'}/${number}`;
    return { number, url, title, body, author, isOpen: state === 'open', isPull: !!pull, labels: [...labels.keys()] };
  }

  /** While it is open, its head follows the branch. */
  pull(number: number): Pull {
    const { title, body, state, pull } = this.topic(number);
    if (!pull) throw new RangeError(`${number} is no pull request.`);
    if (state === 'open') pull.head = this.#tipOf(pull.branch) ?? pull.head;
    this.origin.refs.set(`refs/pull/${number}/head`, pull.head);
    const { branch, base, isDraft, head: headCommit, merge: mergeCommit } = pull;
    return { number, url: this.issue(number).url, title, body, isDraft, branch, base, state, headCommit, mergeCommit };
  }

  get pulls(): ReadonlyArray<Pull> {
    return this.topics.flatMap(({ number, pull }) => (pull ? this.pull(number) : []));
  }

  get client(): ForgeClient {
    const refuse = (words: string): Answer<never> =>
      failure('forge_unavailable', `${FORGE_URL} failed: ${words}`, 'Run the command again.');
    const reach: Answer<void> = Effect.suspend(() => (this.outage ? refuse(this.outage) : Effect.void));
    const read = <A>(give: () => A): Answer<A> => Effect.map(reach, give);
    const about = <A>(noun: 'issue' | 'pull request', number: number, use: (topic: Topic) => A): Answer<A> =>
      Effect.flatMap(reach, () => {
        const topic = this.topics[number - 1];
        if (topic && (noun === 'issue' || topic.pull)) return Effect.sync(() => use(topic));
        return Effect.fail(notFound(FORGE_REPOSITORY, noun, number));
      });
    const write = <A>(name: string, act: Answer<A>): Answer<A> =>
      Effect.tap(act, () => {
        this.writes.push(name);
        if (this.answersToLose === 0) return Effect.void;
        this.answersToLose--;
        return refuse('the answer was lost.');
      });
    const self = (): string => this.viewer ?? '';
    const titled = (title: string): string => readTitle(writeTitle(title, false)).title;
    const labelling = ({ labels }: Topic, label: string): Labelling | null =>
      [...labels].find(([name]) => isSameName(name, label))?.[1] ?? null;
    const open = ({ title, body, isDraft, branch, base }: NewPull): Answer<Pull> =>
      Effect.flatMap(reach, () => {
        const head = this.#tipOf(branch);
        if (!head || !this.#tipOf(base)) return refuse('there is no such branch.');
        const isSame = (other: Pull): boolean =>
          other.state === 'open' && other.branch === branch && other.base === base;
        if (this.pulls.some(isSame)) return refuse('that pull request exists already.');
        const { number } = this.#add(titled(title), body, self(), { branch, base, isDraft, head, merge: null });
        return Effect.succeed(this.pull(number));
      });
    const edit: ForgeClient['editPull'] = (number, { title, body, isDraft }) =>
      about('pull request', number, (topic) => {
        [topic.title, topic.body] = [titled(title ?? topic.title), body ?? topic.body];
        if (topic.pull) topic.pull.isDraft = isDraft ?? topic.pull.isDraft;
      });
    const setStatus: ForgeClient['setStatus'] = (commit, status) =>
      read(() => {
        if (this.maySetStatus) this.setStatus(commit, { ...status, description: writeStatus(status).description });
        return this.maySetStatus;
      });

    return {
      viewer: read(() => this.viewer),
      mayWrite: (login) => read(() => [...this.writers].some((writer) => isSameName(writer, login))),
      issue: (number) => about('issue', number, () => this.issue(number)),
      issuesLabelled: (label) =>
        read(() =>
          this.topics
            .filter((topic) => topic.state === 'open' && !topic.pull && labelling(topic, label) !== null)
            .map(({ number }) => this.issue(number)),
        ),
      labelling: (number, label) => about('issue', number, (topic) => labelling(topic, label)),
      comments: (number) => about('issue', number, ({ comments }) => [...comments]),
      comment: (number, body) =>
        write(
          'comment',
          about('issue', number, () => this.comment(number, body, self())),
        ),
      pull: (number) => about('pull request', number, () => this.pull(number)),
      pullsFrom: (branch) => read(() => this.pulls.filter((pull) => pull.branch === branch)),
      openPull: (pull) => write('openPull', open(pull)),
      editPull: (number, text) => write('editPull', edit(number, text)),
      reviews: (number) => about('pull request', number, ({ reviews }) => [...reviews]),
      lineComments: (number) => about('pull request', number, ({ lineComments }) => [...lineComments]),
      reply: (number, to, body) =>
        write(
          'reply',
          about('pull request', number, () => this.reply(number, to, body, self())),
        ),
      checks: (commit) => read(() => this.checks(commit)),
      logOf: ({ job }) => read(() => this.#logs.get(job ?? 0) ?? null),
      setStatus: (commit, status) => write('setStatus', setStatus(commit, status)),
    };
  }
}

export const inMemoryForge = (remotes: InMemoryRemotes): ForgeService & { readonly forge: InMemoryForge } => {
  const forge = new InMemoryForge(remotes);
  return {
    forge,
    identify: (url) => Effect.succeed(url === FORGE_URL ? 'gitea' : null),
    connect: () => Effect.succeed(forge.client),
  };
};

/** The forge of the world in which this runs. */
export const worldForge: Effect.Effect<InMemoryForge, never, Forge> = Effect.flatMap(Forge, (service) =>
  'forge' in service && service.forge instanceof InMemoryForge
    ? Effect.succeed(service.forge)
    : Effect.dieMessage('This forge is not in memory.'),
);
