// A repository in which a scripted agent does real works.
import { readFileSync } from 'node:fs';
import { join } from 'node:path';
import { contractFor, createWork, workflowFor } from '../work.mjs';
import { write } from '../world.mjs';
import { insist } from './measure.mjs';

/** Its first pass leaves the check red, and its second makes it green. */
const TWO_PASSES = `echo "// $ASSAY_WORK_ID" >>src/add.js
[ "$(grep -c "// $ASSAY_WORK_ID$" src/add.js)" = 1 ] || touch "$ASSAY_WORK_ID.done"`;

export async function beginProject(world, { files = {}, passes = 2, executor = TWO_PASSES } = {}) {
  const settings = { '.assay/config.toml': world.config, 'WORKFLOW.md': workflowFor({ passes }) };
  write(world.root, { ...settings, 'src/add.js': 'exports.add = (a, b) => a + b;\n', ...files });
  write(world.scratch, { 'executor.sh': executor });
  await world.git('init', '-b', 'main');
  await world.git('add', '.');
  // A collection in the background would be timed with whatever comes next.
  await world.git('-c', 'gc.autoDetach=false', 'commit', '-m', 'Begin');
}

export const create = (world, id, check = `ls ${id}.done`) =>
  createWork(world, id, { brief: '# Make the change\n\nSee the contract.\n', contract: contractFor({ check }) });

export async function run(world, id, status, ...flags) {
  const { work } = await world.assay('work', 'run', id, ...flags);
  insist(work?.status === status, `${id} to be ${status}, not ${work?.status}`);
}

export const ledgerFile = ({ root }, id) => join(root, '.git/assay/works', id, 'events.jsonl');

export const eventsOf = (world, id) =>
  readFileSync(ledgerFile(world, id), 'utf8')
    .trimEnd()
    .split('\n')
    .map((line) => JSON.parse(line));
