// What must hold once a work is archived, however often it was killed on the way.
import * as fs from 'node:fs';
import { join } from 'node:path';
import { processesOf } from './kill.mjs';
import { DRAFTS } from './project.mjs';

const DOSSIER = 'docs/exec-plans/completed/w';
const ONCE = ['work_created', 'work_merged', 'work_archived'];

export const linesOf = (text) => text.split('\n').filter(Boolean);

/** Assay's own locks are SQLite files, which stay and are released by the system. */
export const gitLocksIn = async (world) =>
  linesOf((await world.shell("find . -name '*.lock' -not -path '*/assay/locks/*'", world.scratch)).stdout);

/** Looks at the operator's machine. Gives the `faults`, to which `expect` adds. */
export async function auditMachine(world, checkouts = 1) {
  const faults = [];
  const expect = (what, found, wanted) => {
    if (String(found) !== String(wanted)) faults.push(`${what}: ${found || 'none'}, not ${wanted || 'none'}`);
  };
  const gitLines = async (...args) => linesOf(await world.git(...args));

  expect('Processes left', processesOf(world), '');
  expect('Locks left', await gitLocksIn(world), '');
  expect('Uncommitted', await gitLines('status', '--porcelain'), '');
  expect('Checked out', await world.git('branch', '--show-current'), 'main');
  expect('Checkouts', (await gitLines('worktree', 'list')).length, checkouts);
  const fsck = await world.shell('git fsck --no-dangling --no-progress');
  expect('git fsck', `${fsck.exit || ''}${fsck.stdout}${fsck.stderr}`, '');
  expect('Exit of ledger verify', (await world.assay('ledger', 'verify')).exit, 0);
  return { faults, expect, gitLines };
}

/** Gives how the base has changed, for comparison, and the faults that show without one. */
export async function audit(world, { moved }) {
  const { faults, expect, gitLines } = await auditMachine(world);
  const tips = new Set(await gitLines('reflog', '--format=%H', 'main'));
  expect('Moves of the base by Assay', tips.size - (moved ? 2 : 1), 2);
  expect('Archive commits', (await gitLines('log', '--format=%H', '-i', '--grep=^Archive w$', 'main')).length, 1);
  const events = (await gitLines('show', `main:${DOSSIER}/events.jsonl`)).map((line) => JSON.parse(line));
  for (const type of ONCE) expect(type, events.filter((event) => event.type === type).length, 1);
  expect('Landed by', events.find(({ type }) => type === 'work_merged')?.data.by, 'assay');

  const files = await gitLines('ls-tree', '-r', 'main');
  const drafts = linesOf(fs.readFileSync(join(world.notes, 'drafts-written'), 'utf8'));
  const lost = drafts.filter((path) => !files.some((file) => file.endsWith(`\t${path}`)));
  expect('Drafts lost', lost, '');
  const [start] = await gitLines('rev-list', '--max-parents=0', 'main');
  const changes = await gitLines('diff-tree', '-r', start, 'main');
  const tree = changes.filter((file) => ![DOSSIER, DRAFTS].some((folder) => file.includes(`\t${folder}/`))).join('\n');
  return { tree, faults };
}
