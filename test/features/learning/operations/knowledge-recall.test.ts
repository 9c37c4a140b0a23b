import * as fs from 'node:fs';
import { join } from 'node:path';
import Database from 'better-sqlite3';
import * as Effect from 'effect/Effect';
import fc from 'fast-check';
import { expect, it } from 'vitest';
import { recallAt, searchIn } from '../../../../src/features/learning/adapters/search-index.ts';
import { entry } from '../../../../src/features/learning/model/benchmark.ts';
import { scratchFolder } from '../fixtures/knowledge-scratch.ts';

const QUERY = { index: 'memories', project: null, limit: 9, nowMs: 0, relevantOnly: false };
const [PILOT, TEA] = [entry('pilot', 'The pilot is Quillfeather'), entry('tea', 'Oolong at four')];
const difference = (counts) => ({ added: 0, changed: 0, removed: 0, ...counts });

function newIndex() {
  const folder = scratchFolder();
  const path = join(folder, 'recall.sqlite');
  const recall = recallAt(path);
  return {
    path,
    names: () => fs.readdirSync(folder),
    bytes: () => fs.readFileSync(path, 'latin1').toLowerCase(),
    fill: (entries) => Effect.runPromise(recall.fill('memories', 'stamp', entries)),
    stamp: () => Effect.runPromise(recall.stampOf('memories')),
    find: async (text) => (await Effect.runPromise(recall.search({ ...QUERY, text }))).map(({ id }) => id),
    alter: (sql) => new Database(path).unsafeMode().exec(sql).close(),
  };
}

it('makes no file for nothing, and then one for its owner alone', async () => {
  const index = newIndex();
  expect([await index.fill([]), await index.stamp(), await index.find('tea')]).toEqual([difference(), null, []]);
  expect(index.names()).toEqual([]);
  await index.fill([TEA]);
  expect([await index.stamp(), fs.statSync(index.path).mode & 0o777]).toEqual(['stamp', 0o600]);
});

it('applies and reports only the difference', async () => {
  const index = newIndex();
  expect(await index.fill([PILOT, TEA])).toEqual(difference({ added: 2 }));
  const before = index.bytes();
  expect([await index.fill([TEA, PILOT]), index.bytes() === before]).toEqual([difference(), true]);
  expect(await index.fill([{ ...TEA, standing: 1 }, entry('new', 'Rooibos')])).toEqual({
    added: 1,
    changed: 1,
    removed: 1,
  });
  expect(await index.find('pilot oolong')).toEqual(['tea']);
});

it.each([
  ["DELETE FROM memories WHERE id = 'pilot'", { added: 1, removed: 1 }],
  ["UPDATE memories SET project = 'planted' WHERE id = 'pilot'", { changed: 1 }],
  ["UPDATE memories SET entry = 'planted' WHERE id = 'pilot'", { changed: 1 }],
  ["INSERT INTO memories (id, entry) VALUES ('planted', '{}')", { removed: 1 }],
  ["UPDATE memories_words SET text = 'planted' WHERE rowid = 1", { changed: 1 }],
  ['DELETE FROM memories_words WHERE rowid = 1', { changed: 1 }],
  ["INSERT INTO memories_words (rowid, text) VALUES (9, 'planted')", { removed: 1 }],
  ["UPDATE memories_words_content SET c1 = 'planted' WHERE id = 1", { changed: 2 }],
  ['DELETE FROM memories_words_data WHERE id > 10', { changed: 2 }],
  ['DROP TABLE memories_words', { added: 2 }],
])('repairs %s', async (sql, counts) => {
  const index = newIndex();
  await index.fill([PILOT, TEA]);
  index.alter(sql);
  expect(await index.fill([PILOT, TEA])).toEqual(difference(counts));
  expect([await index.find('quillfeather'), index.bytes().includes('plant')]).toEqual([['pilot'], false]);
});

it.each([
  ['overwritten', (path) => fs.writeFileSync(path, 'not a database '.repeat(400))],
  ['cut short', (path) => fs.truncateSync(path, 5000)],
  ['emptied', (path) => fs.truncateSync(path, 0)],
])('reads a file that was %s as empty, and fills it again', async (_, damage) => {
  const index = newIndex();
  await index.fill([PILOT]);
  damage(index.path);
  expect([await index.find('pilot'), await index.stamp()]).toEqual([[], null]);
  await index.fill([PILOT]);
  damage(index.path);
  expect([await index.fill([PILOT]), await index.find('pilot')]).toEqual([difference({ added: 1 }), ['pilot']]);
});

it('lets a read-only connection search while a writer is at work', async () => {
  const index = newIndex();
  await index.fill([PILOT]);
  const writer = new Database(index.path).exec('BEGIN IMMEDIATE; DELETE FROM memories');
  const reader = new Database(index.path, { readonly: true, timeout: 0 });
  expect(searchIn(reader)({ ...QUERY, text: 'pilot' })).toMatchObject([PILOT]);
  for (const db of [reader, writer]) db.close();
});

it('leaves no byte of what it lost, after any additions, rewordings and removals', async () => {
  // FTS5 stores only what a word adds to the one before it, so each mark comes after letters of its own.
  const mark = (n) => `zq${String(n).padStart(4, '0')}qz`;
  const marked = (n) => `${(Math.imul(n + 1, 2654435761) >>> 0).toString(16)}${mark(n)}ing`;
  const slot = (n, version) =>
    entry(`slot-${n}`, `${marked(n * 3 + version)} ${'filler '.repeat(n % 40 ? n % 9 : 900)}`, {
      steps: [marked(n * 3 + version)],
    });
  const versions = fc.array(fc.constantFrom(0, 0, 0, 1, 2, null), { minLength: 300, maxLength: 300 });
  const isErased = fc.asyncProperty(fc.array(versions, { minLength: 4, maxLength: 4 }), async (states) => {
    const index = newIndex();
    for (const state of states) {
      await index.fill(state.flatMap((version, n) => (version === null ? [] : slot(n, version))));
      const held = state.flatMap((version, n) => (version === null ? [] : mark(n * 3 + version)));
      expect(new Set(index.bytes().match(/zq\d{4}qz/g))).toEqual(new Set(held));
      expect(index.names()).toEqual(['recall.sqlite']);
    }
  });
  await fc.assert(isErased, { seed: 1, numRuns: 4, endOnFailure: true });
});
