import { createHash } from 'node:crypto';
import { dirname, join } from 'node:path';
import * as Effect from 'effect/Effect';
import type { Answer } from '../../services/git.ts';
import type { ProjectLocation } from '../../services/project.ts';
import type { Environment } from '../process/environment.ts';
import { type GitCli, gitCli } from './cli.ts';

export interface Repository {
  readonly project: ProjectLocation;
  readonly commonDir: string;
  /** Git in the project's checkout. */
  readonly git: GitCli;
  /** Git in the checkout whose top is this folder. */
  readonly at: (checkout: string) => GitCli;
  /** Git with a repository and a folder of files that need not belong together. */
  readonly over: (gitDir: string, folder: string) => GitCli;
  /** The folder in which Assay keeps what it knows of a checkout. It can be deleted at any time. */
  readonly cacheOf: (checkout: string) => string;
}

export const shortHash = (text: string): string => createHash('sha256').update(text).digest('hex').slice(0, 12);

export function openRepository(env: Environment, project: ProjectLocation): Repository {
  // Without the ceiling, a checkout that has lost its .git would pass for a part of some repository above it.
  const at = (checkout: string): GitCli =>
    gitCli(env, checkout, project.store).with({ env: { GIT_CEILING_DIRECTORIES: dirname(checkout) } });
  return {
    project,
    commonDir: dirname(project.store),
    git: at(project.checkout),
    at,
    over: (gitDir, folder) =>
      gitCli(env, folder, project.store).with({ env: { GIT_DIR: gitDir, GIT_WORK_TREE: folder } }),
    cacheOf: (checkout) => join(project.store, 'checkouts', shortHash(checkout)),
  };
}

type AnswerCache<A> = (question: unknown, ask: Answer<A>) => Answer<A>;

export function keep<A>(cache: Map<string, A>, limit: number, key: string, value: A): void {
  cache.set(key, value);
  for (const oldest of cache.keys()) {
    if (cache.size <= limit) break;
    cache.delete(oldest);
  }
}

/** Remembers the latest answers to questions that name all they depend on, since each asking starts a process. */
export function answerCache<A>(limit: number, isGood: (answer: A) => boolean = () => true): AnswerCache<A> {
  const answers = new Map<string, A>();
  return (question, ask) =>
    Effect.suspend(() => {
      const key = JSON.stringify(question);
      const known = answers.get(key);
      if (known !== undefined && isGood(known)) return Effect.succeed(known);
      return Effect.tap(ask, (answer) => keep(answers, limit, key, answer));
    });
}
