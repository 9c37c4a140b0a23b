// A ready work with a very long ledger, made by repeating the first pass of a real run.
import { hash } from 'node:crypto';
import { createWriteStream, promises as fs } from 'node:fs';
import { join } from 'node:path';
import { pipeline } from 'node:stream/promises';
import { chained } from './chain.mjs';
import { beginProject, create, eventsOf, ledgerFile, run } from './project.mjs';

export const LONG = 'long';

/** Each pass has its own commit and tree. They share their prompt and logs, whose hashing is no part of the limit. */
const OWN_TO_A_PASS = /"(commit|tree|substance|key|subject)":"([0-9a-f]+)"/g;

function* lengthened(events, count) {
  const [first, second] = events.flatMap(({ type }, at) => (type === 'pass_started' ? at : []));
  const pattern = JSON.stringify(events.slice(first, second));
  const added = Math.ceil((count - events.length) / (second - first));
  const numbered = (event, by) =>
    event.data.pass ? { ...event, data: { ...event.data, pass: event.data.pass + by } } : event;
  yield* events.slice(0, first);
  for (let pass = 0; pass < added; pass++) {
    const own = (_, field, id) => `"${field}":"${hash('sha256', `${pass} ${id}`).slice(0, id.length)}"`;
    for (const event of JSON.parse(pattern.replace(OWN_TO_A_PASS, own))) yield numbered(event, pass);
  }
  for (const event of events.slice(first)) yield numbered(event, added);
}

/** A millisecond apart, since a fold has less to do for events of one instant. */
function* timed(events, endMs, count) {
  let ms = endMs - count;
  for (const event of events) yield { ...event, at: new Date(ms++).toISOString() };
}

/** Its ledger has at least `count` events, and so has the copy that is committed in its dossier. */
export async function longWork(world, count) {
  await beginProject(world, { passes: 1000 });
  await create(world, LONG);
  await run(world, LONG, 'ready', '--max-iterations', String(count));
  const file = ledgerFile(world, LONG);
  await pipeline(chained(timed(lengthened(eventsOf(world, LONG), count), Date.now(), count)), createWriteStream(file));
  await fs.copyFile(file, join(world.root, 'docs/exec-plans/active', LONG, 'events.jsonl'));
  await world.git('commit', '-am', 'Update the dossier');
}
