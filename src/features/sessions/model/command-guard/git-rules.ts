import type { GitCall } from '../../../../core/shell/git.ts';
import { absolute } from '../../../../core/shell/paths.ts';
import type { CallContext, Denial } from './rule.ts';

const HARD_RESET: Denial = {
  rule: 'hard_reset',
  reason: 'A hard reset throws away uncommitted changes, and git cannot bring them back.',
  instead: 'Set them aside with `git stash`, or move the branch with `git reset --keep` or `git reset --soft`.',
};

const FORCED_CLEAN: Denial = {
  rule: 'forced_clean',
  reason: 'A forced clean deletes untracked files, of which git has no copy.',
  instead: 'List them with `git clean -n` and remove your own by name, or set them aside with `git stash -u`.',
};

const FORCED_PUSH: Denial = {
  rule: 'forced_push',
  reason: 'A forced push replaces history on the remote, where others may depend on it.',
  instead: 'Bring in the remote commits and push without force, or push to a new branch.',
};

const DISCARD_FILES: Denial = {
  rule: 'discard_changes',
  reason: "This overwrites uncommitted changes, which may be the user's, and git cannot bring them back.",
  instead: 'Set them aside with `git stash push -- PATH`, or undo your own edit. To change branch, use `git switch`.',
};

const DISCARD_WORKTREE: Denial = {
  rule: 'discard_changes',
  reason: 'Removing a worktree by force deletes its uncommitted changes.',
  instead: 'Commit or stash them there, and remove it without `--force`.',
};

const FORCED_BRANCH_DELETE: Denial = {
  rule: 'forced_branch_delete',
  reason: 'This deletes a branch even if its commits are merged nowhere.',
  instead: 'Use `git branch -d`, which deletes only a merged branch.',
};

const DROP_STASH: Denial = {
  rule: 'drop_stash',
  reason: 'A stash may be the only copy of the changes in it.',
  instead: 'Leave it, or use `git stash pop`, which drops it only once it is applied.',
};

const REWRITE_HISTORY: Denial = {
  rule: 'rewrite_history',
  reason:
    "This rewrites the repository's history in place, and can take uncommitted changes and the old commits with it.",
  instead: 'Run `git filter-repo` without `--force` in a fresh clone, and let the user decide what to do with it.',
};

const DROP_REFLOG: Denial = {
  rule: 'drop_reflog',
  reason: 'The reflog and unreachable objects are the only way back to dropped commits and stashes.',
  instead: 'Leave them: a plain `git gc` removes them once they are old.',
};

/** What git allows in no branch's name, or the ending of a file's name. */
const LOOKS_LIKE_PATH = /^[./]|^:(?!\/.)|\/\.|\/$|[*?[ ]|\.(?!(x|rc\d*|dev\d*)$)[a-z][a-z0-9]{0,5}$/;
const SWEEPING = /^[.:/]+$|[*?]/;

function checksOutFiles({ options, cwd }: GitCall, { exists }: CallContext): boolean {
  const [first, ...others] = options.operands;
  if (options.has('pathspec-from-file')) return true;
  if (first === undefined || options.has('b', 'B', 'orphan', 'track', 'detach')) return false;
  if (options.separated.length || others.length) return true;
  const path = absolute(cwd, first);
  return LOOKS_LIKE_PATH.test(first) || (path !== null && (exists?.(path) ?? false));
}

/** Taking one side of a named file is how a conflict is resolved. */
const isSelective = ({ options }: GitCall): boolean =>
  options.has('patch') || (options.has('ours', 'theirs') && !options.operands.some((path) => SWEEPING.test(path)));

function forcesPush({ options, config }: GitCall): boolean {
  const configured = [...config].some(([key, value]) =>
    /^remote\..*\.push=\+|^remote\..*\.mirror=(true|yes|on|1|)$/.test(`${key}=${value}`),
  );
  const forced = options.has('force', 'force-with-lease', 'mirror');
  return forced || configured || options.operands.some((refspec) => refspec.startsWith('+'));
}

function prunesAtOnce({ options, config }: GitCall): boolean {
  const ages = [...config].filter(([key]) => /^gc\..*(prune|reflog)expire/.test(key)).map(([, age]) => age);
  return [...ages, ...options.values('prune')].some((age) => /^(now|all|0\b.*)$/.test(age));
}

export function gitDenial(git: GitCall, context: CallContext): Denial | false {
  const { options, config } = git;
  const [first = ''] = options.operands;
  if (options.has('help', 'h')) return false;
  switch (git.subcommand) {
    case 'reset':
      return options.has('hard') && HARD_RESET;
    case 'read-tree':
      return options.has('reset') && options.has('u') && !options.has('dry-run') && HARD_RESET;
    case 'clean': {
      const forced = options.has('force') || /^(false|no|off|0)$/i.test(config.get('clean.requireforce') ?? '');
      return forced && !options.has('dry-run') && FORCED_CLEAN;
    }
    case 'push':
      return forcesPush(git) && !options.has('dry-run') && FORCED_PUSH;
    case 'checkout':
      return (options.has('force') || (checksOutFiles(git, context) && !isSelective(git))) && DISCARD_FILES;
    case 'restore':
      return (options.has('worktree') || !options.has('staged')) && !isSelective(git) && DISCARD_FILES;
    case 'switch':
    case 'checkout-index':
      return options.has('force', 'discard-changes') && !options.has('prefix') && DISCARD_FILES;
    case 'rm': {
      const sweeps = options.has('force') && options.operands.some((path) => /^[.:/*]+$/.test(path));
      return sweeps && !options.has('cached', 'dry-run') && DISCARD_FILES;
    }
    case 'worktree':
      return first === 'remove' && options.has('force') && DISCARD_WORKTREE;
    case 'branch':
      return (options.has('D') || (options.has('delete') && options.has('force'))) && FORCED_BRANCH_DELETE;
    case 'update-ref':
      if (!options.has('d')) return false;
      return first === 'refs/stash' ? DROP_STASH : first.startsWith('refs/heads/') && FORCED_BRANCH_DELETE;
    case 'stash':
      return /^(drop|clear)$/.test(first) && options.separated.length < options.operands.length && DROP_STASH;
    // Unless it is forced, it refuses all but a fresh clone.
    case 'filter-repo':
      return options.has('force') && !options.has('analyze', 'dry-run') && REWRITE_HISTORY;
    case 'filter-branch':
      return REWRITE_HISTORY;
    case 'reflog':
      return /^(expire|delete|drop)$/.test(first) && !options.has('dry-run') && DROP_REFLOG;
    case 'gc':
      return prunesAtOnce(git) && DROP_REFLOG;
    case 'prune':
      return !options.has('dry-run') && DROP_REFLOG;
    default:
      return false;
  }
}
