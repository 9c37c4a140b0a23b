import Database from 'better-sqlite3';
import fc from 'fast-check';
import { describe, expect, it } from 'vitest';
import { fillIndex, searchIn } from '../../../../src/features/learning/adapters/search-index.ts';
import { entry, NOW_MS } from '../../../../src/features/learning/model/benchmark.ts';

const NEEDLE = 'Run database migrations with the staging flag before deploying';
const word = (n) => (Math.imul(n + 1, 2654435761) >>> 0).toString(36);
const haystack = (count) => Array.from({ length: count }, (_, n) => `Service ${word(n)} keeps its settings`);
const entriesOf = (items) => items.map((item) => (typeof item === 'string' ? entry(item, item) : item));

/** Gives the ids that a text finds. A plain string is its own id. */
function indexOf(items, defaults = {}, db = new Database(':memory:')) {
  fillIndex(db, 'memories', '', entriesOf(items));
  const base = { index: 'memories', project: 'here', limit: 5, nowMs: NOW_MS, relevantOnly: false, ...defaults };
  return (text, query = {}) => searchIn(db)({ ...base, ...query, text }).map(({ id }) => id);
}

describe('words', () => {
  it.each([
    [NEEDLE, ['how do we migrate?', 'deployment', 'DATABASES']],
    ['She bought a kayak', ['buying']],
    ['默认使用中文回答', ['中文回答偏好', '中文', '答']],
    ['先用pnpm安装', ['pnpm', '安装']],
    ['請求書をダウンロード', ['請求', 'ﾀﾞｳﾝﾛｰﾄﾞ']],
    ['데이터베이스를 백업한다', ['백업', '데이터베이스는']],
    ['Crème brûlée', ['creme', 'BRÛLÉE', 'cre\u0300me']],
    ['A naive facade', ['naïve', 'ｆａｃａｄｅ']],
    ['Call parseCsvRow', ['parseCsvRow', 'parsecsvrow', 'parse_csv_row', 'csv', 'rows']],
    ['Prefer snake_case', ['snake_case', 'snake', 'snakeCase']],
    ['Edit src/foo-bar.ts', ['foo-bar.ts', 'foo-bar', 'bar', 'foo-bar.ts "NEAR( *']],
    ['The HTTPServer is in C++', ['http', 'server', 'c++']],
  ])('%s is found by %j', (text, queries) => {
    const find = indexOf([text, 'Unrelated remark']);
    expect(queries.map((query) => find(query))).toEqual(queries.map(() => [text]));
  });

  it('puts a whole identifier, and a run of characters, before their scattered parts', () => {
    const find = indexOf(['row csv parse', 'Never call parseCsvRow', '文中回', '默认使用中文']);
    expect([find('parseCsvRow')[0], find('中文')[0]]).toEqual(['Never call parseCsvRow', '默认使用中文']);
  });

  it('takes nothing for syntax', () => {
    const find = indexOf([NEEDLE]);
    const syntax = fc.constantFrom('"', "'", '*', '^', '(', 'NEAR(', ' NOT ', 'title:', '-', '\0', '\ud800', '\u0301');
    const noise = fc.array(fc.oneof(syntax, fc.fullUnicode()), { maxLength: 12 }).map((parts) => parts.join(''));
    const isFound = (text, relevantOnly) => find(`${text} staging migrations`, { relevantOnly }).length === 1;
    fc.assert(fc.property(noise, fc.boolean(), isFound), { seed: 1, numRuns: 200 });
    expect(['', '\0', '"" *'].map((text) => find(text))).toEqual([[], [], []]);
  });

  it('reads both ends of a huge text', () => {
    const [find, paste] = [indexOf([NEEDLE]), haystack(50_000).join(' ')];
    expect(
      [`staging ${paste}`, `${paste} staging`, `${paste} staging ${paste}`].map((text) => find(text).length),
    ).toEqual([1, 1, 0]);
  });
});

describe('order', () => {
  it.each([false, true])('filters scope and expiry before the limit (relevantOnly: %s)', (relevantOnly) => {
    const hidden = haystack(600).map((id, n) =>
      entry(id, 'staging', n % 2 ? { project: 'other' } : { expiresMs: NOW_MS }),
    );
    const find = indexOf([...hidden, entry('own', NEEDLE, { project: 'here' }), ...haystack(9000).slice(600)]);
    expect(find('staging', { limit: 1, relevantOnly })).toEqual(['own']);
    expect(find('staging', { project: null, relevantOnly })).toEqual([]);
  });

  it.each([{ project: 'here' }, { standing: 0.5 }, { atMs: NOW_MS }])('breaks a tie by %j', (better) => {
    const find = indexOf([entry('a', NEEDLE, { atMs: 0 }), entry('b', NEEDLE, { atMs: 0, ...better })]);
    expect(find('staging')).toEqual(['b', 'a']);
  });

  it('keeps relevance first', () => {
    const favoured = entry('favoured', 'Staging is slow', { project: 'here', standing: 1 });
    const find = indexOf([favoured, entry('apt', NEEDLE, { standing: -1, atMs: 0 })]);
    expect(find('staging migrations')).toEqual(['apt', 'favoured']);
  });

  it("is not moved by another index's words", () => {
    const db = new Database(':memory:');
    const find = indexOf(['alpha one', 'alpha two', 'beta three'], {}, db);
    fillIndex(db, 'skills', '', entriesOf(haystack(50).map((text) => `beta ${text}`)));
    expect(find('alpha beta')).toEqual(['beta three', 'alpha one', 'alpha two']);
  });
});

describe.each([0, 1, 10_000])('a prompt, beside %i other entries', (others) => {
  const find = indexOf([NEEDLE, ...haystack(others)], { relevantOnly: true });
  const chatter = 'The sidebar overlaps the avatar on tablets, and the carousel stutters in Safari. '.repeat(20);

  it.each([
    'Add a database migration and deploy it',
    'How do I run the migrations?',
    `${chatter}The wishlist table also needs a database migration for gift notes. ${chatter}`,
    `${chatter}Then run the migrations.`,
  ])('finds its memory (%#)', (prompt) => expect(find(prompt)).toEqual([NEEDLE]));

  it.each([
    'Fix the file and run it',
    'What is with the tests before this?',
    'Paint the flag of Brazil on a canvas',
    'Paint flags, and then a flag of Brazil on a canvas',
    chatter,
  ])('gets nothing (%#)', (prompt) => expect(find(prompt)).toEqual([]));
});

it('neither counts for a prompt nor holds against it the words that every entry has', () => {
  const texts = haystack(1000);
  const find = indexOf(texts, { relevantOnly: true });
  expect([find('service settings').length, find('service settings', { relevantOnly: false }).length]).toEqual([0, 5]);
  expect(find(`Show the service settings of ${word(7)}`)).toEqual([texts[7]]);
});

it('answers a prompt from a small index that is all about its subject', () => {
  const find = indexOf(
    haystack(60).map((text) => `Database migrations: ${text}`),
    { relevantOnly: true },
  );
  expect(find('Add a database migration')).toHaveLength(5);
});

it('needs a title, or several words, to give a prompt a long text', () => {
  const body = `${haystack(300).join('. ')}. Mind the invoice and the printer.`;
  const find = indexOf(
    [entry('titled', body, { title: 'Invoice Designer' }), entry('other', body, { title: 'Gardener' })],
    { relevantOnly: true },
  );
  expect(find('Send the invoice to the printer')).toEqual(['titled']);
  expect(find('invoice', { relevantOnly: false })).toEqual(['titled', 'other']);
});
