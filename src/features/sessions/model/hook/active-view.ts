import type { ActiveView, Rules } from '../../../../core/work/active-view.ts';
import { forWorker } from '../../../../core/work/active-view.ts';
import { parseTable } from './payload.ts';

export const NO_RULES: Rules = { protected_paths: [], checks: [] };

const isStrings = (value: unknown): boolean => Array.isArray(value) && value.every((item) => typeof item === 'string');

export const isRules = (value: Readonly<Partial<Record<keyof Rules, unknown>>>): value is Rules =>
  isStrings(value.protected_paths) && isStrings(value.checks);

export function readActiveView(json: string | null): ActiveView | null {
  const view = parseTable(json);
  const isWhole = view && isStrings([view.id, view.branch, view.directory]) && isStrings(view.may_change);
  return isWhole && isRules(view) ? (view as unknown as ActiveView) : null;
}

export const isOnBranch = (view: ActiveView, branch: string | null): boolean =>
  branch !== null && (branch === view.branch || branch.startsWith(forWorker(view.branch, '')));

/** The work whose branch is checked out or, failing that, the only one that was given a worktree for work by hand. */
export function activeAmong(views: ReadonlyArray<ActiveView>, branch: string | null): ActiveView | null {
  const here = views.find((view) => isOnBranch(view, branch));
  const [only = null, ...others] = views.filter(({ worktree, by_hand }) => worktree && by_hand);
  return here ?? (others.length ? null : only);
}
