import * as Effect from 'effect/Effect';
import type { Answer, GitService } from '../../services/git.ts';
import { remoteFailure } from '../git/failures.ts';
import type { Objects } from './git-objects.ts';

/** It shares the repository's objects, so any commit that is made here can be put there. */
export interface InMemoryRemote {
  readonly url: string;
  /** Commits by full name, such as `refs/heads/main`. */
  readonly refs: Map<string, string>;
  /** While set, every call fails with these words. */
  outage: string | null;
  /** While set, a push does. */
  refusal: string | null;
}

/** By name. Looked at anew in each call. */
export type InMemoryRemotes = ReadonlyMap<string, InMemoryRemote>;

export const inMemoryRemote = (url: string): InMemoryRemote => ({ url, refs: new Map(), outage: null, refusal: null });

export type RemoteOperations = Pick<GitService, 'remotes' | 'remoteRefs' | 'fetch' | 'push'>;

export function remoteOperations(objects: Objects, remotes: InMemoryRemotes): RemoteOperations {
  const reach = (verb: 'fetch from' | 'push to', name: string): Answer<InMemoryRemote> =>
    Effect.suspend((): Answer<InMemoryRemote> => {
      const remote = remotes.get(name) ?? [...remotes.values()].find(({ url }) => url === name);
      if (remote && !remote.outage) return Effect.succeed(remote);
      return remoteFailure(verb, name, remote?.outage ?? 'it is not a git repository.');
    });
  return {
    remotes: Effect.sync(() =>
      [...remotes].sort(([a], [b]) => (a < b ? -1 : 1)).map(([name, { url }]) => ({ name, url, pushUrl: url })),
    ),

    remoteRefs: ({ name }, prefix) =>
      Effect.map(reach('fetch from', name), ({ refs }) =>
        [...refs.keys()].filter((ref) => ref.startsWith(prefix)).sort(),
      ),

    fetch: ({ name }, wanted) =>
      Effect.map(reach('fetch from', name), ({ refs }) => {
        const holds = (id: string): boolean => [...refs.values()].some((tip) => objects.lineageOf(tip).has(id));
        return wanted.map((ref) => refs.get(ref) ?? (holds(ref) ? ref : null));
      }),

    push: ({ name }, updates) =>
      Effect.gen(function* () {
        const { refs, refusal } = yield* reach('push to', name);
        const due = updates.filter(({ ref, to }) => refs.get(ref) !== to);
        if (due.some(({ ref, from }) => (refs.get(ref) ?? null) !== from)) return false;
        if (refusal && due.length) return yield* remoteFailure('push to', name, refusal);
        for (const { to } of due) yield* objects.requireCommit(to);
        for (const { ref, to } of due) refs.set(ref, to);
        return true;
      }),
  };
}
