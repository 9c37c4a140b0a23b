// Usage: npm run simulate:faults -- [--renew] [--seconds 300] [--verbose] [FILTER]
// Plants one fault at a time, and shows a seed under which a checker catches it. If the recorded seed no longer does,
// it searches for that many seconds, and --renew records what it finds.
import { readFileSync, writeFileSync } from 'node:fs';
import { parseArgs } from 'node:util';
import { catchFault, loadSimulation } from './bundle.mjs';
import { FAULTS } from './faults.mjs';

const { values, positionals } = parseArgs({
  options: { renew: { type: 'boolean' }, seconds: { type: 'string', default: '300' }, verbose: { type: 'boolean' } },
  allowPositionals: true,
});
if (!/^\d+$/.test(values.seconds)) {
  console.error('--seconds takes a whole number.');
  process.exit(2);
}
const sound = await loadSimulation();

function renew({ name, seed }, found) {
  const file = new URL('faults.mjs', import.meta.url);
  const text = readFileSync(file, 'utf8');
  const at = text.indexOf(name);
  writeFileSync(file, text.slice(0, at) + text.slice(at).replace(`seed: ${seed},`, `seed: ${found.seed},`));
}

async function catches(fault) {
  const found = await catchFault(fault, sound, values.seconds * 1000);
  console.log(`${found ? 'caught' : 'MISSED'}  ${fault.name}`);
  if (!found) return false;
  const [{ checker, message }] = found.breaches;
  if (values.renew) renew(fault, found);
  const stale =
    found.seed === fault.seed ? '' : ` (in place of ${fault.seed}${values.renew ? '' : '; --renew records it'})`;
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
