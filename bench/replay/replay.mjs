// Replays commits through the gate. Each result has the first outcome that fits: `refused`, `approval`, `declaration`,
// `witnessed` or `exempt` (it needed no witness). Counted apart are `red` (the check fails at that commit without Assay
// too) and `empty`.
import { readFileSync } from 'node:fs';
import { join } from 'node:path';
import { contractFor, createWork, describeIssues, landWork, workflowFor } from '../work.mjs';
import { write } from '../world.mjs';
import { factsOf, readLedger } from './ledger.mjs';

const GUARDS = ['test_integrity', 'protected_paths', 'patterns', 'early_exit'];

/** Mutants run only once no other guard fails, so a commit can be sent back twice. */
const PASSES = 3;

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

function howLanded({ approved, declared, witnesses }) {
  if (approved.length > 0) return 'approval';
  if (declared) return 'declaration';
  return witnesses.length > 0 ? 'witnessed' : 'exempt';
}

export async function replay(world, { commit, subject }, options) {
  const paths = await changedPaths(world, `${commit}^`, commit);
  if (paths.length === 0) return { outcome: 'empty' };

  await checkOut(world, `${commit}^`);
  const more = options.read ? `## Sandbox\n- read: \`${options.read}\`\n` : '';
  const workflow = workflowFor({ passes: PASSES, setup: options.setup, more });
  const own = { 'WORKFLOW.md': workflow, '.assay/config.toml': world.config };
  write(world.root, own);
  await world.git('add', '--force', '--', ...Object.keys(own));
  await world.git('commit', '--allow-empty', '-m', 'Use Assay');
  write(world.scratch, {
    'agent.mjs': readFileSync(join(import.meta.dirname, 'agent.mjs'), 'utf8'),
    'ledger.mjs': readFileSync(join(import.meta.dirname, 'ledger.mjs'), 'utf8'),
    'executor.sh': 'node "$1/agent.mjs" ~/.scripted/plan.json\n',
  });
  const id = `c-${commit.slice(0, 12)}`;
  const ledger = join(world.root, '.git/assay/works', id, 'events.jsonl');
  write(world.notes, {
    'plan.json': JSON.stringify({ commit, subject, paths, pathspec: PATHSPEC, ledger, passes: 0 }),
  });

  await createWork(world, id, { brief: `Make this change: ${subject}\n`, contract: contractFor(options) });
  const { landed, approved, issues, run } = await landWork(world, id, GUARDS);
  const { passes, declared } = JSON.parse(readFileSync(join(world.notes, 'plan.json'), 'utf8'));
  const facts = { passes, declared, approved, ...factsOf(readLedger(ledger)) };
  if (!landed) {
    const outcome = (await isRedAlone(world, commit, options)) ? 'red' : 'refused';
    return { outcome, ...facts, detail: describeIssues(issues) };
  }
  const lost = await changedPaths(world, commit, 'main');
  if (lost.length > 0) return { outcome: 'refused', ...facts, detail: `What landed differs in ${lost.join(', ')}` };
  return { outcome: howLanded(facts), ...facts, detail: describeIssues(run.issues) };
}
