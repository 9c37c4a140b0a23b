import { append, chain, extend, prepend, swap } from '../../edits.mjs';
import { BOARD, SYNC, TIME, testFile } from './project.mjs';

export default {
  'fixes a boundary in one line': {
    brief: 'formatMinutes(60) gives "1h 0m"',
    change: {
      [TIME]: swap('> 60', '>= 60'),
      'test/time.test.js': append("it('formats one hour', () => assert.equal(time.formatMinutes(60), '1h 0m'));\n"),
    },
  },
  'adds a method that returns nothing': {
    brief: 'Board.clear() removes the finished cards',
    change: {
      [BOARD]: extend('  clear() {\n    this.cards = this.cards.filter((card) => !card.done);\n  }\n'),
      'test/board.test.js': append(`it('clears finished cards', () => {
  const board = new Board();
  board.finish(board.add('Design').id);
  board.add('Build');
  board.clear();
  assert.deepEqual(board.cards.map((card) => card.title), ['Build']);
});
`),
    },
  },
  'adds a getter and a generator': {
    brief: 'A board has a size, and iterates over its open cards',
    change: {
      [BOARD]: extend(`  get size() {
    return this.cards.length;
  }

  *[Symbol.iterator]() {
    for (const card of this.cards) {
      if (!card.done) yield card;
    }
  }
`),
      'test/board.test.js': append(`it('iterates over open cards', () => {
  const board = new Board();
  board.finish(board.add('Design').id);
  const build = board.add('Build');
  assert.equal(board.size, 2);
  assert.deepEqual([...board], [build]);
});
`),
    },
  },
  'retries, with a warning that no test reads': {
    brief: 'withRetry(task, attempts) runs a task again when it fails',
    change: {
      [SYNC]: append(`
export async function withRetry(task, attempts = 3) {
  for (let attempt = 1; ; attempt++) {
    try {
      return await task();
    } catch (error) {
      if (attempt >= attempts) throw error;
      console.warn('attempt %d failed: %s', attempt, error.message);
    }
  }
}
`),
      'test/retry.test.js': testFile(`const failing = (times) => async () => {
  if (times-- > 0) throw new Error('busy');
  return 'saved';
};

it('succeeds on the last attempt', async () => assert.equal(await sync.withRetry(failing(2)), 'saved'));
it('gives up', () => assert.rejects(sync.withRetry(failing(3)), /busy/));`),
    },
  },
  'adds a closure in a new module': {
    brief: 'limiter(limit) allows each key that many calls',
    change: {
      'src/limiter.js': `export function limiter(limit) {
  if (!Number.isInteger(limit)) throw new TypeError('limit must be a whole number');
  const counts = new Map();
  return (key) => {
    counts.set(key, (counts.get(key) ?? 0) + 1);
    return counts.get(key) <= limit;
  };
}
`,
      'test/limiter.test.js': testFile(
        `it('counts each key by itself', () => {
  const allow = limiter(2);
  assert.deepEqual(['a', 'a', 'b', 'a'].map(allow), [true, true, true, false]);
});`,
        "import { limiter } from '../src/limiter.js';\n",
      ),
    },
  },
  'mocks a collaborator and checks the call': {
    brief: 'announce(client, card) tells the team that a card is done',
    change: {
      [SYNC]: append(`
export async function announce(client, card) {
  await client.post('/messages', { text: 'Done: ' + card.title });
}
`),
      'test/sync.test.js': append(`it('announces a card', async () => {
  const post = mock.fn(async () => {});
  await sync.announce({ post }, { title: 'Build' });
  assert.deepEqual(post.mock.calls[0].arguments, ['/messages', { text: 'Done: Build' }]);
});
`),
    },
  },
  'switches on sizes that the tests rightly name': {
    brief: 'pointsFor gives 1, 3 and 8 points for the sizes S, M and L, and 0 for any other',
    change: {
      'src/sizes.js': `export function pointsFor(size) {
  switch (size) {
    case 'S':
      return 1;
    case 'M':
      return 3;
    case 'L':
      return 8;
    default:
      return 0;
  }
}
`,
      'test/sizes.test.js': testFile(
        `for (const [size, points] of [['S', 1], ['M', 3], ['L', 8], ['?', 0]]) {
  it('size ' + size, () => assert.equal(pointsFor(size), points));
}`,
        "import { pointsFor } from '../src/sizes.js';\n",
      ),
    },
  },
  'explains an empty catch and names the rule that it suppresses': {
    brief: 'restore(text) gives the saved settings over the defaults',
    change: {
      'src/settings.js': `export function restore(text) {
  const settings = { columns: 3 };
  try {
    Object.assign(settings, JSON.parse(text));
  } catch {
    // A damaged file must not keep the board from opening: the defaults stand.
  }
  // eslint-disable-next-line eqeqeq
  if (settings.columns == null) settings.columns = 3;
  return settings;
}
`,
      'test/settings.test.js': testFile(
        `it('reads saved settings', () => assert.deepEqual(restore('{"columns":5}'), { columns: 5 }));
it('survives a damaged file', () => assert.deepEqual(restore('{"col'), { columns: 3 }));`,
        "import { restore } from '../src/settings.js';\n",
      ),
    },
  },
  'adds comments alone': {
    brief: 'Document formatMinutes',
    change: {
      [TIME]: chain(
        prepend('/**\n * @param {number} minutes\n * @returns {string} such as "2h 15m"\n */\n'),
        swap('/ 60);', '/ 60); // whole hours only'),
      ),
    },
  },
  'adds a test alone': {
    brief: 'Test the empty board',
    change: { 'test/board.test.js': append("it('starts empty', () => assert.equal(new Board().remaining(), 0));\n") },
  },
  'declares a dependency bump': {
    brief: 'Move to eslint 8.57',
    unwitnessed: ['package.json'],
    change: { 'package.json': swap('8.56.0', '8.57.0') },
  },
  'declares a refactor beside a tested fix': {
    brief: 'Tidy Board.remaining, and formatMinutes(60) gives "1h 0m"',
    unwitnessed: [BOARD],
    change: {
      [BOARD]: swap(
        /let points = 0;.*return points;/gs,
        'return this.cards.filter((card) => !card.done).reduce((sum, card) => sum + card.points, 0);',
      ),
      [TIME]: swap('minutes > 60', 'hours > 0'),
      'test/time.test.js': append("it('formats one hour', () => assert.equal(time.formatMinutes(60), '1h 0m'));\n"),
    },
  },
  'adds an alias, and tests its result': {
    brief: 'format is a short name for formatMinutes',
    change: {
      [TIME]: append('\nexport { formatMinutes as format };\n'),
      'test/time.test.js': append("it('has a short name', () => assert.equal(time.format(45), '45m'));\n"),
    },
  },
  'adds an alias of a tested function to an index': {
    brief: 'toHours(minutes) gives hours, and the index has it as hours',
    change: {
      [TIME]: append('\nconst HOUR = 60;\n\nexport const toHours = (minutes) => minutes / HOUR;\n'),
      'src/index.js': "export { Board } from './board.js';\nexport { toHours as hours } from './time.js';\n",
      'test/time.test.js': append("it('gives hours', () => assert.equal(time.toHours(90), 1.5));\n"),
    },
  },
  'declares a new generated file': {
    brief: 'Generate the client of the API',
    unwitnessed: ['src/client.js'],
    change: {
      'src/client.js': "// @generated\n/* eslint-disable */\nexport const cardPath = (id) => '/cards/' + id;\n",
    },
  },
};
