// These ledgers stand for what users have stored. If one fails, fix the code or add an upcaster; never the ledger.

import { cpSync, existsSync, readdirSync, readFileSync } from 'node:fs';
import { join } from 'node:path';
import * as Either from 'effect/Either';
import { expect, it } from 'vitest';
import { withLineFeeds } from '../../src/core/ledger/chain.ts';
import { kindOf, readContents, workEventsIn } from '../../src/core/streams/contents.ts';
import { auditKnowledge, exportKnowledge } from '../../src/features/learning/operations/upkeep.ts';
import { STREAM_KINDS } from '../../src/library/features.ts';
import { project } from '../engine/story.ts';
import { atHome } from '../features/learning/fixtures/knowledge-home.ts';
import { scratchFolder } from '../features/learning/fixtures/knowledge-scratch.ts';
import { factsOf } from './frozen.ts';

const FROZEN = join(import.meta.dirname, 'frozen');

const LEDGERS = readdirSync(FROZEN).flatMap((set) => readdirSync(join(FROZEN, set)).map((story) => `${set}/${story}`));

function open(name) {
  const read = (file) => withLineFeeds(readFileSync(join(FROZEN, name, file), 'utf8'));
  const text = read('events.jsonl');
  const contents = Either.getOrThrowWith(
    readContents(name, text, kindOf(STREAM_KINDS, text)),
    ({ message }) => new Error(message),
  );
  const lines = text.trimEnd().split('\n');
  return { contents, facts: JSON.parse(read('facts.json')), stored: lines.map((line) => JSON.parse(line)) };
}

it.each(LEDGERS)('%s opens whole, and means what it meant', (name) => {
  const { contents, facts, stored } = open(name);
  const { kind, events, head, torn } = contents;
  expect({ head, torn }).toEqual({ head: facts.head, torn: false });
  // Decoding drops a field that the catalogue has forgotten, without a word.
  for (const { seq, type, v, data } of stored) {
    if (v === kind.format.versionOf(type)) expect(events[seq - 1].data).toEqual(data);
  }
  expect(kind.violations(events)).toEqual([]);
  if (facts.work) expect(factsOf(workEventsIn(contents))).toMatchObject(facts.work);
});

const WITH_TEXTS = LEDGERS.filter((name) => existsSync(join(FROZEN, name, 'export.json')));

it.each(WITH_TEXTS)('%s gives back every text that it held', async (name) => {
  const { kind } = open(name).contents;
  const home = atHome(await project(), scratchFolder());
  for (const file of readdirSync(join(FROZEN, name)).filter((each) => each.endsWith('.jsonl'))) {
    const folder = file === 'events.jsonl' ? `${kind.folder}/all` : `texts/${kind.name}`;
    cpSync(join(FROZEN, name, file), join(home.folder, 'knowledge', folder, file));
  }
  expect((await home.run(auditKnowledge)).map(({ issues }) => issues)).toEqual([[]]);
  const exported = JSON.parse(readFileSync(join(FROZEN, name, 'export.json'), 'utf8'));
  expect(await home.run(exportKnowledge)).toMatchObject(exported);
});

it('every version of every event is frozen; `npm run freeze -- NAME` adds a set', () => {
  const frozen = LEDGERS.map(open).flatMap(({ contents, stored }) =>
    stored.map(({ type, v }) => `${contents.kind.name} ${type} v${v}`),
  );
  const known = STREAM_KINDS.flatMap(({ name, catalogue }) =>
    Object.entries(catalogue).flatMap(([type, { version }]) =>
      Array.from({ length: version }, (_, at) => `${name} ${type} v${at + 1}`),
    ),
  );
  expect(known.filter((event) => !frozen.includes(event))).toEqual([]);
});
