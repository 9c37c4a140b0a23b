import { join } from 'node:path';
import { ALWAYS_PROTECTED, OWN_SETTINGS } from '../../../core/places.ts';
import type { Bounds } from '../model/command-guard/bounds.ts';
import { isOnBranch } from '../model/hook/active-view.ts';
import { realPath } from './disk.ts';
import { activeWork, workflowRules } from './project.ts';
import { checkoutsOf } from './repository.ts';
import type { Visit } from './visit.ts';

/** Temporary folders, and where Claude Code has the agent keep its plans and notes. */
function scratchFolders({ env, place }: Visit): ReadonlyArray<string> {
  const claude = env.CLAUDE_CONFIG_DIR || join(place.home, '.claude');
  return [env.TMPDIR || '/tmp', '/tmp', '/var/tmp', join(claude, 'plans'), join(claude, 'projects')].map(realPath);
}

/** `null` outside a repository. In one that does not use Assay, only the user's own settings protect anything. */
export function boundsOf(visit: Visit): Bounds | null {
  const { repository } = visit;
  if (!repository) return null;
  const { checkout, root, usesAssay } = repository;
  const checkouts = checkoutsOf(repository);
  const view = activeWork(repository);
  const holder =
    view &&
    (isOnBranch(view, repository.branch()) ? checkout : checkouts.find(({ branch }) => branch() === view.branch)?.path);
  const shared = { otherCheckouts: checkouts.map(({ path }) => path), scratch: scratchFolders(visit), realPath };
  if (!view || !holder) {
    const globs = usesAssay ? [...OWN_SETTINGS, ...workflowRules(visit, repository).protected_paths] : [];
    return { ...shared, root, protected: globs, mayChange: [], work: null };
  }
  return {
    ...shared,
    root: join(checkout, view.directory),
    // The gate judges a work by the workflow with which it was made.
    protected: [...ALWAYS_PROTECTED, ...view.protected_paths],
    mayChange: view.may_change,
    work: {
      id: view.id,
      checkout: holder,
      root: join(holder, view.directory),
      confined: view.worktree || view.by_hand,
    },
  };
}
