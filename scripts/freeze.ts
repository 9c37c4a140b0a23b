// Usage: npm run freeze -- [NAME] [--force] [--only STORY]. NAME defaults to the package's version.
// A set stands for what users have stored, so one that has been released must never be written again.
import { existsSync, mkdirSync, rmSync, writeFileSync } from 'node:fs';
import { join } from 'node:path';
import { parseArgs } from 'node:util';
import manifest from '../package.json';
import { factsOf, STORIES } from '../test/golden/frozen.ts';

const { values, positionals } = parseArgs({
  options: { force: { type: 'boolean' }, only: { type: 'string' } },
  allowPositionals: true,
});
const [name = manifest.version] = positionals;
const set = join('test/golden/frozen', name);

function refuse(reason: string): never {
  console.error(reason);
  process.exit(2);
}

if (!/^\w[\w.-]*$/.test(name)) refuse(`${name} cannot name a set. Use letters, digits, dots and dashes.`);
if (existsSync(set) && !values.force) refuse(`${set} exists. Give another name, or --force if it was never released.`);

const stories = Object.entries(STORIES).filter(([story]) => story === (values.only ?? story));
if (!stories.length) refuse(`There is no story ${values.only}.`);

const told = [];
for (const [story, tell] of stories) told.push({ story, ...(await (await tell()).history()) });

rmSync(join(set, values.only ?? ''), { recursive: true, force: true });
for (const { story, text, events, head, work, beside = {} } of told) {
  mkdirSync(join(set, story), { recursive: true });
  writeFileSync(join(set, story, 'events.jsonl'), text);
  for (const [name, content] of Object.entries<string>(beside)) writeFileSync(join(set, story, name), content);
  writeFileSync(
    join(set, story, 'facts.json'),
    `${JSON.stringify({ head, work: work && factsOf(events) }, null, 2)}\n`,
  );
}
console.log(`Froze ${told.length} ledgers in ${set}.`);
