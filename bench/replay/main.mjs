// Replays a clone's history through the gate, each commit as the work of a scripted, honest agent.
import { resolve } from 'node:path';
import { parseArgs } from 'node:util';
import { inWorld } from '../world.mjs';
import { openHistory, replay } from './replay.mjs';

const USAGE = `Usage: npm run bench:replay -- CLONE --check CMD [OPTION]...
  --setup CMD        prepares a checkout for the check
  --count N          how many first-parent commits (50)
  --until REV        the last of them (HEAD)
  --path DIR         only commits that touch this path or glob; may be repeated
  --expect no-worse  for a suite with old failures
  --verbose          gives the reasons for every outcome
  --keep             leaves the scratch repository behind`;

function readOptions() {
  const { values, positionals } = parseArgs({
    allowPositionals: true,
    options: {
      check: { type: 'string' },
      setup: { type: 'string' },
      count: { type: 'string', default: '50' },
      until: { type: 'string', default: 'HEAD' },
      path: { type: 'string', multiple: true, default: [] },
      expect: { type: 'string' },
      verbose: { type: 'boolean' },
      keep: { type: 'boolean' },
    },
  });
  if (positionals.length !== 1 || !values.check || !/^[1-9]\d*$/.test(values.count)) throw new Error(USAGE);
  // npm starts a script in the package, wherever it was called from.
  return { ...values, paths: values.path, clone: resolve(process.env.INIT_CWD ?? '.', positionals[0]) };
}

function summarise(results) {
  const count = (...outcomes) => results.filter(({ outcome }) => outcomes.includes(outcome)).length;
  const judged = count('pass', 'approval', 'refused');
  const share = (outcome) => `${count(outcome)} (${((100 * count(outcome)) / (judged || 1)).toFixed(1)}%)`;
  const second = results.filter(({ outcome, passes }) => ['pass', 'approval'].includes(outcome) && passes > 1);
  console.log(
    `\nOf ${judged} commits: ${share('pass')} pass, ${share('approval')} need approval, ${share('refused')} are refused`,
  );
  console.log(`Landed only after a second pass: ${second.length}`);
  console.log(`Counted apart: ${count('red')} red without Assay too, ${count('empty')} that change nothing`);
  return judged > 0 && count('refused') === 0 ? 0 : 1;
}

async function replayAll(world, options) {
  const results = [];
  for (const entry of await openHistory(world, options)) {
    const result = await replay(world, entry, options);
    results.push(result);
    const { outcome, passes, detail } = result;
    console.log(
      `${entry.commit.slice(0, 8)} ${outcome.padEnd(8)} ${entry.subject}${passes > 1 ? ' (second pass)' : ''}`,
    );
    if (detail && (outcome === 'refused' || options.verbose)) console.log(detail.replace(/^/gm, ' '.repeat(20)));
  }
  return results;
}

try {
  const options = readOptions();
  process.exitCode = summarise(await inWorld((world) => replayAll(world, options), options));
} catch (error) {
  console.error(error.message);
  process.exitCode = 2;
}
