// Usage: npm run bench -- [--json] [--keep] [NAME...]
// Holds the built program to its limits of time and memory. docs/benchmarks.md gives the method.
import { availableParallelism, cpus } from 'node:os';
import { parseArgs } from 'node:util';
import { append } from './append.mjs';
import { dashboard } from './dashboard.mjs';
import { flood } from './flood.mjs';
import { hook } from './hook.mjs';
import { ledger } from './ledger.mjs';
import { pass } from './pass.mjs';
import { status } from './status.mjs';
import { holds, tableOf } from './table.mjs';

const BENCHMARKS = { status, pass, ledger, append, flood, hook, dashboard };

const { values, positionals } = parseArgs({
  options: { json: { type: 'boolean' }, keep: { type: 'boolean' } },
  allowPositionals: true,
});

const unknown = positionals.find((name) => !Object.hasOwn(BENCHMARKS, name));
if (unknown !== undefined) {
  console.error(`There is no benchmark named ${unknown}. Choose from ${Object.keys(BENCHMARKS).join(', ')}.`);
  process.exit(2);
}

const rows = [];
for (const name of positionals.length ? positionals : Object.keys(BENCHMARKS)) {
  console.error(`Measuring ${name}`);
  for (const row of await BENCHMARKS[name]({ keep: values.keep })) rows.push({ benchmark: name, ...row });
}

const machine = `${availableParallelism()} cores of ${cpus()[0]?.model}, ${process.platform}, Node ${process.version}`;
const report = { machine, rows: rows.map((row) => ({ ...row, holds: holds(row) })) };
console.log(values.json ? JSON.stringify(report, null, 2) : `${tableOf(rows)}\n\n${machine}`);
process.exitCode = rows.every(holds) ? 0 : 1;
