import { symlinkSync } from 'node:fs';
import { join } from 'node:path';
import { inWorlds, PACKAGE } from '../world.mjs';
import { LONG, longWork } from './long-work.mjs';
import { node, ratioRow } from './measure.mjs';

/** No command appends and does nothing else, so the writer is built into a program, in the way that `assay` is. */
function buildAppender(world) {
  const program = join(world.scratch, 'appender.cjs');
  symlinkSync(join(PACKAGE, 'node_modules'), join(world.scratch, 'node_modules'));
  node(world, [join(PACKAGE, 'scripts/build.mjs'), join(import.meta.dirname, 'appender.mjs'), program]);
  return program;
}

async function measure([short, long]) {
  await longWork(short, 1000);
  await longWork(long, 100_000);
  const [shortMs, longMs] = JSON.parse(node(short, [buildAppender(short), LONG, short.root, long.root]).stdout);
  return [ratioRow('Append at 100,000 events', 2, longMs, 'at 1,000', shortMs)];
}

export const append = (options) => inWorlds(2, measure, options);
