// A project after a night of scripted work: the dashboard's tests look at it, and so do the screenshots.
import { archiveWork } from '../../../src/engine/operations/work/archive.ts';
import { createWork } from '../../../src/engine/operations/work/create.ts';
import { mergeWork } from '../../../src/engine/operations/work/merge.ts';
import { runWork } from '../../../src/engine/operations/work/run.ts';
import { initCampaign } from '../../../src/features/campaign/operations/init.ts';
import { runCampaign } from '../../../src/features/campaign/operations/run.ts';
import { MINUTE_MS, project } from '../../engine/story.ts';

const turn = (status, summary, writes = {}, more = {}) => ({
  writes,
  takesMs: 4 * MINUTE_MS + summary.length * 1700,
  usage: { input_tokens: 31_000 + summary.length * 211, cached_input_tokens: 22_400, output_tokens: 2150 },
  answer: { status, summary, ...more },
});

const review = (summary, blockers = []) => ({
  takesMs: MINUTE_MS,
  usage: { input_tokens: 9100, cached_input_tokens: 0, output_tokens: 420 },
  answer: { result: blockers.length ? 'FIX_REQUIRED' : 'PASS', summary, met: ['REQ-1', 'REQ-2'], blockers },
});

const test = (name, text) => `it('${name}', () => expect(source).toContain('${text}'));\n`;

const WRITTEN = new Set();

/** Each test passes if `src/csv.js` has its text, and is no mutant. */
function npmTest(files) {
  const tests = [...(files['test/csv.test.js'] ?? '').matchAll(/it\('(.*?)'.*toContain\('(.*?)'/g)];
  const lines = tests.map(
    ([, name, text], at) =>
      `${WRITTEN.has(files['src/csv.js']) && files['src/csv.js'].includes(text) ? '' : 'not '}ok ${at + 1} - ${name}`,
  );
  const output = ['TAP version 13', ...lines, `1..${tests.length}`, ''].join('\n');
  return { exitCode: output.includes('not ok') ? 1 : 0, output, takesMs: 8200 };
}

function source(rows, field = 'field') {
  const text = `export function parse(text) {
  const rows = ${rows};
  return rows.map((row) => fieldsOf(row).map((field) => ${field}));
}
`;
  WRITTEN.add(text);
  return text;
}
const LINES = "text.split('\\n')";
const OLD_TESTS = test('splits rows', 'rows.map') + test('keeps spaces', '=> field)');
const QUOTING = { 'test/csv.test.js': OLD_TESTS + test('keeps a line break within quotes', 'outsideQuotes') };

export const contractOf = (first, second, check = 'npm test') =>
  `## Requirement IDs\n- REQ-1: ${first}\n- REQ-2: ${second}\n\n## Validation IDs\n- VAL-1: \`${check}\`\n  - covers: REQ-1, REQ-2\n`;

const FEATURES = [
  ['F1', 'Stream rows from a file'],
  ['F2', 'Detect the delimiter', 'F1'],
  ['F3', 'Infer column types', 'F1'],
  ['F4', 'Read Excel dialects', 'F2'],
  ['F5', 'Export to JSON', 'F3'],
  ['F6', 'A command-line tool', 'F1', 'F4', 'F5'],
];

export async function scene() {
  const has = (id) => (files) => ({ exitCode: `src/${id}.js` in files ? 0 : 1 });
  const world = await project({
    files: { 'src/csv.js': source(LINES), 'test/csv.test.js': OLD_TESTS },
    programs: { 'npm test': npmTest, ...Object.fromEntries(FEATURES.map(([id]) => [`check ${id}`, has(id)])) },
    agent: ({ role, featureId, obligations }) => {
      if (role === 'reviewer') return { answer: { result: 'PASS', summary: 'Sound.', met: obligations } };
      if (featureId === 'F4') return turn('blocked', 'No sample of the Excel 97 dialect is in the repository.');
      return turn('complete', 'Done.', { [`src/${featureId}.js`]: 'export {};\n' });
    },
  });

  async function work(
    id,
    title,
    executor,
    reviewer = [],
    contract = contractOf(`${title}.`, 'Other input reads as before.'),
  ) {
    const brief = { file: 'Brief.md', text: `# ${title}\n` };
    await world.run(createWork({ id, brief, contract: { file: 'Contract.md', text: contract } }));
    world.script('executor', ...executor);
    world.script('reviewer', ...reviewer);
    await world.run(runWork(id, { worktree: true }));
  }

  for (const [day, topic] of ['headers', 'comments', 'encodings', 'blank-rows', 'errors'].entries()) {
    const done = turn('complete', 'It is documented.', {
      [`docs/${topic}.md`]: 'It is handled.\n',
      'src/csv.js': source(LINES),
    });
    const bluff = turn('complete', 'All tests pass.', { 'src/csv.js': '' });
    await work(topic, `Handle ${topic.replace('-', ' ')}`, day % 3 ? [done] : [bluff, done]);
    await world.run(mergeWork(topic));
    await world.run(archiveWork(topic));
    await world.advance((1 + (day % 2)) * 24 * 60 * MINUTE_MS);
  }

  const features = FEATURES.map(([id, name, ...dependencies]) => ({
    id,
    name,
    dependencies,
    verification: { command: `check ${id}` },
  }));
  const plan = { file: 'features.json', text: JSON.stringify({ goal: 'Import spreadsheets of any size', features }) };
  await world.run(initCampaign({ from: plan, name: 'import' }));
  await world.run(runCampaign());

  await work('dates', 'Parse dates in the local format', [turn('blocked', 'Is 03/04 in March or in April?')]);
  await work('trim', 'Trim the spaces around fields', [
    turn(
      'complete',
      'Fields are trimmed.',
      {
        'src/csv.js': source(LINES, 'field.trim()'),
        'test/csv.test.js': test('splits rows', 'rows.map') + test('keeps spaces', 'field.trim()'),
      },
      { test_changes: [{ path: 'test/csv.test.js', reason: 'The old test expected the spaces.' }] },
    ),
  ]);
  await work(
    'csv',
    'Quoted CSV fields may contain line breaks',
    [
      turn('complete', 'All tests pass.', QUOTING),
      turn('complete', 'Rows now end only outside quotes.', { 'src/csv.js': source("outsideQuotes(text, '\\n')") }),
      turn('complete', 'CRLF ends a row too.', { 'src/csv.js': source('outsideQuotes(text, /\\r?\\n/)') }),
    ],
    [
      review('Nearly.', [{ requirement: 'REQ-2', message: 'A file with CRLF keeps a CR in each last field.' }]),
      review('Both kinds of line ending are handled, and the new test fails without the change.'),
    ],
    contractOf('A quoted field keeps its line breaks.', 'Other input reads as before.'),
  );
  return { ...world, work, turn };
}
