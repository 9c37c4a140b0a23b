import * as Effect from 'effect/Effect';
import { type Issue, issue } from '../../core/issue.ts';
import { Git, type Head } from '../../services/git.ts';
import type { Program } from '../program.ts';

export const NO_COMMITS: Issue = issue(
  'invalid_input',
  'The repository has no commits yet.',
  'Make the first one with `git add -A && git commit`.',
);

export const DETACHED: Issue = issue(
  'invalid_input',
  'HEAD is detached, so there is no branch for the work to land on.',
  'Switch to a branch with `git switch BRANCH`, or name one with --base.',
);

export function operationIssues(checkout: string, { operation }: Head): ReadonlyArray<Issue> {
  if (!operation) return [];
  const hint = 'Finish it or abort it (`git status` says how), and try again.';
  return [issue('dirty_tree', `A git ${operation} is in progress in ${checkout}.`, hint)];
}

export const identityIssues: Program<ReadonlyArray<Issue>> = Effect.flatMap(Git, (git) => git.hasIdentity).pipe(
  Effect.map((known) => {
    const hint = 'Run `git config --global user.name NAME` and `git config --global user.email ADDRESS`.';
    return known ? [] : [issue('invalid_input', 'Git has no identity to commit with.', hint)];
  }),
);
