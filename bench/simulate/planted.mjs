// Usage: npm run simulate:faults -- [--verbose] [FILTER]
// Plants one fault at a time, and shows a seed under which a checker catches it.
import { parseArgs } from 'node:util';
import { catchFault, loadSimulation } from './bundle.mjs';
import { FAULTS } from './faults.mjs';

const { values, positionals } = parseArgs({ options: { verbose: { type: 'boolean' } }, allowPositionals: true });
const sound = await loadSimulation();

async function catches(fault) {
  const found = await catchFault(fault, sound);
  console.log(`${found ? 'caught' : 'MISSED'}  ${fault.name}`);
  if (!found) return false;
  const [{ checker, message }] = found.breaches;
  const stale = found.seed === fault.seed ? '' : ` (record it in faults.mjs, in place of ${fault.seed})`;
  console.log(`        seed ${found.seed}${stale}, ${checker}: ${message}`);
  if (values.verbose) {
    const { simulate, describeSimulation } = await loadSimulation(fault);
    console.log(`${describeSimulation(await simulate(found.seed, { of: fault.of }))}\n`);
  }
  return true;
}

const chosen = FAULTS.filter(({ name }) => name.includes(positionals[0] ?? ''));
let caught = 0;
for (const fault of chosen) if (await catches(fault)) caught++;
console.log(`\nCaught: ${caught} of ${chosen.length}`);
process.exitCode = caught === chosen.length && caught > 0 ? 0 : 1;
