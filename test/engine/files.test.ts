import { expect, it } from 'vitest';
import { transcript } from '../commands/transcript.ts';
import { ID, ran } from './story.ts';

it.each([
  ['debt list --out /out/f', (old) => `${old}My note.\n`],
  [`work report ${ID} --html --output /out/f`, () => '<!doctype html>\nMine.\n'],
])('`%s` replaces its own output, and keeps what is not', async (line, edit) => {
  const world = await ran();
  await transcript(world, line, 'debt add --title Slow --reason Hurry', line);
  const { f, ...others } = await world.files('/out');
  expect(others).toEqual({});
  await world.write({ f: edit(f) }, '/out');
  expect(await transcript(world, line)).toContain('kept as /out/f.bak');
  expect((await world.files('/out'))['f.bak']).toBe(edit(f));
});
