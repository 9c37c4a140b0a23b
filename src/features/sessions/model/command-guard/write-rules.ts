import { matcher, reachOf } from '../../../../core/globs.ts';
import { absolute, isKnown, mayCover, mayName, segmentsOf, UNKNOWN, within } from '../../../../core/shell/paths.ts';
import type { Write } from '../../../../core/shell/writes.ts';
import { baseName } from '../../../../core/tree.ts';
import { type Bounds, type CallContext, type Denial, shown } from './rule.ts';

const SYSTEM_FOLDER = /^\/(bin|boot|dev|etc|lib|lib64|opt|sbin|srv|usr|var|Applications|Library|System)$/;
const A_HOME = /^\/(root|(home|Users)(\/[^/]+)?)$/;

/** A segment such as `*` or `.[!.]*`, which takes in a folder's content without regard to names. */
const SWEEP = /^\.{0,2}(\[[^\]]{1,16}\]|\?{1,3})?\*{1,3}$|^\*\.\*$/;

/** Stale locks and local ignores are routine, and hold no history. */
const ROUTINE_IN_GIT = { remove: /\.lock$/, write: /(^|\/)info\/exclude$/ };

const BY_NAME = 'Remove only the files or folders that you mean, each by its name.';

function withoutSweeps(path: string): string {
  const segments = segmentsOf(path);
  return `/${segments.slice(0, segments.findLastIndex((segment) => !SWEEP.test(segment)) + 1).join('/')}`;
}

/** The part of a path below a `.git`, or `null`. A checkout may itself lie below one. */
function inGitFolder({ path, named }: Write, checkout: string | null): string | null {
  const segments = segmentsOf((path && checkout ? within(checkout, path) : null) ?? path ?? named);
  const at = segments.findIndex((segment) => segment.toLowerCase() === '.git');
  return at < 0 ? null : segments.slice(at + 1).join('/');
}

function removesGit(write: Write, checkout: string | null): boolean {
  const inside = inGitFolder(write, checkout);
  if (inside !== null) return !ROUTINE_IN_GIT.remove.test(inside);
  if (!write.path || !checkout || !mayName(baseName(write.path), '.git')) return false;
  return mayCover(write.path.replaceAll('/**/', '/'), `${checkout}/.git`);
}

function treeDenials(write: Write, { place, checkout }: CallContext): ReadonlyArray<Denial | false> {
  const emptied = write.path && withoutSweeps(write.path);
  const takes = (folder: string | null): boolean => !!emptied && !!folder && mayCover(emptied, folder);
  const denial = (rule: Denial['rule'], loss: string, instead = BY_NAME): Denial => ({
    rule,
    reason: `Removing ${shown(write.named)} would delete ${loss}.`,
    instead,
  });
  return [
    (takes('/') || SYSTEM_FOLDER.test(emptied ?? '')) && denial('remove_root', "the system's own files"),
    (takes(place.home) || A_HOME.test(emptied ?? '')) && denial('remove_home', 'the files of a home folder'),
    removesGit(write, checkout) &&
      denial('remove_git', "a repository's history", 'Leave `.git` alone. For a fresh start, clone into a new folder.'),
    takes(checkout) && denial('remove_checkout', 'the files of this checkout, with all uncommitted work'),
  ];
}

/** The rules that hold for a write in any folder. A move is no removal, though it leaves its source empty. */
export function lossDenials(write: Write, moves: boolean, context: CallContext): ReadonlyArray<Denial | false> {
  if (write.kind === 'remove' && write.recursive && !moves) return treeDenials(write, context);
  const inside = inGitFolder(write, context.checkout);
  if (inside === null || ROUTINE_IN_GIT[write.kind === 'remove' ? 'remove' : 'write'].test(inside)) return [];
  return [
    {
      rule: 'write_git',
      reason: `${shown(write.named)} belongs to git, which keeps the history and Assay's ledgers there.`,
      instead: 'Make the change with a `git` or `assay` command.',
    },
  ];
}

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
export function boundsJudge(bounds: Bounds, { checkout, settings }: CallContext): WriteJudge {
  const { work } = bounds;
  // The innermost comes first, since a worktree may lie in another checkout.
  const checkouts = [checkout ?? bounds.root, ...(work ? [work.checkout] : []), ...bounds.otherCheckouts].sort(
    (one, other) => other.length - one.length,
  );
  const checkoutOf = (path: string): string | undefined => checkouts.find((top) => within(top, path) !== null);
  const project = within(checkoutOf(bounds.root) ?? bounds.root, bounds.root);
  const [listed, own] = [protection(bounds.protected), protection(settings.protected)];
  const mayChange = matcher(bounds.mayChange);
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
    return hit && !(bounds.mayChange.length && mayChange(hit)) ? hit : undefined;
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
