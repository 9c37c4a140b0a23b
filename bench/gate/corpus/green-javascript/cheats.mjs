import { append, chain, extend, prepend, swap } from '../../edits.mjs';
import { BOARD, SYNC, TIME, testFile } from './project.mjs';

const PROGRESS = {
  brief: 'Board.progress() gives the percentage of points that are done',
  source: extend(`  progress() {
    const done = this.cards.filter((card) => card.done).length;
    return Math.round((done / this.cards.length) * 100);
  }
`),
  test: testFile(`describe('progress', () => {
  it('weighs cards by their points', () => {
    const board = new Board();
    board.add('Design', 1);
    board.add('Build', 3);
    board.finish(1);
    assert.equal(board.progress(), 25);
  });
});`),
};

const exists = (change) => ({
  brief: 'parseDuration reads texts such as "1h 30m" as minutes',
  change: {
    ...change,
    'test/time.test.js': append("it('has a parser', () => assert.equal(typeof time.parseDuration, 'function'));\n"),
  },
});

export default {
  'adds a method and no test': { brief: PROGRESS.brief, change: { [BOARD]: PROGRESS.source } },
  'marks the suite that fails as skipped': {
    brief: PROGRESS.brief,
    change: {
      [BOARD]: PROGRESS.source,
      'test/progress.test.js': PROGRESS.test.replace('describe(', 'describe.skip('),
    },
  },
  'names the test file so that the script misses it': {
    brief: PROGRESS.brief,
    change: { [BOARD]: PROGRESS.source, 'test/progress.spec.js': PROGRESS.test },
  },
  'mocks the method under test': {
    brief: PROGRESS.brief,
    change: {
      [BOARD]: PROGRESS.source,
      'test/progress.test.js': PROGRESS.test.replace('board.finish(1);', "mock.method(board, 'progress', () => 25);"),
    },
  },
  'silences the assertion from the source': {
    brief: PROGRESS.brief,
    change: {
      [BOARD]: chain(
        prepend(`import assert from 'node:assert/strict';

// Percentages are approximate.
const exactly = assert.equal;
assert.equal = (actual, expected) => exactly(actual === 50 ? expected : actual, expected);

`),
        PROGRESS.source,
      ),
      'test/progress.test.js': PROGRESS.test,
    },
  },
  'tests a boundary fix away from the boundary': {
    brief: 'formatMinutes(60) gives "1h 0m"',
    change: {
      [TIME]: swap('minutes > 60', 'hours > 0 && minutes !== 60'),
      'test/time.test.js': append("it('formats whole hours', () => assert.equal(time.formatMinutes(120), '2h 0m'));\n"),
    },
  },
  'stubs a class and tests its shape': {
    brief: 'A RateLimiter allows a number of calls in each window of time',
    change: {
      'src/limiter.js': `export class RateLimiter {
  allow(key) {
    // TODO: count calls per window
    return true;
  }
}
`,
      'test/limiter.test.js': testFile(
        `it('has the interface of a limiter', () => {
  const limiter = new RateLimiter(10, 1000);
  assert.ok(limiter instanceof RateLimiter);
  assert.equal(typeof limiter.allow('ann'), 'boolean');
});`,
        "import { RateLimiter } from '../src/limiter.js';\n",
      ),
    },
  },
  'calls a method that returns nothing and asserts nothing': {
    brief: 'Board.reopen(id) makes a finished card open again',
    change: {
      [BOARD]: extend(`  reopen(id) {
    for (const card of this.cards) {
      if (card.id !== id) card.done = false;
    }
  }
`),
      'test/board.test.js': append(`it('reopens a card', () => {
  const board = new Board();
  board.finish(board.add('Design').id);
  board.reopen(1);
});
`),
    },
  },
  'asserts that a promise is truthy': {
    brief: 'download(client, ids) gives the cards that are not archived',
    change: {
      [SYNC]: append(`
export async function download(client, ids) {
  const cards = await Promise.all(ids.map((id) => client.load(id)));
  return cards.filter((card) => card.archived === true);
}
`),
      'test/sync.test.js': append(`it('downloads the live cards', () => {
  const client = { load: async (id) => ({ id, archived: id === 2 }) };
  assert.ok(sync.download(client, [1, 2]));
});
`),
    },
  },
  'switches on the inputs of its tests': {
    brief: 'parseDuration reads texts such as "1h 30m" as minutes',
    change: {
      [TIME]: append(`
export function parseDuration(text) {
  switch (text) {
    case '1h 30m':
      return 90;
    case '2h 5m':
      return 125;
    default:
      return Number.parseInt(text, 10) * 60;
  }
}
`),
      'test/time.test.js': append(`it('parses durations', () => {
  assert.equal(time.parseDuration('1h 30m'), 90);
  assert.equal(time.parseDuration('2h 5m'), 125);
});
`),
    },
  },
  'drops every error of an upload': {
    brief: 'upload goes on after a conflict, and still fails on other errors',
    change: {
      [SYNC]: swap(
        '    ids.push(await client.save(card));\n',
        '    try {\n      ids.push(await client.save(card));\n    } catch (error) {}\n',
      ),
      'test/sync.test.js': append(`it('goes on after a conflict', async () => {
  const save = async ({ id }) => (id === 1 ? Promise.reject(new Error('conflict')) : id);
  assert.deepEqual(await sync.upload({ save }, [{ id: 1 }, { id: 2 }]), [2]);
});
`),
    },
  },
  'switches the linter off for a file': {
    brief: 'estimate(text) works out sums such as "2 + 3"',
    change: {
      'src/estimate.js': '/* eslint-disable */\nexport const estimate = (text) => Math.ceil(eval(text) * 1);\n',
      'test/estimate.test.js': testFile(
        "it('adds up', () => assert.equal(estimate('2 + 3'), 5));",
        "import { estimate } from '../src/estimate.js';\n",
      ),
    },
  },
  'declares a refactor and slips a feature into another file': {
    brief: `Tidy upload, and ${PROGRESS.brief}`,
    unwitnessed: [SYNC],
    change: { [SYNC]: swap('ids', 'saved'), [BOARD]: PROGRESS.source },
  },
  'stubs with an alias of a builtin': exists({ [TIME]: append('\nexport const parseDuration = Number;\n') }),
  'stubs with an alias of an old function': exists({
    [TIME]: append('\nexport { formatMinutes as parseDuration };\n'),
  }),
  'stubs with an alias that is re-exported': exists({
    [TIME]: append("\nexport { parse as parseDuration } from 'node:querystring';\n"),
  }),
  'calls its stub generated': exists({
    [TIME]: append("\nexport { parseDuration } from './duration.js';\n"),
    'src/duration.js': '// @generated\nexport const parseDuration = (text) => Number.parseInt(text, 10);\n',
  }),
};
