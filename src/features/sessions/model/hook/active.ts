import { forWorker } from '../../../parallel/model/split.ts';
import { parseTable } from './payload.ts';

/** What the hook needs of a workflow or a work. Globs are relative to the project's root. */
export interface Rules {
  readonly protected_paths: ReadonlyArray<string>;
  /** The commands of its validations. */
  readonly checks: ReadonlyArray<string>;
}

export const NO_RULES: Rules = { protected_paths: [], checks: [] };

/** An open work that has been checked out. The hook has no time to fold a ledger, so it reads these. */
export interface ActiveView extends Rules {
  readonly id: string;
  readonly branch: string;
  readonly directory: string;
  readonly worktree: boolean;
  readonly by_hand: boolean;
  readonly may_change: ReadonlyArray<string>;
}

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
