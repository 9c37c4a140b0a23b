// Whether real suites notice the sandbox, and what it costs.
import { readFileSync } from 'node:fs';
import { basename, dirname, resolve } from 'node:path';
import { parseArgs } from 'node:util';
import { compare, totalsOf } from './compare.mjs';
import { measureCost } from './cost.mjs';

const LIMIT_MS = 100;
const SHOWN_LINES = 30;

const USAGE = `Usage: npm run bench:sandbox -- [LIST] [--only NAME]... [--keep]
Without LIST, measures what confinement costs. With it, compares each repository's census inside and outside.
LIST is a JSON array of objects with:
  clone    the folder of a clone, relative to the list
  commit   what to check out (HEAD)
  check    the test command (what \`assay init\` finds)
  setup    the Setup command, or null for none (what \`assay init\` finds)
  name     the row's name, for --only (the folder's)
The repositories' code also runs unconfined, as you.`;

function readList(file, only) {
  const entries = JSON.parse(readFileSync(file, 'utf8'));
  if (!Array.isArray(entries) || !entries.every((entry) => typeof entry?.clone === 'string')) throw new Error(USAGE);
  return entries
    .map((entry) => ({ name: basename(entry.clone), ...entry, clone: resolve(dirname(file), entry.clone) }))
    .filter(({ name }) => !only.length || only.includes(name));
}

function explain({ inside, outside, differences, verdict }) {
  if (verdict === 'told') return [inside.grant];
  const log = (verdict === 'broken' ? outside : inside).log.trimEnd().split('\n');
  return [...differences.slice(0, inside.census ? SHOWN_LINES : 0), ...log.slice(-SHOWN_LINES)];
}

async function compareAll(entries, options) {
  console.log('| Repository | Check | Outside: passed / failed / skipped | Inside | Verdict |\n| - | - | - | - | - |');
  const verdicts = [];
  for (const entry of entries) {
    const result = await compare(entry, options);
    const { inside, outside, verdict } = result;
    verdicts.push(verdict);
    console.log(`| ${entry.name} | \`${inside.check}\` | ${totalsOf(outside)} | ${totalsOf(inside)} | ${verdict} |`);
    if (verdict !== 'same') console.error(explain(result).join('\n').replace(/^/gm, '    '));
  }
  const count = (verdict) => verdicts.filter((it) => it === verdict).length;
  console.log(
    `\nOf ${verdicts.length}: ${count('same')} the same, ${count('told')} told a grant, ${count('differs')} differ unexplained, ${count('broken')} pass no test outside`,
  );
  return verdicts.length > 0 && count('differs') + count('broken') === 0;
}

async function reportCost(options) {
  const { each, once } = await measureCost(options);
  console.log(
    `Confinement adds ${each.toFixed(0)} ms a command (at most ${LIMIT_MS}), and ${once.toFixed(0)} ms a run`,
  );
  return each <= LIMIT_MS;
}

try {
  const { values, positionals } = parseArgs({
    allowPositionals: true,
    options: {
      only: { type: 'string', multiple: true, default: [] },
      keep: { type: 'boolean' },
      help: { type: 'boolean' },
    },
  });
  if (values.help || positionals.length > 1) throw new Error(USAGE);
  // npm starts a script in the package, wherever it was called from.
  const list = positionals[0] && readList(resolve(process.env.INIT_CWD ?? '.', positionals[0]), values.only);
  process.exitCode = (await (list ? compareAll(list, values) : reportCost(values))) ? 0 : 1;
} catch (error) {
  console.error(error.message);
  process.exitCode = 2;
}
