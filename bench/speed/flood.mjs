import { inWorld } from '../world.mjs';
import { insist, memoryRow, weighed } from './measure.mjs';
import { beginProject, create } from './project.mjs';

const BYTES = 2 ** 30;

const SOURCES = {
  'many lines': "yes 'ok 1 - it adds two numbers and gives their sum'",
  'one line': "tr '\\0' x </dev/zero",
};

/** A whole run, in which the check floods on the candidate. */
async function measure(world, shape, source) {
  await beginProject(world, { executor: 'touch flood.done' });
  await create(world, 'flood', `test -e flood.done && { ${source} || true; } | head -c ${BYTES}`);
  const { megabytes } = weighed(world, 'work', 'run', 'flood');
  const { output } = await world.assay('work', 'log', 'flood', '--validation', 'VAL-1');
  insist(output.includes('left out'), 'a log that was cut');
  return memoryRow(`A check that prints 1 GB as ${shape}`, 200, megabytes);
}

export async function flood(options) {
  const rows = [];
  for (const entry of Object.entries(SOURCES)) rows.push(await inWorld((world) => measure(world, ...entry), options));
  return rows;
}
