import { matcher, reachOf } from '../../../../core/globs.ts';
import { absolute, baseName, isKnown, mayCover, segmentsOf, UNKNOWN, within } from '../../../../core/shell/paths.ts';
import type { Write } from '../../../../core/shell/write.ts';
import type { Bounds, GuardContext } from './bounds.ts';
import { type Denial, shown } from './denial.ts';

export type WriteJudge = (write: Write, cwd: string | null) => ReadonlyArray<Denial | false>;

/** Each costs a look at the disk. */
const MOST_RESOLVED = 500;

/** Of `deploy/$name`, the folder is known, and that may be enough. */
const pathOf = ({ path, named }: Write, cwd: string | null): string | null =>
  path ?? (named.startsWith(UNKNOWN) ? null : absolute(cwd, named.replaceAll(UNKNOWN, '…')));

/** Compiling globs is the dearest step of judging an edit, and most paths lack a word that each glob spells out. */
const mayMatch = (glob: string, path: string): boolean =>
  /[[(!|\\"]/.test(glob) || (glob.replace(/\{.*\}/, '*').match(/\w+/g) ?? []).every((word) => path.includes(word));

/** Gives the protected path that a write to a relative path reaches, if any. */
function protection(globs: ReadonlyArray<string>): (path: string, write: Write) => string | undefined {
  const matches = matcher(globs);
  return (path, { kind, recursive }) => {
    if (path && globs.some((glob) => mayMatch(glob, path)) && matches(path)) return path;
    // In the target of a copy, a glob stands for the names of the sources.
    if (!recursive && !(/[*?]/.test(path) && (kind === 'remove' || kind === 'edit'))) return undefined;
    return globs
      .filter((glob) => !glob.startsWith('!'))
      .map((glob) => reachOf(glob).base)
      .find(
        (base) => base && mayCover(path, base) && (recursive || segmentsOf(base).length === segmentsOf(path).length),
      );
  };
}

/** The rules on where a write may land. */
export function territoryJudge(bounds: Bounds, { checkout, settings }: GuardContext): WriteJudge {
  const { work } = bounds;
  // The innermost comes first, since a worktree may lie in another checkout.
  const checkouts = [checkout ?? bounds.root, ...(work ? [work.checkout] : []), ...bounds.otherCheckouts].sort(
    (one, other) => other.length - one.length,
  );
  const checkoutOf = (path: string): string | undefined => checkouts.find((top) => within(top, path) !== null);
  const project = within(checkoutOf(bounds.root) ?? bounds.root, bounds.root);
  const [listed, own] = [protection(bounds.protected), protection(settings.protected)];
  const isExcused = matcher(bounds.mayChange);
  let resolved = 0;

  function realOf(path: string, { kind }: Write): string {
    if (resolved++ >= MOST_RESOLVED) return path;
    // Removing a link leaves what it points to.
    if (kind !== 'remove') return bounds.realPath(path);
    return absolute(bounds.realPath(absolute(path, '..') ?? '/'), baseName(path)) ?? path;
  }

  function protectedAt(path: string, write: Write): string | undefined {
    const top = checkoutOf(path);
    const inProject = top === undefined ? null : within(project ? `${top}/${project}` : top, path);
    const hit = inProject === null ? undefined : (listed(inProject, write) ?? own(inProject, write));
    return hit && !(bounds.mayChange.length && isExcused(hit)) ? hit : undefined;
  }

  return (write, cwd) => {
    const path = pathOf(write, cwd);
    if (path === null || path.startsWith('/dev/')) return [];
    const real = realOf(path, write);
    const top = checkoutOf(real);
    const hit = protectedAt(real, write) ?? (real === path ? undefined : protectedAt(path, write));
    const isScratch = top === undefined && bounds.scratch.some((folder) => within(folder, real) !== null);
    // Such as `git pull`, which is no work of the agent's.
    const isUpkeep = write.mechanical === true && !isKnown(write.named);
    return [
      hit !== undefined && {
        rule: 'protected_path',
        reason: `${shown(hit)} is protected in this project.`,
        instead: "Tell the user what should change. They can edit it, or list it under the contract's May Change.",
      },
      work?.confined === true &&
        top !== work.checkout &&
        !isScratch && {
          rule: 'outside_worktree',
          reason: `${shown(real)} is outside the worktree of the active work, ${shown(work.id)}.`,
          instead: `Make the change in ${work.root}, or use a temporary folder for scratch files.`,
        },
      settings.require_work &&
        !work &&
        top !== undefined &&
        !isUpkeep && {
          rule: 'require_work',
          reason: 'This project takes edits only for an active work, and there is none.',
          instead:
            'Draft a brief and a contract in a temporary folder, then run `assay work create` and `assay work checkout`.',
        },
    ];
  };
}
