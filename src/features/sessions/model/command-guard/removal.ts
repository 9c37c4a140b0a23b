import { baseName, mayCover, mayName, segmentsOf, within } from '../../../../core/shell/paths.ts';
import type { Write } from '../../../../core/shell/write.ts';
import type { GuardContext } from './bounds.ts';
import { type Denial, shown } from './denial.ts';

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

function treeDenials(write: Write, { place, checkout }: GuardContext): ReadonlyArray<Denial | false> {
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
export function lossDenials(write: Write, moves: boolean, context: GuardContext): ReadonlyArray<Denial | false> {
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
