import { median } from '../timing.mjs';
import { inWorld } from '../world.mjs';
import { ratioRow, spawned } from './measure.mjs';
import { beginProject, create, eventsOf, run } from './project.mjs';

const FILES = 20_000;
const PASSES = 12;
const STATUSES = 10;
const RUNS = 5;

/** It and the check take a few milliseconds, so the time from one pass to the next is all but wholly Assay's. */
const EXECUTOR = `echo pass >>~/.scripted/passes; echo '// more' >>src/add.js
[ "$(wc -l <~/.scripted/passes)" -lt ${PASSES} ] || touch large.done`;

const fileAt = (n) => [`lib/d${n % 200}/f${n}.js`, `// ${n}\n${'x'.repeat(1500)}\n`];

/** In one shell, so that Node's cost of starting a program is no part of the baseline. */
const gitStatusMs = (world) => spawned(world, 'sh', ['-c', 'git status --porcelain;'.repeat(STATUSES)]).ms / STATUSES;

async function measure(world) {
  const files = Object.fromEntries(Array.from({ length: FILES }, (_, n) => fileAt(n)));
  await beginProject(world, { files, passes: PASSES, executor: EXECUTOR });
  await create(world, 'large');
  // Git rereads files that are as new as its index, which would flatter the ratio.
  const settled = async () => (await world.shell('sleep 1; git status')) && [gitStatusMs(world), gitStatusMs(world)];
  const before = await settled();
  await run(world, 'large', 'ready');
  const baselineMs = median([...before, ...(await settled())]);
  const starts = eventsOf(world, 'large').flatMap(({ type, at }) => (type === 'pass_started' ? Date.parse(at) : []));
  const passMs = median(starts.slice(1).map((ms, at) => ms - starts[at]));
  return [ratioRow('One pass, 20,000 files', 12, passMs, '`git status`', baselineMs)];
}

/** The passes of a run come within seconds, so one slow spell of the machine can take them all. */
export async function pass(options) {
  const rows = [];
  while (rows.length < RUNS) rows.push(...(await inWorld(measure, options)));
  return [rows.toSorted((a, b) => a.figure - b.figure)[Math.floor(RUNS / 2)]];
}
