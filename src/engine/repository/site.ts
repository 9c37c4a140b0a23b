import { resolve } from 'node:path';
import * as Effect from 'effect/Effect';
import { type Issue, issue } from '../../core/issue.ts';
import { some } from '../../core/text.ts';
import { joinPath, pathsOf } from '../../core/tree.ts';
import type { RunOptions } from '../../core/work/records.ts';
import type { Work } from '../../core/work/state.ts';
import { Git } from '../../services/git.ts';
import { Project } from '../../services/project.ts';
import { readConfig } from '../inputs/settings.ts';
import type { Program } from '../program.ts';
import { uncommittedIn } from './loose.ts';
import { obstructionIssues, planMove } from './move.ts';
import { identityIssues, NO_COMMITS, operationIssues } from './readiness.ts';
import { baseTipOf, holderOf, tipOf } from './refs.ts';

type Goal = RunOptions['goal'];

/** Where a work runs. */
export interface Site {
  readonly checkout: string;
  /** `stay` where the branch already is, `switch` this checkout to it, or make a `worktree`. */
  readonly entry: 'stay' | 'switch' | 'worktree';
}

export const worktreePath = (id: string): Program<string> =>
  Effect.gen(function* () {
    const { checkout, directory, workspace } = yield* Project;
    const { root } = (yield* readConfig).worktree;
    return root ? resolve(checkout, directory, root, id) : joinPath(workspace, 'worktrees', id);
  });

export const siteOf = (work: Work, wantsWorktree: boolean): Program<Site> =>
  Effect.gen(function* () {
    const holder = work.base && (yield* holderOf(work.branch));
    if (holder && work.checkout) return { checkout: holder, entry: 'stay' };
    const worktree = holder ? work.worktree : work.worktree || wantsWorktree;
    if (worktree) return { checkout: holder || (yield* worktreePath(work.id)), entry: 'worktree' };
    return { checkout: holder || (yield* Project).checkout, entry: 'switch' };
  });

/** A branch of the work's name that is not the work's may be taken over only where that loses nothing. */
const branchIssues = (work: Work, { checkout }: Site, baseTip: string): Program<ReadonlyArray<Issue>> =>
  Effect.gen(function* () {
    const tip = work.base ? null : yield* tipOf(work.branch);
    if (!tip) return [];
    const holder = yield* holderOf(work.branch);
    const usable = holder ? holder === checkout && (yield* (yield* Git).isAncestor(baseTip, tip)) : tip === baseTip;
    const hint = `Rename it with \`git branch -m ${work.branch} OTHER\`, or create the work under another ID.`;
    return usable
      ? []
      : [issue('branch_mismatch', `A branch ${work.branch} exists already, and is not this work's.`, hint)];
  });

/** How to have what was asked for done in a worktree. Whoever asked for no agent is not told to start one. */
function inWorktree({ id, spec, base }: Work, goal: Goal): string {
  if (spec.preset === 'watchdog' && !base) return '--worktree';
  return `\`assay work ${goal === 'complete' ? 'run' : 'checkout'} ${id} --worktree\``;
}

const switchIssues = (
  work: Work,
  goal: Goal,
  checkout: string,
  from: string,
  to: string,
): Program<ReadonlyArray<Issue>> =>
  Effect.gen(function* () {
    const { dirty } = yield* uncommittedIn(work, checkout, from);
    // The paths that the switch rewrites are judged by the move, which knows one that was cut short.
    const moved = new Set(pathsOf(yield* (yield* Git).changes(from, to)));
    const others = dirty.filter((path) => !moved.has(path));
    const hint = `Commit or stash them, or leave them be with ${inWorktree(work, goal)}.`;
    return [
      ...(others.length ? [issue('dirty_tree', `The checkout has uncommitted changes: ${some(others)}.`, hint)] : []),
      ...obstructionIssues(checkout, yield* planMove(work, checkout, from, to)),
    ];
  });

/** Every reason why a run cannot start at a site. Changes nothing. */
export const siteIssues = (work: Work, site: Site, goal: Goal): Program<ReadonlyArray<Issue>> =>
  Effect.gen(function* () {
    const issues = [...(yield* identityIssues)];
    const head = site.entry === 'worktree' ? null : yield* (yield* Git).head(site.checkout);
    if (head) issues.push(...operationIssues(site.checkout, head));
    if (site.entry === 'stay') return issues;
    const start = work.base?.commit ?? (yield* baseTipOf(work));
    issues.push(...(yield* branchIssues(work, site, start)));
    if (!head) return issues;
    if (!head.commit) return [...issues, NO_COMMITS];
    if (!head.branch && !work.base && head.commit !== start) {
      const hint = `Run \`git switch ${work.baseBranch}\`, or use ${inWorktree(work, goal)}.`;
      issues.push(issue('invalid_input', `HEAD is detached, away from ${work.baseBranch}.`, hint));
    }
    const target = (yield* tipOf(work.branch)) ?? work.candidate?.commit ?? start;
    return [...issues, ...(yield* switchIssues(work, goal, site.checkout, head.commit, target))];
  });
