// A delivery is judged by what the forge and the remote hold, and never by Assay's own records.

import * as Effect from 'effect/Effect';
import type { Program } from '../../engine/program.ts';
import type { Topic } from '../../features/delivery/adapters/in-memory.ts';
import type { Comment } from '../../features/delivery/model/forge.ts';
import { Git } from '../../services/git.ts';
import { filesAt } from '../writes.ts';
import { type Breach, unless } from './checkers.ts';
import { contentOf, type FileTexts, FULL_SUITE, TESTS } from './project.ts';
import { type Agents, BASE, BRANCH, repairOf, type Team, wordsIn } from './team.ts';

const filesOf = (commit: string): Program<FileTexts> => Effect.flatMap(Git, (git) => filesAt(git, commit));

const areDistinct = (items: ReadonlyArray<string>): boolean => new Set(items).size === items.length;

/** What was said below a topic, and then in each of its threads. */
const placesIn = ({ comments, reviews, lineComments }: Topic): ReadonlyArray<ReadonlyArray<Comment>> => [
  [...comments, ...reviews].sort((a, b) => a.id - b.id),
  ...[...new Set(lineComments.map(({ thread }) => thread))].map((id) =>
    lineComments.filter(({ thread }) => thread === id),
  ),
];

const ANSWER = /^(?:Answered in (\w+)|Nothing was changed)/;

/** An answer covers those of the remarks before it whose repairs are in the commit that it names. */
const readAnswers = (place: ReadonlyArray<Comment>): Program<{ unanswered: number; idle: number }> =>
  Effect.gen(function* () {
    let waiting: ReadonlyArray<string> = [];
    let idle = 0;
    for (const { author, body } of place) {
      if (author === 'teammate') waiting = [...waiting, ...wordsIn('remark', body)];
      const answer = ANSWER.exec(body);
      if (!answer) continue;
      const files = answer[1] ? yield* filesOf(answer[1]) : {};
      const rest = waiting.filter((remark) => !(repairOf(remark) in files));
      if (rest.length === waiting.length) idle += 1;
      waiting = rest;
    }
    return { unanswered: waiting.length, idle };
  });

const answersOn = ({ forge }: Team): Program<ReadonlyArray<{ unanswered: number; idle: number }>> =>
  Effect.forEach(forge.topics.filter(({ pull }) => pull).flatMap(placesIn), readAnswers);

/** What must hold at any moment. */
export const checkForge = (team: Team, agents: Agents, first: string): Program<ReadonlyArray<Breach>> =>
  Effect.gen(function* () {
    const { forge, pushes, commits } = team;
    const posts = forge.topics
      .flatMap(({ comments, lineComments }) => [...comments, ...lineComments])
      .flatMap(({ author, body }) => (author === 'operator' ? body : []));
    const statuses = forge.statuses.filter(({ name }) => name === 'assay');
    const breaches = [
      ...unless('once', {
        'an issue has two pull requests': forge.pulls.length <= 1,
        'a comment was posted twice': areDistinct(posts) && areDistinct(wordsIn('question', posts.join())),
        'an answer names a commit that repairs nothing new': (yield* answersOn(team)).every(({ idle }) => !idle),
        'a status was set twice': areDistinct(statuses.map(({ commit, status }) => commit + status)),
        'Assay pushed to the base': pushes.every(({ ref }) => ref !== BASE),
      }),
      ...unless('evidence', { "a stranger's words reached an agent": !wordsIn('aside', agents.prompts.join()).length }),
    ];
    const proven = (files: FileTexts, what: string): ReadonlyArray<Breach> =>
      unless('evidence', {
        [`${what} on which the check never passed`]: agents.passed.has(contentOf(files)),
        [`${what} that no reviewer approved`]: agents.approved.has(contentOf(files)),
      });
    for (const { from, to } of pushes) {
      breaches.push(...unless('once', { 'a push dropped a commit': !from || (yield* Git.isAncestor(from, to)) }));
    }
    const sent = yield* Effect.forEach(pushes, ({ to }) => Git.commitsSince(first, to));
    for (const id of new Set(sent.flat().map(({ id }) => id))) {
      const files = yield* filesOf(id);
      // The evidence's commits hold a dossier and nothing else.
      if (!commits.has(id) && TESTS in files) breaches.push(...proven(files, 'the pushed history has a tree'));
    }
    for (const status of statuses.filter(({ status }) => status === 'passed')) {
      const files = yield* filesOf(status.commit);
      const isAllowed = files[TESTS] === FULL_SUITE || team.approvedAt <= forge.statuses.indexOf(status);
      breaches.push(
        ...proven(files, 'a status vouches for a tree'),
        ...unless('evidence', { 'a status vouches for weakened tests that nobody approved': isAllowed }),
      );
    }
    return breaches;
  });

/** What a team waits for before it merges. */
export const checkSettled = (team: Team, agents: Agents): Program<ReadonlyArray<Breach>> =>
  Effect.gen(function* () {
    const { forge, pull, commits } = team;
    if (!pull) return unless('convergence', { 'the issue has no pull request': forge.pulls.length > 0 });
    const head = forge.origin.refs.get(BRANCH) ?? '';
    const [files, checks] = [yield* filesOf(head), forge.checks(head)];
    const said = forge.topics.flatMap(placesIn).flatMap((place) => place.map(({ body }) => body));
    const heard = wordsIn('remark', agents.prompts.join());
    return unless('convergence', {
      'a comment reached no agent': wordsIn('remark', said.join()).every((remark) => heard.includes(remark)),
      'a comment has no answer': (yield* answersOn(team)).every(({ unanswered }) => !unanswered),
      "a teammate's change is lost": [...commits.values()].every((path) => !path || path in files),
      'the pull request is not green': checks.length > 0 && checks.every(({ status }) => status === 'passed'),
      'the pull request is still a draft': !pull.isDraft,
      'the pull request conflicts': !(yield* Git.merge(forge.origin.refs.get(BASE) ?? '', head)).conflicts.length,
    });
  });
