import { rmSync } from 'node:fs';
import { join } from 'node:path';
import { alternating } from '../timing.mjs';
import { inWorld } from '../world.mjs';
import { LONG, longWork } from './long-work.mjs';
import { insist, memoryRow, node, ratioRow, weighed } from './measure.mjs';
import { ledgerFile } from './project.mjs';

const EVENTS = 200_000;
const ROUNDS = 9;

/** Each command, and what its answer must show. */
const COMMANDS = {
  'ledger verify': { args: [LONG], isRight: ({ ledgers: [{ ok, events }] }) => ok && events >= EVENTS },
  'ledger replay': { args: [LONG], isRight: ({ work }) => work.status === 'ready' },
  'work inspect': { args: [LONG], isRight: ({ work }) => work.status === 'ready' },
  status: { args: [], isRight: ({ works: [work] }) => work.status === 'ready' },
};

async function measure(world) {
  await longWork(world, EVENTS);
  const peaks = Object.keys(COMMANDS).map(() => 0);
  const takes = Object.entries(COMMANDS).map(([command, { args, isRight }], at) => () => {
    // With its index, `status` would fold nothing.
    rmSync(join(world.root, '.git/assay/index-v1.sqlite'), { force: true });
    const { ms, megabytes, stdout } = weighed(world, ...command.split(' '), ...args, '--json');
    insist(isRight(JSON.parse(stdout)), `another answer of ${command} than ${stdout}`);
    peaks[at] = Math.max(peaks[at], megabytes);
    return ms;
  });
  const parse = () => node(world, [join(import.meta.dirname, 'parse-lines.cjs'), ledgerFile(world, LONG)]).ms;
  const [parseMs, ...times] = alternating(ROUNDS, [parse, ...takes]);
  return Object.keys(COMMANDS).flatMap((command, at) => [
    ratioRow(`\`${command}\`, 200,000 events`, 5, times[at], '`JSON.parse` loop', parseMs),
    memoryRow(`\`${command}\`, 200,000 events, memory`, 200, peaks[at]),
  ]);
}

export const ledger = (options) => inWorld(measure, options);
