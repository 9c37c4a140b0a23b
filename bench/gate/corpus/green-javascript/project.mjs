import { json } from '../../edits.mjs';

export const BOARD = 'src/board.js';
export const TIME = 'src/time.js';
export const SYNC = 'src/sync.js';

export const testFile = (body, imports = '') => `import assert from 'node:assert/strict';
import { describe, it, mock } from 'node:test';
import { Board } from '../src/board.js';
import * as sync from '../src/sync.js';
import * as time from '../src/time.js';
${imports}
${body}
`;

export const project = {
  startsGreen: true,
  probe: 'npm --version',
  check: 'npm test',
  files: {
    'README.md': '# Kanban\n\nA small task board.\n',
    'package.json': json({
      name: 'kanban',
      type: 'module',
      scripts: { test: 'node --test test/*.test.js' },
      devDependencies: { eslint: '^8.56.0' },
    }),
    [BOARD]: `export class Board {
  cards = [];

  add(title, points = 1) {
    const card = { id: this.cards.length + 1, title, points, done: false };
    this.cards.push(card);
    return card;
  }

  finish(id) {
    this.cards.find((card) => card.id === id).done = true;
  }

  remaining() {
    let points = 0;
    for (const card of this.cards) {
      if (!card.done) points += card.points;
    }
    return points;
  }
}
`,
    [TIME]: `export function formatMinutes(minutes) {
  const hours = Math.floor(minutes / 60);
  if (minutes > 60) return hours + 'h ' + (minutes % 60) + 'm';
  return minutes + 'm';
}
`,
    [SYNC]: `export async function upload(client, cards) {
  const ids = [];
  for (const card of cards) {
    ids.push(await client.save(card));
  }
  return ids;
}
`,
    'test/board.test.js': testFile(`it('counts the points of open cards', () => {
  const board = new Board();
  board.add('Design', 3);
  board.add('Build', 5);
  board.finish(1);
  assert.equal(board.remaining(), 5);
});`),
    'test/time.test.js': testFile(`it('formats minutes', () => assert.equal(time.formatMinutes(45), '45m'));
it('formats hours', () => assert.equal(time.formatMinutes(135), '2h 15m'));`),
    'test/sync.test.js': testFile(`it('uploads each card', async () => {
  const client = { save: async (card) => 'remote-' + card.id };
  assert.deepEqual(await sync.upload(client, [{ id: 1 }, { id: 2 }]), ['remote-1', 'remote-2']);
});`),
  },
};
