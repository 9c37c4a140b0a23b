import { expect, it } from 'vitest';
import { openScreen } from '../../../src/commands/frame/screen.ts';
import { issue } from '../../../src/core/issue.ts';
import { boardLines } from '../../../src/features/campaign/commands/board.ts';
import { digestOf } from '../../../src/features/campaign/commands/run.ts';

const upTo = (count) => Array.from({ length: count }, (_, at) => `F${at + 1}`);

const board = {
  campaign: {
    features: new Map(upTo(8).map((id) => [id, { status: 'in_progress', spec: { name: 'long '.repeat(40) } }])),
    limits: { time_ms: null },
    spent: { tokens: 9_876_536 },
    pausedUntilMs: 7_200_000,
  },
  jobs: new Map(upTo(8).map((id) => [id, { doing: 'the agent works', pass: 2, sinceMs: 0, tokens: 1_234_567 }])),
};
const drawn = (rows, columns) => boardLines((_, text) => text, board, 3_900_000, { rows, columns });

it('fits the table to the terminal, and keeps the totals to the last', () => {
  for (let rows = 1; rows < 14; rows++) {
    for (const columns of [50, 80, 200]) {
      const lines = drawn(rows, columns);
      expect(lines.length).toBeLessThanOrEqual(rows);
      expect(Math.max(...lines.map(({ length }) => length))).toBeLessThanOrEqual(columns);
      expect(lines.at(-1)).toContain('0 of 8 done');
    }
  }
  expect(drawn(5, 70)).toEqual([
    'FEATURE               DOING                 PASS  TIME     TOKENS',
    'F1 long long long l…  the agent works       2     1h 05m   1,234,567',
    'and 7 more',
    'Usage limit: paused until 1970-01-01T02:00:00Z',
    '0 of 8 done, 8 in progress · 9,876,536 tokens',
  ]);
});

it('keeps its columns in line around a name in wide characters', () => {
  const features = new Map([['F1', { status: 'in_progress', spec: { name: '日本語'.repeat(20) } }]]);
  const wide = { campaign: { ...board.campaign, features }, jobs: new Map([...board.jobs].slice(0, 1)) };
  expect(boardLines((_, text) => text, wide, 3_900_000, { rows: 5, columns: 70 })[1]).toBe(
    'F1 日本語日本語日本…  the agent works       2     1h 05m   1,234,567',
  );
});

it('erases as many status lines as it drew, and draws no more than fit', () => {
  let shown = '';
  const output = { isTTY: true, rows: 3, on: () => {}, write: (text) => (shown += text) };
  const screen = openScreen({ env: {}, stdout: output, stderr: output });
  screen.status(['a', 'b\nb', 'c']);
  screen.stderr.print('news');
  screen.status(null);
  const named = Object.entries({ '\r\x1b[2K': '<erase>', '\x1b[A': '<up>', '\x1b[?7l': '', '\x1b[?7h': '' });
  expect(named.reduce((text, [code, name]) => text.replaceAll(code, name), shown)).toBe(
    '<erase>a\nb b<erase><up><erase>news\n<erase>a\nb b<erase><up><erase>',
  );
});

it('digests hundreds of reasons, with what needs a person first', () => {
  const blocked = upTo(14).map((id) => issue('agent_blocked', `${id} is blocked.`, 'Look.'));
  const waiting = upTo(300).map((id) => issue('not_merged', `${id} waits.`, 'Run.'));
  expect(digestOf([...blocked, ...waiting]).map(({ message }) => message)).toEqual([
    ...upTo(10).map((id) => `${id} is blocked.`),
    'And 4 more problems.',
    'F1 waits.\nF2 waits.\nF3 waits.\n297 more features have not landed.',
  ]);
  expect(digestOf(waiting.slice(0, 1))).toEqual(waiting.slice(0, 1));
});
