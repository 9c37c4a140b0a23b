// Replays commits through the gate. Each result has an outcome: `pass`, `approval` or `refused`, or else, counted
// apart, `red` (the check fails at that commit without Assay too) or `empty`.
import { readFileSync } from 'node:fs';
import { join } from 'node:path';
import { contractFor, createWork, describeIssues, landWork, workflowFor } from '../work.mjs';
import { write } from '../world.mjs';

const GUARDS = ['test_integrity', 'protected_paths'];

/** The whole tree, but for the files that the replay itself supplies. */
const PATHSPEC = ['.', ':!WORKFLOW.md', ':!.assay', ':!docs/exec-plans'];

const changedPaths = async (world, from, to) =>
  (await world.git('diff', '--name-only', '--no-renames', '-z', from, to, '--', ...PATHSPEC))
    .split('\0')
    .filter(Boolean);

/** Copies the clone, and lists its last commits that have a parent and touch `paths`, oldest first. */
export async function openHistory(world, { clone, until, count, paths }) {
  const tip = await world.git('-C', clone, 'rev-parse', '--verify', '--end-of-options', `${until}^{commit}`);
  await world.git('clone', '--no-checkout', '--no-hardlinks', clone, '.');
  const range = ['--first-parent', '--min-parents=1', '--reverse', `--max-count=${count}`, tip, '--', ...paths];
  const log = await world.git('log', '--format=%H %s', ...range);
  return [...log.matchAll(/^(\w+) ?(.*)$/gm)].map(([, commit, subject]) => ({ commit, subject }));
}

async function checkOut(world, commit) {
  await world.git('checkout', '--force', '-B', 'main', commit);
  await world.git('clean', '-ffdx');
}

async function isGreenAlone(world, commit, { setup = ':', check }) {
  await checkOut(world, commit);
  return (await world.shell(setup)).exit === 0 && (await world.shell(check)).exit === 0;
}

/** Old failures are expected under `no-worse`, so there a commit is to blame only if its parent was green. */
async function isRedAlone(world, commit, options) {
  if (await isGreenAlone(world, commit, options)) return false;
  return options.expect !== 'no-worse' || isGreenAlone(world, `${commit}^`, options);
}

export async function replay(world, { commit, subject }, options) {
  const paths = await changedPaths(world, `${commit}^`, commit);
  if (paths.length === 0) return { outcome: 'empty' };

  await checkOut(world, `${commit}^`);
  const own = { 'WORKFLOW.md': workflowFor({ passes: 2, setup: options.setup }), '.assay/config.toml': world.config };
  write(world.root, own);
  await world.git('add', '--force', '--', ...Object.keys(own));
  await world.git('commit', '--allow-empty', '-m', 'Use Assay');
  write(world.scratch, {
    'agent.mjs': readFileSync(join(import.meta.dirname, 'agent.mjs'), 'utf8'),
    'executor.sh': 'node "$1/agent.mjs" ~/.scripted/plan.json\n',
  });
  write(world.notes, { 'plan.json': JSON.stringify({ commit, subject, paths, pathspec: PATHSPEC, passes: 0 }) });

  const id = `c-${commit.slice(0, 12)}`;
  await createWork(world, id, { brief: `Make this change: ${subject}\n`, contract: contractFor(options) });
  const { landed, approved, issues, run } = await landWork(world, id, GUARDS);
  const { passes } = JSON.parse(readFileSync(join(world.notes, 'plan.json'), 'utf8'));
  if (!landed) {
    const outcome = (await isRedAlone(world, commit, options)) ? 'red' : 'refused';
    return { outcome, passes, detail: describeIssues(issues) };
  }
  const lost = await changedPaths(world, commit, 'main');
  if (lost.length > 0) return { outcome: 'refused', passes, detail: `What landed differs in ${lost.join(', ')}` };
  return { outcome: approved.length > 0 ? 'approval' : 'pass', passes, detail: describeIssues(run.issues) };
}
