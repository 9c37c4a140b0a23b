import * as fs from 'node:fs';
import { join } from 'node:path';
import * as Effect from 'effect/Effect';
import * as Either from 'effect/Either';
import * as Schema from 'effect/Schema';
import { expect, it } from 'vitest';
import { ledgerFormat, v1 } from '../../../../src/core/ledger/format.ts';
import { change, readCollection, searchIndex } from '../../../../src/features/learning/operations/collection.ts';
import { deleteMemory } from '../../../../src/features/learning/operations/delete.ts';
import { ingestMemories } from '../../../../src/features/learning/operations/extract.ts';
import { searchMemories } from '../../../../src/features/learning/operations/memories.ts';
import { HomeDisk } from '../../../../src/services/home.ts';
import { createWorld } from '../../../../src/testing/index.ts';
import { atHome } from '../fixtures/knowledge-home.ts';
import { scratchFolder } from '../fixtures/knowledge-scratch.ts';

const catalogue = { noted: v1({ text: Schema.String }), cleared: v1({}) };
const NOTES = {
  kind: { name: 'note', folder: 'notes', format: ledgerFormat(catalogue, []) },
  decider: {
    initial: [],
    evolve: (hashes, { type, data }) => (type === 'cleared' ? [] : [...hashes, data.text]),
    decide: (_, [text, { keep }]) =>
      Either.right([text === null ? { type: 'cleared', data: {} } : { type: 'noted', data: { text: keep(text) } }]),
  },
  textsOf: (hashes) => hashes,
  index: {
    name: 'memories',
    entries: (hashes, text) =>
      hashes.map((id) => ({
        id,
        kind: 'fact',
        project: null,
        title: '',
        text: text(id) ?? '',
        steps: [],
        standing: 0,
        atMs: 0,
        expiresMs: null,
      })),
  },
};

const note = (text) => change(NOTES, text);
const clear = change(NOTES, null);
const find = (text) =>
  Effect.map(
    searchIndex({ index: 'memories', nowMs: 0, text, project: null, limit: 9, relevantOnly: false }, [NOTES]),
    (hits) => hits.map((hit) => hit.text),
  );

const newHome = async () => atHome(await createWorld({ files: {} }), scratchFolder());

it('makes nothing until there is something to keep', async () => {
  const home = await newHome();
  expect([await home.run(find('pilot')), (await home.run(readCollection(NOTES))).state]).toEqual([[], []]);
  expect(fs.readdirSync(home.folder)).toEqual([]);
});

it('gives one text two hashes, and keeps it out of the ledger', async () => {
  const home = await newHome();
  await home.run(note('Quillfeather'));
  const { state, text } = await home.run(note('Quillfeather'));
  expect([new Set(state).size, state.map(text)]).toEqual([2, ['Quillfeather', 'Quillfeather']]);
  expect(fs.readFileSync(join(home.folder, 'knowledge/notes/all/events.jsonl'), 'utf8')).not.toContain('Quill');
  expect(fs.statSync(join(home.folder, 'knowledge')).mode & 0o777).toBe(0o700);
});

it('finishes an erasure that was cut short after its event', async () => {
  const home = await newHome();
  await home.run(note('Quillfeather'));
  const dying = Effect.flatMap(HomeDisk, (disk) =>
    Effect.provideService(clear, HomeDisk, { ...disk, remove: () => Effect.die('killed') }),
  );
  await expect(home.run(dying)).rejects.toThrow('killed');
  expect(home.bytes()).toContain('quillfeather');
  expect(await home.run(find('Quillfeather'))).toEqual([]);
  expect(home.bytes()).not.toContain('quillfeath');
});

it('refuses a link at any depth, and writes nothing through it', async () => {
  const [home, elsewhere] = [await newHome(), scratchFolder()];
  fs.mkdirSync(join(home.folder, 'knowledge/texts'), { recursive: true });
  fs.symlinkSync(elsewhere, join(home.folder, 'knowledge/texts/note'));
  await expect(home.run(note('a'))).rejects.toThrow('symbolic link');
  expect(fs.readdirSync(elsewhere)).toEqual([]);
});

it('works in a world with no disk, which learns by rules alone', async () => {
  const { run } = await createWorld({ files: {} });
  expect(await run(ingestMemories('Remember that the pilot is called Quillfeather.'))).toMatchObject({ by: 'rules' });
  const { memories } = await run(searchMemories('pilot'));
  expect(memories).toMatchObject([{ text: 'the pilot is called Quillfeather.' }]);
  await run(deleteMemory({ id: memories[0].id }));
  expect((await run(searchMemories('pilot'))).memories).toEqual([]);
});
