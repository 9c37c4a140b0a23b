import * as Either from 'effect/Either';
import { expect, test } from 'vitest';
import { formatDuration, parseCount, parseDuration } from '../../../src/core/documents/duration.ts';
import { decodeSource } from '../../../src/core/documents/source.ts';
import { titleOf } from '../../../src/core/documents/title.ts';
import { parseWorkId, workIdFrom } from '../../../src/core/documents/work-id.ts';
import { commandWords } from '../../../src/core/shell/command-words.ts';
import { issuesIn, reports, valueIn } from './parsed.ts';

const table = (name, convert, rows) =>
  test.each(rows)(`${name} %j`, (input, expected) => expect(convert(input)).toEqual(expected));

table('parseDuration', parseDuration, [
  ...Object.entries({ '30s': 30_000, '1h30m': 5_400_000, '500ms': 500, '10 Min': 600_000, '1.5h': 5_400_000 }),
  ...['', '10', '-1s', '1h30', '5 months', '1,5h'].map((text) => [text, null]),
]);

table('formatDuration', formatDuration, [
  [850, '850ms'],
  [4200, '4.2s'],
  [59_990, '1m'],
  [185_000, '3m 05s'],
  [600_000, '10m'],
  [3_599_900, '1h'],
  [7_800_000, '2h 10m'],
]);

table('parseCount', parseCount, [
  ...['500000', '500,000', '500 000', '500k', '0.5M'].map((text) => [text, 500_000]),
  ...['', '-1', '1.5', '500.000', '5,00', '1e3'].map((text) => [text, null]),
]);

table('commandWords', (command) => Either.merge(commandWords(command)), [
  [`node -e 'a | $b' "c d" e\\ f --g=h ''`, ['node', '-e', 'a | $b', 'c d', 'e f', '--g=h', '']],
  ['a && b', '&& or ||'],
  ['a; b', 'several commands'],
  ['a &', 'a background job'],
  ['a > b', 'a redirection'],
  ['A=1 b', 'a variable assignment'],
  ['a "$B"', 'a variable'],
  ['a $(b)', 'a command substitution'],
  ['a *.js', 'an unquoted glob'],
  ['a ~/b', 'a ~ for the home folder'],
  ['a "b', 'an unclosed quote or other broken syntax'],
  ['', 'no program to run'],
]);

table('workIdFrom', workIdFrom, [
  ['Fix the café’s CSV parser, please!', 'fix-cafes-csv-parser'],
  ['Исправь новый парсер', 'исправь-новый-парсер'],
  ['バグを直す', 'バグを直す'],
  ['--- ../', 'work'],
]);

table('titleOf', titleOf, [
  ['# Brief\n\nMake **add**\nreturn the sum. It does not.', 'Make add return the sum'],
  ['\uFEFF---\na: b\n---\n<!-- c -->\n# Brief: Faster CSV\r\ntext', 'Faster CSV'],
  ['Task queue drops jobs', 'Task queue drops jobs'],
  ['# Brief', 'Untitled work'],
]);

test.each(['', '-f', '.', '..', 'a/b', 'a b', 'a..b', 'a.', 'a.lock', 'a@{1}', 'a\n', 'HEAD'])(
  '%j is no work ID',
  (id) => expect(issuesIn(parseWorkId(id))).toMatchObject([{ code: 'invalid_input' }]),
);

test('decoding drops a BOM', () => expect(valueIn(decodeSource('f', Buffer.from('\uFEFFé'))).text).toBe('é'));

test.each([
  ['\uFEFFa', 'utf16le'],
  ['ab', 'utf16le'],
  ['é', 'latin1'],
])('%j as %s names the encoding as the cause', (text, encoding) => {
  expect(reports(decodeSource('f', Buffer.from(text, encoding)))).toEqual([expect.stringMatching(/UTF-16.*as UTF-8/)]);
});
