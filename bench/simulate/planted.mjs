// Usage: npm run simulate:faults -- [--verbose] [FILTER]
// Plants one fault at a time, and runs seeds from 1 until a checker catches it.
import { parseArgs } from 'node:util';
import { bundleSimulation } from './bundle.mjs';
import { FAULTS } from './faults.mjs';

const MOST_SEEDS = 20_000;

const { values, positionals } = parseArgs({ options: { verbose: { type: 'boolean' } }, allowPositionals: true });
const load = async (fault) => (await import(await bundleSimulation(fault))).default;
const sound = await load();

async function catches(fault) {
  const { simulate, describeSimulation } = await load(fault);
  for (let seed = 1; seed <= MOST_SEEDS; seed++) {
    const [breach] = (await simulate(seed, { of: fault.of, shrink: false })).breaches;
    // A seed that fails without the fault would show nothing.
    if (!breach || (await sound.simulate(seed, { of: fault.of, shrink: false })).breaches.length) continue;
    console.log(`caught  ${fault.name}\n        seed ${seed}, ${breach.checker}: ${breach.message}`);
    if (values.verbose) console.log(`${describeSimulation(await simulate(seed, { of: fault.of }))}\n`);
    return true;
  }
  console.log(`MISSED  ${fault.name}`);
  return false;
}

const chosen = FAULTS.filter(({ name }) => name.includes(positionals[0] ?? ''));
let caught = 0;
for (const fault of chosen) if (await catches(fault)) caught++;
console.log(`\nCaught: ${caught} of ${chosen.length}`);
process.exitCode = caught === chosen.length && caught > 0 ? 0 : 1;
