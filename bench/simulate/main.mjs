// Usage: npm run simulate -- [--count 100000] [--seed 1] [--jobs N] [--campaigns | --deliveries] [--verbose]
// Runs the simulation under consecutive seeds, and prints each one that fails, shrunk.
import { once } from 'node:events';
import { availableParallelism } from 'node:os';
import { parseArgs } from 'node:util';
import { Worker } from 'node:worker_threads';
import { bundleSimulation } from './bundle.mjs';

const BATCH = 50;
const MOST_FAILURES = 10;
const PROGRESS_EVERY = 5000;
const STRIKES = ['crash', 'tear', 'interrupt', 'meanwhile'];

const { values } = parseArgs({
  options: {
    count: { type: 'string', default: '100000' },
    seed: { type: 'string', default: '1' },
    jobs: { type: 'string', default: String(availableParallelism()) },
    campaigns: { type: 'boolean', default: false },
    deliveries: { type: 'boolean', default: false },
    verbose: { type: 'boolean', default: false },
  },
});
const [count, seed, jobs] = [values.count, values.seed, values.jobs].map(Number);
if (![count, seed, jobs].every(Number.isSafeInteger) || count < 1 || jobs < 1) {
  console.error('--count and --jobs take a whole number from 1, and --seed any whole number.');
  process.exit(2);
}

if (values.campaigns && values.deliveries) {
  console.error('Give --campaigns or --deliveries, and not both.');
  process.exit(2);
}

const [of, flag] = (values.campaigns && ['campaign', '--campaigns ']) ||
  (values.deliveries && ['delivery', '--deliveries ']) || ['work', ''];
const bundle = await bundleSimulation();
const totals = { simulations: 0, failed: 0 };
let next = seed;

async function work() {
  // Most of what a simulation allocates dies young.
  const resourceLimits = { maxYoungGenerationSizeMb: 192 };
  const worker = new Worker(new URL('worker.mjs', import.meta.url), { workerData: bundle, resourceLimits });
  while (next < seed + count && totals.failed < MOST_FAILURES) {
    worker.postMessage({ first: next, count: Math.min(BATCH, seed + count - next), of, verbose: values.verbose });
    next += BATCH;
    const [{ tally, reports }] = await once(worker, 'message');
    for (const [name, times] of Object.entries(tally)) totals[name] = (totals[name] ?? 0) + times;
    for (const report of reports) console.log(`${report}\n`);
    if (totals.simulations % PROGRESS_EVERY === 0) console.error(`${totals.simulations} of ${count}`);
  }
  await worker.terminate();
}
await Promise.all(Array.from({ length: jobs }, work));

const { simulations, failed, ...seen } = totals;
const listed = (names) => names.map((name) => `${name} ${seen[name] ?? 0}`).join(', ');
console.log(`Faults that struck: ${listed(STRIKES)}`);
console.log(
  `Stops and refusals: ${listed(
    Object.keys(seen)
      .filter((name) => !STRIKES.includes(name))
      .sort(),
  )}`,
);
console.log(`Failed: ${failed} of ${simulations} simulations from seed ${seed}`);
if (failed) console.log(`Replay one with: npm run simulate -- ${flag}--count 1 --seed SEED`);
process.exitCode = failed ? 1 : 0;
