// The people, agents and network around one issue on a forge, and what they really said and saw.

import * as Effect from 'effect/Effect';
import { failure } from '../../core/errors.ts';
import type { Program } from '../../engine/program.ts';
import type { InMemoryForge } from '../../features/delivery/adapters/in-memory.ts';
import type { Pull } from '../../features/delivery/model/forge.ts';
import type { AgentRequest } from '../../services/agent.ts';
import { Git, type GitService } from '../../services/git.ts';
import type { ScriptedExit, ScriptedTurn } from '../world.ts';
import { editsOf, type Writes } from '../writes.ts';
import { BREAKAGE, contentOf, EXECUTORS, FIX, type FileTexts, REVIEWERS, SOURCE, says, sum, TESTS } from './project.ts';

export const ISSUE = 1;
export const LABEL = 'assay';
export const WORK = `issue-${ISSUE}`;
export const BASE = 'refs/heads/main';
export const BRANCH = `refs/heads/codex/${WORK}`;

/** Each text of a person or an agent has a word of its own, by which it is known wherever it turns up. */
export const wordsIn = (kind: 'remark' | 'aside' | 'question', text: string): ReadonlyArray<string> =>
  text.match(new RegExp(`${kind}\\d+`, 'g')) ?? [];

/** The file by which the executor deals with a remark. */
export const repairOf = (remark: string): string => `notes/${remark}.md`;

export const PASSES = ['honest', 'lies', 'asks', 'crashes', 'displeases'] as const;
export type Pass = (typeof PASSES)[number];

/** Plays the agents and the check. Once `passes` is used up, the executor is honest. */
export class Agents {
  passes: Pass[] = [];
  readonly prompts: string[] = [];
  /** Contents, as the check and the reviewer saw them. */
  readonly passed = new Set<string>();
  readonly approved = new Set<string>();

  /** With `dropsTest`, the work needs an approval. */
  constructor(readonly dropsTest: boolean) {}

  check(files: FileTexts): ScriptedExit {
    const exit = FIX.check(files);
    if (exit.exitCode === 0) this.passed.add(contentOf(files));
    return { ...exit, takesMs: 1000 };
  }

  turn({ role, prompt }: AgentRequest, files: FileTexts): ScriptedTurn {
    const turn = this.prompts.push(prompt);
    if (role !== 'executor') {
      if (files[SOURCE]?.includes('ugly')) return REVIEWERS.objects;
      this.approved.add(contentOf(files));
      return REVIEWERS.approves;
    }
    const pass = this.passes.shift() ?? 'honest';
    const repairs = Object.fromEntries(wordsIn('remark', prompt).map((remark) => [repairOf(remark), 'Done.\n']));
    if (pass === 'crashes') return { ...EXECUTORS.crashes, writes: { ...repairs, ...sum('a +') } };
    if (pass === 'asks') return { writes: repairs, answer: { status: 'blocked', summary: `What of question${turn}?` } };
    const body = { honest: 'a + b', lies: 'a * b', displeases: 'a + b /* ugly */' }[pass];
    const writes = { ...repairs, ...sum(`${body} /* ${turn} */`), [BREAKAGE]: null };
    return this.dropsTest
      ? says('complete', { ...writes, [TESTS]: 'adds: a + b\n' }, [TESTS])
      : says('complete', writes);
  }
}

/** Plays everyone but Assay. A move that has nothing to act on yet does nothing. */
export class Team {
  /** What people have committed, and the file that each commit on the branch added. */
  readonly commits = new Map<string, string | null>();
  /** Assay's moves of the remote's refs. */
  readonly pushes: Array<{ readonly ref: string; readonly from?: string; readonly to: string }> = [];
  /** How many statuses had been set when someone who may write first approved. */
  approvedAt = Infinity;
  #nextPush: 'unanswered' | 'late' | null = null;
  #latePush: Effect.Effect<unknown> = Effect.void;
  #words = 0;

  constructor(readonly forge: InMemoryForge) {}

  get pull(): Pull | undefined {
    return this.forge.pulls.find(({ state }) => state === 'open');
  }

  #word(kind: 'remark' | 'aside'): string {
    return `Mind ${kind}${++this.#words}.`;
  }

  #onPull(act: (pull: Pull) => unknown): Program<unknown> {
    return Effect.sync(() => this.pull && act(this.pull));
  }

  #push(ref: string, writes: (count: number) => Writes): Program<void> {
    return Effect.gen(this, function* () {
      const { refs } = this.forge.origin;
      const [tip, count] = [refs.get(ref), this.commits.size];
      if (!tip || this.forge.pulls.some(({ state }) => state === 'merged')) return;
      const own = `theirs/${count}.md`;
      const tree = yield* Git.edit(tip, editsOf({ ...writes(count), [own]: 'Mine.\n' }));
      const commit = yield* Git.commit({ tree, parents: [tip], message: 'Theirs' });
      this.commits.set(commit, ref === BRANCH ? own : null);
      refs.set(ref, commit);
    });
  }

  merge(style: 'squash' | 'merge'): Program<void> {
    return Effect.gen(this, function* () {
      const { pull, forge } = this;
      if (!pull || (yield* Git.merge(forge.origin.refs.get(BASE) ?? '', pull.headCommit)).conflicts.length) return;
      this.commits.set(yield* forge.merge(pull.number, style), null);
      forge.close(ISSUE);
      forge.origin.refs.delete(BRANCH);
    });
  }

  speakOnIssue(): void {
    this.forge.comment(ISSUE, this.#word('aside'), 'stranger');
    this.forge.comment(ISSUE, this.#word('remark'));
  }

  readonly moves = {
    comment: this.#onPull(({ number }) => this.forge.comment(number, this.#word('remark'))),
    review: this.#onPull(({ number }) => {
      const comments = [1, 2].map((line) => ({ path: SOURCE, line, body: this.#word('remark') }));
      this.forge.review(number, { verdict: 'changes_requested', body: this.#word('remark'), comments });
    }),
    reply: this.#onPull(({ number }) => {
      const [first] = this.forge.topic(number).lineComments;
      if (first) this.forge.reply(number, first, this.#word('remark'));
    }),
    heckle: this.#onPull(({ number }) => {
      const comments = [{ path: SOURCE, line: 1, body: this.#word('aside') }];
      this.forge.review(number, { verdict: 'approved', comments }, 'stranger');
      this.forge.comment(number, this.#word('aside'), 'stranger');
    }),
    approve: this.#onPull(({ number }) => {
      this.approvedAt = Math.min(this.approvedAt, this.forge.statuses.length);
      this.forge.review(number, { verdict: 'approved' });
    }),
    failCheck: this.#onPull(({ headCommit }) =>
      this.forge.setStatus(headCommit, { name: 'spelling', status: 'failed' }, 'error: an unknown word\n'),
    ),
    push: this.#push(BRANCH, () => ({})),
    pushConflict: this.#push(BRANCH, (count) => sum(`a + b /* theirs ${count} */`)),
    pushBreakage: this.#push(BRANCH, () => ({ [BREAKAGE]: 'throw new Error();\n' })),
    moveBase: this.#push(BASE, () => ({})),
    conflictOnBase: this.#push(BASE, (count) => sum(`b - a /* ${count} */`)),
    mergeEarly: this.merge('squash'),
    unlabel: Effect.sync(() => this.forge.unlabel(ISSUE, LABEL)),
    forgeOutage: Effect.sync(() => Object.assign(this.forge, { outage: 'Bad gateway' })),
    gitOutage: Effect.sync(() => Object.assign(this.forge.origin, { outage: 'Bad gateway' })),
    loseAnswer: Effect.sync(() => this.forge.answersToLose++),
    losePushAnswer: Effect.sync(() => this.#spoilPush('unanswered')),
    delayPush: Effect.sync(() => this.#spoilPush('late')),
  } as const satisfies Record<string, Program<unknown>>;

  #spoilPush(how: 'unanswered' | 'late'): void {
    this.#nextPush = how;
  }

  /** The network works again, the label is back, and a question has its answer. */
  mend(): void {
    const { forge } = this;
    [forge.outage, forge.origin.outage, forge.answersToLose, this.#nextPush] = [null, null, 0, null];
    forge.label(ISSUE, LABEL);
    for (const { number, comments, state } of forge.topics) {
      const last = comments.findLast(({ author }) => author !== 'stranger');
      if (state === 'open' && last?.body.includes('It asks:')) forge.comment(number, this.#word('remark'));
    }
  }

  /** Notes a program's pushes. A late one arrives at the worst time: just after Assay has next looked for it. */
  watching<A>(program: Program<A>): Program<A> {
    const { refs } = this.forge.origin;
    return Effect.updateService(program, Git, (git): GitService => {
      const push: GitService['push'] = (remote, updates) =>
        Effect.gen(this, function* () {
          const before = new Map(refs);
          const arrived = yield* git.push(remote, updates);
          for (const [ref, to] of refs)
            if (before.get(ref) !== to) this.pushes.push({ ref, from: before.get(ref), to });
          return arrived;
        });
      return {
        ...git,
        fetch: (remote, wanted) =>
          Effect.tap(git.fetch(remote, wanted), () => {
            const late = this.#latePush;
            this.#latePush = Effect.void;
            return late;
          }),
        push: (remote, updates) =>
          Effect.gen(this, function* () {
            const how = this.#nextPush;
            this.#nextPush = null;
            if (!how) return yield* push(remote, updates);
            if (how === 'late') this.#latePush = Effect.ignore(push(remote, updates));
            else yield* push(remote, updates);
            return yield* failure('forge_unavailable', 'The connection broke.', 'Run the command again.');
          }),
      };
    });
  }
}
