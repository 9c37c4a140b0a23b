// Usage: npm run bench:crash -- [--kills 200] [--seed N] [--deliveries] [--verbose] [--keep]
// Kills the built program at seeded moments of whole works, and compares each work with one that was left in peace.
// It reads /proc, so it needs Linux.
import { randomInt } from 'node:crypto';
import { parseArgs } from 'node:util';
import { inWorld } from '../world.mjs';
import { play } from './play.mjs';

const flag = { type: 'boolean', default: false };
const { values: options } = parseArgs({
  options: {
    kills: { type: 'string', default: '200' },
    seed: { type: 'string' },
    deliveries: flag,
    verbose: flag,
    keep: flag,
  },
});
const wanted = Number(options.kills);
const firstSeed = Number(options.seed ?? randomInt(1e6));
if (!Number.isInteger(wanted) || wanted < 1 || !Number.isInteger(firstSeed) || firstSeed < 0) {
  console.error('--kills takes a whole number from 1, and --seed one from 0.');
  process.exit(2);
}

const subject = await (options.deliveries ? import('./delivery.mjs') : import('./work.mjs'));
const { STAGES, MANNERS, variantOf, describe, controlOf } = subject;

const controls = new Map();
async function controlFor(variant) {
  if (!controls.has(controlOf(variant))) {
    const control = await inWorld((world) => play(subject, world, variant), options);
    if (control.faults.length > 0) throw new Error(`An unkilled work failed:\n${control.faults.join('\n')}`);
    controls.set(controlOf(variant), control);
  }
  return controls.get(controlOf(variant));
}

const kills = [];
let works = 0;
let failed = 0;
for (let seed = firstSeed; kills.length < wanted; seed++, works++) {
  const variant = variantOf(seed);
  const plan = { seed, control: await controlFor(variant), most: wanted - kills.length };
  const result = await inWorld((world) => play(subject, world, variant, plan), options);
  kills.push(...result.kills);
  if (result.faults.length > 0) failed++;
  else if (!options.verbose) continue;
  console.log(`${result.faults.length > 0 ? 'FAILED' : 'same  '} --seed ${seed} (${describe(variant)})`);
  for (const { stage, manner, atMs } of result.kills) console.log(`         ${stage} at ${atMs} ms: ${manner}`);
  for (const fault of result.faults) console.log(fault.replace(/^/gm, '       ! '));
  if (result.kills.length === 0 && result.faults.length > 0) break;
}

const tally = (key, names) =>
  names.map((name) => `${name} ${kills.filter((kill) => kill[key] === name).length}`).join(', ');
console.log(`\nKills: ${kills.length} in ${works} works, from seed ${firstSeed}`);
console.log(`  during: ${tally('stage', Object.keys(STAGES))}`);
console.log(`  of: ${tally('manner', Object.keys(MANNERS))}`);
console.log(`  that left a git lock behind: ${kills.filter(({ leftLock }) => leftLock).length}`);
console.log(`Works that ended as an unkilled one does: ${works - failed} of ${works}`);
process.exitCode = failed === 0 ? 0 : 1;
