import { expect, it } from 'vitest';
import { workTable } from '../../src/commands/render/status.ts';
import { cell, columns } from '../../src/commands/render/table.ts';

const FAMILY = '👩‍👩‍👧';
const ACCENTED = 'e\u0301';

it.each([
  ['CJK', '日本', ''],
  ['an emoji', '🚀', '  '],
  ['joined emoji', FAMILY, '  '],
  ['a flag', '🇳🇴', '  '],
  ['a combining mark', ACCENTED, '   '],
  ['colour', '\x1b[31m日\x1b[39m', '  '],
])('pads %s by the columns that it takes', (_, text, padding) => {
  const rows = [text, 'abcd'].map((first) => [first, 'x']);
  expect(columns(rows)).toBe(`${text}${padding}  x\nabcd  x`);
});

it.each([
  ['abcdefg', 'abcde…'],
  ['日本語', '日本語'],
  ['日本語x', '日本…'],
  ['x日本語', 'x日本…'],
  [FAMILY.repeat(3), FAMILY.repeat(3)],
  [FAMILY.repeat(4), `${FAMILY.repeat(2)}…`],
  [ACCENTED.repeat(6), ACCENTED.repeat(6)],
  [ACCENTED.repeat(7), `${ACCENTED.repeat(5)}…`],
  ['日\n\x1b[2J本', '日 本'],
])('cuts %j to six columns as %j', (text, shown) => {
  expect(cell(text, 6)).toBe(shown);
});

it('lines up the list of works, whatever their names', () => {
  const work = { status: 'ready', iterations: 1, updated_at: '2030-01-01T09:00:00Z', title: '題'.repeat(40) };
  const works = ['検索修正', 'fix'].map((id) => ({ ...work, id }));
  const rest = `ready   1       2030-01-01 09:00  ${'題'.repeat(29)}…`;
  expect(workTable((_, text) => text, works).split('\n')).toEqual([
    'WORK      STATUS  PASSES  UPDATED (UTC)     TITLE',
    `検索修正  ${rest}`,
    `fix       ${rest}`,
  ]);
});
