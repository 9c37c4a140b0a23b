import { join } from 'node:path';
import { ACTIVE_VIEWS, ALWAYS_PROTECTED, OWN_SETTINGS, WORKFLOW_FILE } from '../../../core/places.ts';
import type { ActiveView, Rules } from '../../../core/work/active-view.ts';
import type { Bounds } from '../model/command-guard/rule.ts';
import { activeAmong, isOnBranch, isRules, NO_RULES, readActiveView } from '../model/hook/active-view.ts';
import type { Link } from '../model/hook/observation.ts';
import { parseTable, textOf } from '../model/hook/payload.ts';
import { bestEffort, type HookCall } from './call.ts';
import { jsonFilesIn, readText, realPath, statOf, writeJson } from './disk.ts';
import { sha256 } from './hash.ts';
import { checkoutsOf, type HookRepository } from './repository.ts';

// What needs the engine is left to the `assay` command, and so no tool call pays for loading it.

/** The agents wait longer than this for a hook. */
const PATIENCE_MS = 8000;

export interface StartContext {
  readonly text: string;
  readonly links: ReadonlyArray<Link>;
  readonly rules: Rules;
}

/** Loaded late, since it alone takes a tenth of the time that a tool hook has. */
const processes = (): typeof import('node:child_process') => process.getBuiltinModule('node:child_process');

/** What `assay hooks context` says, or `null` if it fails. */
export function askContext({ cli, env, home }: HookCall, root: string): StartContext | null {
  const { stdout } = processes().spawnSync(process.execPath, [cli, 'hooks', 'context', '--json'], {
    cwd: root,
    env: { ...env, ASSAY_HOME: home },
    encoding: 'utf8',
    timeout: PATIENCE_MS,
  });
  const reply = parseTable(stdout);
  if (reply?.ok !== true) return null;
  const { protected_paths, checks } = isRules(reply) ? reply : NO_RULES;
  return { text: textOf(reply.context), links: reply.links as ReadonlyArray<Link>, rules: { protected_paths, checks } };
}

/**
 * Starts the worker, which learns from finished turns and drains the spool. Without memory it need only drain. Nobody
 * waits for it: if it fails, a later one does its work.
 */
export function startWorker({ cli, env, home, place, remembers }: HookCall, afterSeconds = 0): void {
  const command = [process.execPath, cli, ...(remembers ? ['memory', 'ingest'] : ['traces', 'drain'])];
  processes()
    .spawn('/bin/sh', ['-c', `sleep ${afterSeconds}; exec "$@"`, 'sh', ...command], {
      cwd: place.cwd,
      env: { ...env, ASSAY_HOME: home },
      detached: true,
      stdio: 'ignore',
    })
    .on('error', () => {})
    .unref();
}

/** The engine parses `WORKFLOW.md` once for each edit of it. `known` saves asking, if it has just done so. */
export function workflowRules(hook: HookCall, { root, store }: HookRepository, known?: Rules): Rules {
  const stat = statOf(join(root, WORKFLOW_FILE));
  if (!stat) return NO_RULES;
  const stamp = `${stat.ino} ${stat.size} ${stat.ctimeMs}`;
  const file = join(store, 'workflows', `${sha256(root).slice(0, 12)}.json`);
  const kept = parseTable(readText(file));
  if (kept?.stamp === stamp && isRules(kept)) return kept;
  const rules = known ?? askContext(hook, root)?.rules;
  if (rules) bestEffort(hook, () => writeJson(file, { stamp, ...rules }));
  return rules ?? NO_RULES;
}

function activeWork({ store, branch }: HookRepository): ActiveView | null {
  const views = jsonFilesIn(join(store, ACTIVE_VIEWS)).flatMap((file) => readActiveView(readText(file)) ?? []);
  return views.length ? activeAmong(views, branch()) : null;
}

/** The commands by which this project is checked. */
export function checksOf(hook: HookCall): ReadonlyArray<string> {
  const { repository } = hook;
  if (!repository?.usesAssay) return [];
  return [...workflowRules(hook, repository).checks, ...(activeWork(repository)?.checks ?? [])];
}

/** Temporary folders, and where Claude Code has the agent keep its plans and notes. */
function scratchFolders({ env, place }: HookCall): ReadonlyArray<string> {
  const claude = env.CLAUDE_CONFIG_DIR || join(place.home, '.claude');
  return [env.TMPDIR || '/tmp', '/tmp', '/var/tmp', join(claude, 'plans'), join(claude, 'projects')].map(realPath);
}

/** `null` outside a repository. In one that does not use Assay, only the user's own settings protect anything. */
export function boundsOf(hook: HookCall): Bounds | null {
  const { repository } = hook;
  if (!repository) return null;
  const { checkout, root, usesAssay } = repository;
  const checkouts = checkoutsOf(repository);
  const view = activeWork(repository);
  const holder =
    view &&
    (isOnBranch(view, repository.branch()) ? checkout : checkouts.find(({ branch }) => branch() === view.branch)?.path);
  const shared = { otherCheckouts: checkouts.map(({ path }) => path), scratch: scratchFolders(hook), realPath };
  if (!view || !holder) {
    const globs = usesAssay ? [...OWN_SETTINGS, ...workflowRules(hook, repository).protected_paths] : [];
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
