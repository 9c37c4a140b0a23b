import * as Effect from 'effect/Effect';
import { isWithin } from '../../../core/tree.ts';
import type { GitService, Stash } from '../../../services/git.ts';
import type { Answer } from '../../git/cli.ts';
import { gitFailure } from '../../git/failures.ts';
import type { Objects } from './objects.ts';

const NOT_IN_A_REF = /[^!-~\u0080-\uffff]|[~^:?*[\\]|\.\.|@\{|\/[/.]|\.lock(\/|$)|[/.]$/;

export function refOperations(
  objects: Objects,
): Pick<GitService, 'resolve' | 'refs' | 'setRef' | 'moveRef' | 'stashes' | 'storeStash' | 'isValidBranch'> {
  const { refs } = objects;
  const stashes: Stash[] = [];

  const point = (ref: string, id: string): Answer<void> => {
    const clashes = [...refs.keys()].some((other) => other !== ref && (isWithin(ref, other) || isWithin(other, ref)));
    if (clashes || NOT_IN_A_REF.test(ref)) return gitFailure('update-ref', `cannot create ${ref}.`);
    if (!objects.has(id)) return gitFailure('update-ref', `${id} is not an object.`);
    refs.set(ref, id);
    return Effect.void;
  };

  return {
    resolve: (ref) => Effect.sync(() => objects.resolve(ref)),
    refs: (prefix) => Effect.sync(() => [...refs.keys()].filter((ref) => ref.startsWith(prefix)).sort()),
    setRef: (ref, id) => (id ? Effect.suspend(() => point(ref, id)) : Effect.sync(() => void refs.delete(ref))),
    moveRef: (ref, from, to) =>
      Effect.suspend(() =>
        (refs.get(ref) ?? null) === from ? Effect.as(point(ref, to), true) : Effect.succeed(false),
      ),
    stashes: Effect.sync(() => stashes.toReversed()),
    storeStash: (stash) => Effect.sync(() => void stashes.push(stash)),
    isValidBranch: (name) => Effect.succeed(!/^(-|HEAD$|@$)/.test(name) && !NOT_IN_A_REF.test(`refs/heads/${name}`)),
  };
}
