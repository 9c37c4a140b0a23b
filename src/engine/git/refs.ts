import * as Effect from 'effect/Effect';
import { errorOf, failure } from '../../core/errors.ts';
import { type Issue, issue } from '../../core/issue.ts';
import type { CommitId } from '../../core/primitives.ts';
import type { Work } from '../../core/work/state.ts';
import { Git, type Head } from '../../services/git.ts';
import { Project } from '../../services/project.ts';
import type { Program } from '../program.ts';

const FINISH_IT = 'Finish it or abort it (`git status` says how), and try again.';

export const branchRef = (branch: string): string => `refs/heads/${branch}`;

/** Refs of Assay's own, which keep a work's commits alive whatever happens to its branch. */
export const pinRef = (id: string, name: string): string => `refs/assay/${id}/${name}`;

/** Holds nothing but the dossier of a work that commits none, and stays on this machine. */
export const dossierRef = (id: string): string => pinRef(id, 'dossier');

export const tipOf = (branch: string): Program<CommitId | null> => Git.resolve(branchRef(branch));

/** A gated work's base may be a remote's branch, or just a commit. */
export const baseRefOf = ({ spec, baseBranch }: Work): string => spec.gated?.base ?? branchRef(baseBranch);

/** Where a started work stands, without bringing a branch back. */
export const presentTip = (work: Work): Program<CommitId | null> =>
  Effect.gen(function* () {
    if (!work.base) return null;
    return (yield* tipOf(work.branch)) ?? (work.spec.gated ? yield* Git.resolve(pinRef(work.id, 'candidate')) : null);
  });

export const baseTipOf = ({ baseBranch }: Pick<Work, 'baseBranch'>): Program<CommitId> =>
  Effect.filterOrFail(
    tipOf(baseBranch),
    (tip) => tip !== null,
    () =>
      failure(
        'branch_mismatch',
        `The base branch ${baseBranch} does not exist here.`,
        `Make it, for instance with \`git branch ${baseBranch} origin/${baseBranch}\`.`,
      ),
  );

/** The checkout in which a branch is checked out. */
export const holderOf = (branch: string): Program<string | null> =>
  Git.checkouts.pipe(Effect.map((checkouts) => checkouts.find((checkout) => checkout.branch === branch)?.path ?? null));

/** A rebase detaches HEAD, and its end or its abort overwrites whatever the branch was given meanwhile. */
export const refuseDuringRebase = (branch: string): Program<void> =>
  Effect.gen(function* () {
    for (const { path } of (yield* Git.checkouts).filter((checkout) => !checkout.branch)) {
      if ((yield* Git.rebasing(path)) !== branch) continue;
      return yield* failure('dirty_tree', `A git rebase of ${branch} is in progress in ${path}.`, FINISH_IT);
    }
  });

export const advanceBranch = (branch: string, from: string | null, to: string): Program<void> =>
  Effect.gen(function* () {
    if (from === to) return;
    yield* refuseDuringRebase(branch);
    if (yield* Git.moveRef(branchRef(branch), from, to)) return;
    return yield* failure('checkout_busy', `Something else moved ${branch} meanwhile.`, 'Run the command again.');
  });

/** The tip of a started work's branch. A branch that was deleted comes back, though a gated work's only for a run. */
export const workTip = (work: Work): Program<CommitId> =>
  Effect.gen(function* () {
    const tip = yield* tipOf(work.branch);
    if (tip) return tip;
    const pushed = work.candidate?.commit !== work.base?.commit && `refs/remotes/origin/${work.branch}`;
    for (const ref of [pinRef(work.id, 'candidate'), pushed, work.candidate?.commit]) {
      const commit = ref && (yield* Git.resolve(ref));
      if (commit && work.spec.gated && !work.run) return commit;
      if (commit) return yield* Effect.as(advanceBranch(work.branch, null, commit), commit);
    }
    return yield* failure('branch_mismatch', `${work.branch} is not in this repository.`, 'Fetch it, and try again.');
  });

export const NO_COMMITS: Issue = issue(
  'invalid_input',
  'The repository has no commits yet.',
  'Make the first one with `git add -A && git commit`.',
);

/** The commit at which the checkout in which Assay was started stands. */
export const headCommit: Program<CommitId> = Effect.gen(function* () {
  return (yield* Git.head((yield* Project).checkout)).commit ?? (yield* errorOf([NO_COMMITS]));
});

export const DETACHED: Issue = issue(
  'invalid_input',
  'HEAD is detached, so there is no branch for the work to land on.',
  'Switch to a branch with `git switch BRANCH`, or name one with --base.',
);

export function operationIssues(checkout: string, { operation }: Head): ReadonlyArray<Issue> {
  return operation ? [issue('dirty_tree', `A git ${operation} is in progress in ${checkout}.`, FINISH_IT)] : [];
}

export const identityIssues: Program<ReadonlyArray<Issue>> = Effect.map(Git.hasIdentity, (known) => {
  const hint = 'Run `git config --global user.name NAME` and `git config --global user.email ADDRESS`.';
  return known ? [] : [issue('invalid_input', 'Git has no identity to commit with.', hint)];
});
