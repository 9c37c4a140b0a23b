// A repository with a campaign of independent features.
import { join } from 'node:path';
import { describeIssues, workflowFor } from '../work.mjs';
import { write } from '../world.mjs';

export const featuresUpTo = (count, more) =>
  Array.from({ length: count }, (_, at) => {
    const id = `F${String(at + 1).padStart(4, '0')}`;
    return { id, name: `Add ${id}.txt`, verification: { command: `test -e ${id}.txt` }, ...more?.(at) };
  });

/** Gives the command's reply, with its wall time. Throws if it fails. */
export async function timed(world, ...args) {
  const startMs = performance.now();
  const reply = await world.assay(...args);
  if (reply.exit !== 0) throw new Error(`assay ${args.join(' ')}:\n${describeIssues(reply.issues)}`);
  return { ...reply, ms: performance.now() - startMs };
}

export async function plan(world, features) {
  write(world.root, { '.assay/config.toml': world.config, 'WORKFLOW.md': workflowFor({ passes: 2 }) });
  write(world.scratch, { 'features.json': JSON.stringify({ features }) });
  await world.git('init', '-b', 'main');
  await world.git('add', '.');
  await world.git('commit', '-m', 'Start');
  await timed(world, 'campaign', 'init', '--from', join(world.scratch, 'features.json'), '--name', 'bench');
}
