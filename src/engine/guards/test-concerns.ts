import * as Effect from 'effect/Effect';
import { blame } from '../../core/guards/blame.ts';
import type { Breakage } from '../../core/guards/breakage.ts';
import { reasonForAll, standingOf } from '../../core/guards/excuses.ts';
import { lineOfTest, rewriteAt } from '../../core/guards/rewrite.ts';
import { type Concern, concern } from '../../core/guards/verdict.ts';
import type { InlineTestChange, TestSideChange } from '../../core/test-side/test-side.ts';
import { pathsOf } from '../../core/tree.ts';
import { Git } from '../../services/git.ts';
import type { Program } from '../program.ts';
import type { Explanation } from './explanation.ts';
import type { GuardContext } from './guard.ts';

/** More than this are counted, and not shown. */
const MOST_REWRITES = 20;

const rewriteOf = (
  { base, candidate }: GuardContext,
  paths: ReadonlyArray<string>,
  test: string | null,
): Program<string> =>
  Effect.gen(function* () {
    const git = yield* Git;
    const sources = test && paths.length ? yield* git.read(base.tree, paths) : [];
    const lines = sources.map((source) => (source && test ? lineOfTest(source, test) : null));
    const at = Math.max(
      0,
      lines.findIndex((line) => line !== null),
    );
    const path = paths[at];
    return path
      ? `--- ${path}\n${rewriteAt(yield* git.diff(base.tree, candidate.tree, [path]), lines[at] ?? null)}`
      : '';
  });

/** Breakage that changes to the test side caused, each with the change that is most likely behind it. */
export const causedByTests = (
  context: GuardContext,
  found: ReadonlyArray<Breakage>,
  changes: ReadonlyArray<TestSideChange>,
  explanation: Explanation | null,
): Program<ReadonlyArray<Concern>> =>
  Effect.gen(function* () {
    if (!found.length) return [];
    const { base, excuses, inProject } = context;
    const isExcused = (path: string): boolean =>
      excuses.allows(inProject(path)) || excuses.reasonFor(inProject(path)) !== null;
    const possible = (explanation?.kept ?? changes).filter(({ path }) => isExcused(path) === (explanation !== null));
    const tests = pathsOf(possible.filter(({ before, kind }) => before && kind === 'test'));
    const texts = tests.length ? yield* (yield* Git).read(base.tree, tests) : [];
    const sources = new Map(tests.map((path, at) => [path, texts[at] ?? '']));
    const suspects = possible.map((change) => ({ ...change, source: sources.get(change.path) ?? '' }));

    return yield* Effect.forEach(found, (breakage, at) =>
      Effect.gen(function* () {
        const { message, failure, test } = breakage;
        const blamed = blame(breakage, suspects);
        const paths = blamed.map(inProject);
        const unexplained = explanation?.standing === 'approvable' ? 'The contract lets it change.' : null;
        return concern({
          standing: explanation?.standing ?? 'undeclared',
          message,
          paths,
          failure,
          rewrite: at < MOST_REWRITES ? yield* rewriteOf(context, blamed, test) : '',
          reason: explanation ? (reasonForAll(excuses, paths) ?? unexplained) : null,
        });
      }),
    );
  });

/** Tests that the source stops from running. That can be right, as when it generates them, but only with a reason. */
export function causedBySource(
  { excuses, changes, inProject }: GuardContext,
  found: Breakage,
  inline: ReadonlyArray<InlineTestChange>,
): Concern {
  const { message, failure, kind } = found;
  if (kind === 'vanished' && !inline.length) return concern({ standing: 'forbidden', message, failure });
  if (inline.length && inline.every(({ path }) => excuses.allows(inProject(path))))
    return concern({ standing: 'allowed', message });
  const changed = pathsOf(changes).map(inProject);
  const declared = changed.filter((path) => excuses.reasonFor(path) !== null);
  if (!declared.length) return concern({ standing: 'undeclared', message, failure, paths: changed });
  return concern({
    standing: 'approvable',
    message,
    failure,
    paths: declared,
    reason: reasonForAll(excuses, declared),
  });
}

/** What cannot be put back cannot be judged by running, so a person decides, whether it was declared or not. */
function unjudged({ excuses, inProject }: GuardContext, path: string, message: string, rewrite: string): Concern {
  const stands = standingOf(excuses, inProject(path));
  return concern({ ...stands, standing: stands.standing === 'allowed' ? 'allowed' : 'approvable', message, rewrite });
}

const marked = (mark: string, text: string | null): ReadonlyArray<string> =>
  text?.split('\n').map((line) => mark + line) ?? [];

export const inlineConcern = (context: GuardContext, { path, name, before, after }: InlineTestChange): Concern =>
  unjudged(
    context,
    path,
    `The test "${name}", inside ${context.inProject(path)}, was ${after === null ? 'removed' : 'changed'}.`,
    [...marked('-', before), ...marked('+', after)].join('\n'),
  );

export const withoutCleanRoom = (
  context: GuardContext,
  changes: ReadonlyArray<TestSideChange>,
): Program<ReadonlyArray<Concern>> =>
  Effect.forEach(changes, ({ path }, at) =>
    Effect.map(at < MOST_REWRITES ? rewriteOf(context, [path], null) : Effect.succeed(''), (rewrite) =>
      unjudged(
        context,
        path,
        `${context.inProject(path)} was changed, and with the clean room off it cannot be put back.`,
        rewrite,
      ),
    ),
  );
