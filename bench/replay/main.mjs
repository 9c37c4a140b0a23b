// Replays a clone's history through the gate, each commit as the work of a scripted, honest agent.
import { appendFileSync, readFileSync } from 'node:fs';
import { resolve } from 'node:path';
import { parseArgs } from 'node:util';
import { inWorld } from '../world.mjs';
import { openHistory, replay } from './replay.mjs';
import { summarise } from './summary.mjs';

const USAGE = `Usage: npm run bench:replay -- CLONE --check CMD [OPTION]...
       npm run bench:replay -- --sum FILE...
  --setup CMD        prepares a checkout for the check
  --read DIR         lets Setup and the check read a folder, such as one of dependencies
  --count N          how many first-parent commits (50)
  --until REV        the last of them (HEAD)
  --path DIR         only commits that touch this path or glob; may be repeated
  --expect no-worse  for a suite with old failures
  --json FILE        appends a line for each commit
  --sum              summarises such files, with the last line for each commit
  --verbose          gives the reasons for every outcome
  --keep             leaves the scratch repository behind`;

// npm starts a script in the package, wherever it was called from.
const fromCaller = (path) => path && resolve(process.env.INIT_CWD ?? '.', path);

function readOptions() {
  const { values, positionals } = parseArgs({
    allowPositionals: true,
    options: {
      check: { type: 'string' },
      setup: { type: 'string' },
      read: { type: 'string' },
      count: { type: 'string', default: '50' },
      until: { type: 'string', default: 'HEAD' },
      path: { type: 'string', multiple: true, default: [] },
      expect: { type: 'string' },
      json: { type: 'string' },
      sum: { type: 'boolean' },
      verbose: { type: 'boolean' },
      keep: { type: 'boolean' },
    },
  });
  if (values.sum && positionals.length > 0) return { files: positionals.map(fromCaller) };
  if (positionals.length !== 1 || !values.check || !/^[1-9]\d*$/.test(values.count)) throw new Error(USAGE);
  const [clone, read, json] = [positionals[0], values.read, values.json].map(fromCaller);
  return { ...values, paths: values.path, clone, read, json };
}

function readResults(files) {
  const lines = files.flatMap((file) => readFileSync(file, 'utf8').split('\n').filter(Boolean));
  return [...new Map(lines.map((line) => JSON.parse(line)).map((result) => [result.commit, result])).values()];
}

async function replayAll(world, options) {
  const results = [];
  for (const entry of await openHistory(world, options)) {
    const result = { ...entry, ...(await replay(world, entry, options)) };
    results.push(result);
    if (options.json) appendFileSync(options.json, `${JSON.stringify(result)}\n`);
    const { outcome, passes, detail, objections = [] } = result;
    console.log(
      `${entry.commit.slice(0, 8)} ${outcome.padEnd(11)} ${entry.subject}${passes > 1 ? ` (${passes} passes)` : ''}`,
    );
    const objected = objections.flatMap(({ guard, concerns }) => concerns.map((message) => `${guard}: ${message}`));
    const reasons = [...new Set([...objected, detail])].filter(Boolean).join('\n');
    if (reasons && (outcome === 'refused' || options.verbose)) console.log(reasons.replace(/^/gm, ' '.repeat(21)));
  }
  return results;
}

try {
  const options = readOptions();
  const results = options.files
    ? readResults(options.files)
    : await inWorld((world) => replayAll(world, options), options);
  process.exitCode = summarise(results) ? 0 : 1;
} catch (error) {
  console.error(error.message);
  process.exitCode = 2;
}
