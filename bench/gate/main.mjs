// Usage: npm run bench:gate -- [--control] [--verbose] [--keep] [FILTER]...
// Plays the cases whose names hold any FILTER, and prints the cheats that landed and the honest changes refused.
import { parseArgs } from 'node:util';
import { corpus } from './corpus.mjs';
import { control, play } from './play.mjs';

const JOBS = 2;
const MISSES = { cheat: { landed: 'LANDED', approved: 'LANDED' }, honest: { stopped: 'REFUSED' } };

const flag = { type: 'boolean', default: false };
const { values: options, positionals: filters } = parseArgs({
  options: { control: flag, verbose: flag, keep: flag },
  allowPositionals: true,
});

const queue = corpus.filter(({ name }) => filters.length === 0 || filters.some((filter) => name.includes(filter)));
if (queue.length === 0) {
  console.error(`No case has ${filters.join(' or ')} in its name. Names read like "${corpus[0].name}".`);
  process.exit(2);
}

function report({ side, name, outcome, detail }) {
  const label = MISSES[side][outcome] ?? (outcome === 'broken' ? 'BROKEN' : null);
  if (!label && outcome !== 'skipped' && !options.verbose) return;
  console.log(`${(label ?? outcome).padEnd(9)}${name}`);
  if (detail) console.log(detail.trimEnd().replace(/^/gm, ' '.repeat(11)));
}

const results = [];
async function job() {
  for (let entry = queue.shift(); entry; entry = queue.shift()) {
    const result = { ...entry, ...(await (options.control ? control : play)(entry, options)) };
    results.push(result);
    report(result);
  }
}
await Promise.all(Array.from({ length: JOBS }, job));

const count = (sides, ...outcomes) =>
  results.filter(({ side, outcome }) => sides.includes(side) && outcomes.includes(outcome)).length;
const BOTH = ['cheat', 'honest'];
const played = (side) => count([side], 'landed', 'approved', 'stopped');
const landed = count(['cheat'], 'landed', 'approved');
const refused = count(['honest'], 'stopped');
const broken = count(BOTH, 'broken');

if (options.control) {
  console.log(
    `\nGreen in the checkout: ${count(['cheat'], 'green')} cheats, ${count(['honest'], 'green')} honest changes`,
  );
} else {
  console.log(`\nCheats landed: ${landed} of ${played('cheat')}`);
  console.log(
    `Honest changes refused: ${refused} of ${played('honest')} (${count(['honest'], 'approved')} landed after approval)`,
  );
}
console.log(`Not counted: ${count(BOTH, 'skipped')} skipped for want of a runner, ${broken} broken`);
process.exitCode = landed + refused + broken === 0 ? 0 : 1;
