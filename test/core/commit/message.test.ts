import { describe, expect, it } from 'vitest';
import { opening } from '../../../src/core/commit/account.ts';
import { COMMITLINT_FILES, readLintRules } from '../../../src/core/commit/commitlint.ts';
import { withTrailers, wordMessage } from '../../../src/core/commit/message.ts';
import { styleOf } from '../../../src/core/commit/style.ts';
import { inert } from '../../../src/core/dossier/inert.ts';

const past = (each) => ({
  author: 'A Person',
  parents: ['1'],
  ...(typeof each === 'string' ? { message: each } : each),
});
const rulesOf = (files) => readLintRules(COMMITLINT_FILES.map((name) => files[name] ?? null));
const worded = (subjects, account = {}, files = {}) =>
  wordMessage(styleOf(subjects.map(past), rulesOf(files)), {
    title: 'Keep line breaks in quoted fields',
    paths: ['src/csv/parse.js', 'test/parse.test.js'],
    ...account,
  });

const CONVENTIONAL = ['feat: read tabs', 'fix: trim cells', 'docs: explain quoting', 'chore: tidy up'];
const SCOPED = ['feat(csv): read tabs', 'fix(cli): trim cells', 'docs: explain quoting'];
const BOT = { author: 'dependabot[bot]', message: 'build(deps): bump a from 1 to 2' };
const times = (count, each) => Array(count).fill(each);

describe('a subject', () => {
  it.each([
    ['no history', [], 'Keep line breaks in quoted fields'],
    ['only a first commit', [{ parents: [], message: 'init' }], 'Keep line breaks in quoted fields'],
    ['lower case', ['read tabs', 'trim cells'], 'keep line breaks in quoted fields'],
    ['full stops', ['Read tabs.', 'Trim cells. (#4)'], 'Keep line breaks in quoted fields.'],
    ['Conventional Commits', CONVENTIONAL, 'fix: keep line breaks in quoted fields'],
    ['those with capitals', ['feat: Read tabs', 'docs: Explain'], 'fix: Keep line breaks in quoted fields'],
    ['scopes', SCOPED, 'fix(csv): keep line breaks in quoted fields'],
    ['other scopes', ['feat(ui): read tabs', 'fix: trim cells'], 'fix: keep line breaks in quoted fields'],
    ['a scope in each', ['feat(ui): read tabs', 'fix(db): trim'], 'fix(csv): keep line breaks in quoted fields'],
    ["Go's", ['net/http: read tabs', 'cmd/vet: trim', 'docs: say so'], 'csv: keep line breaks in quoted fields'],
    ['areas', ['[cli] Read tabs', '[CSV] Trim cells'], '[CSV] Keep line breaks in quoted fields'],
    ['kinds in brackets', ['[New] read tabs', '[Tests] trim cells'], '[Fix] keep line breaks in quoted fields'],
    ['emoji', ['✨ Read tabs', '📝 Explain quoting'], '🐛 Keep line breaks in quoted fields'],
    ['tickets', ['ABC-1: Read tabs', '[ABC-2] Trim cells', 'ABC-3 Sort'], 'Keep line breaks in quoted fields'],
    ['busy bots', [...times(40, BOT), 'Read tabs', 'Trim cells'], 'Keep line breaks in quoted fields'],
    ['a new habit', [...times(12, 'fix: trim cells'), ...times(99, 'Trim')], 'fix: keep line breaks in quoted fields'],
    [
      "merges, reverts and Assay's own",
      [
        { parents: ['1', '2'], message: 'Take in the branch' },
        'Revert "fix: trim cells"',
        'Update the dossier of w',
        'Archive w',
        'Trim cells (pass 2)',
        'Trim cells\n\nAssay-Work: w',
        'fix: trim cells',
      ],
      'fix: keep line breaks in quoted fields',
    ],
  ])('follows %s', (_, subjects, subject) => {
    expect(worded(subjects)).toBe(subject);
  });

  it.each([
    [{ title: 'Add a flag for tabs' }, 'feat: add a flag for tabs'],
    [{ title: 'Tabs', likelyKind: 'feat' }, 'feat: tabs'],
    [{ title: 'Add an example', paths: ['README.md'] }, 'docs: add an example'],
    [{ title: 'Add a test', paths: ['test/a.test.js'] }, 'chore: add a test'],
    [{ title: 'feat!: Drop tabs.', mayBreak: true }, 'feat!: drop tabs'],
    [{ title: 'feat!: drop tabs' }, 'feat: drop tabs'],
    [{ title: '[Bug]: It crashes' }, 'fix: it crashes'],
    [{ title: 'ABC-12: Trim cells' }, 'fix: trim cells (ABC-12)'],
    [{ title: '#12 Trim cells' }, 'fix: trim cells (#12)'],
    [{ title: 'https://example.com/a/b/issues/1' }, 'fix: address https://example.com/a/b/issues/1'],
    [{ title: 'CSV fields lose breaks' }, 'fix: csv fields lose breaks'],
    [{ title: 'HttpClient leaks' }, 'fix: `HttpClient` leaks'],
    [{ title: 'fixup! Trim cells' }, 'fix: trim cells'],
    [
      { title: 'Keep line breaks in quoted fields, so that exports from spreadsheets lose nothing' },
      'fix: keep line breaks in quoted fields',
    ],
    [{ title: `Keep ${'very '.repeat(20)}long` }, `fix: keep ${'very '.repeat(11)}very…`],
  ])('is made from %j', (account, subject) => {
    expect(worded(CONVENTIONAL, account)).toBe(subject);
  });

  it('does not pass a complaint off as what was done, nor change a name', () => {
    const plain = ['Read tabs', 'Trim cells'];
    expect(worded(plain, { title: 'add subtracts', isComplaint: true, kind: 'fix' })).toBe('Fix "add subtracts"');
    expect(worded(plain, { title: 'parseRow drops a cell' })).toBe('parseRow drops a cell');
  });

  it('is short where all are', () => {
    const title = 'Keep the line breaks that quoted fields of any size have';
    expect(worded(times(30, 'Trim cells'), { title })).toBe('Keep the line breaks that quoted fields of any…');
  });

  it.each([
    ['commitlint.config.js', "export default { extends: ['@commitlint/config-conventional'] };", 'fix: keep'],
    ['package.json', '{ "commitlint": { "rules": { "scope-empty": [2, "never"] } } }', 'fix(csv): keep'],
    ['package.json', '{ "devDependencies": { "commitlint": "1" } }', 'Keep'],
    ['.commitlintrc.yml', 'rules:\n  type-enum:\n    - 2\n    - always\n    - [new, bug] # ours\n  a: b', 'bug: keep'],
    ['.commitlintrc.json', '{"rules":{"subject-case":[2,"always",["sentence-case"]]}}', 'fix: Keep'],
    ['.commitlintrc.cjs', "rules: { 'scope-enum': [2, 'always', ['ui', /* 'csv', */ 'parse']] }", 'fix(parse): keep'],
    ['.commitlintrc.cjs', "rules: { 'type-enum': [2, 'always', [...usual, 'wip']] }", 'fix: keep'],
    ['.commitlintrc.cjs', "rules: { 'type-enum': [0, 'always', ['wip']] }", 'fix: keep'],
  ])('follows %s with %s, whatever the history', (name, text, start) => {
    expect(worded(['Read tabs', 'Trim cells'], {}, { [name]: text })).toBe(`${start} line breaks in quoted fields`);
  });

  it("keeps to commitlint's length", () => {
    const files = { '.commitlintrc': '{"rules": {"header-max-length": [2, "always", 30]}}' };
    expect(worded([], {}, files)).toBe('fix: keep line breaks…');
  });
});

describe('a body', () => {
  it('is wrapped, and repeats nothing', () => {
    const body = ['Keep line breaks in quoted fields.', 'word '.repeat(16), `- ${'item '.repeat(15)}\n- last`];
    expect(worded([], { body }).split('\n').slice(1)).toEqual([
      '',
      'word '.repeat(14).trim(),
      'word word',
      '',
      `- ${'item '.repeat(14).trim()}`,
      '  item',
      '- last',
    ]);
  });

  it('has the opening prose of a text, in whole sentences', () => {
    const text =
      '# Title\n\n<!-- Say why. -->\nIt is\nwrong.\n\n```\ncode\n```\n* one\n* two\n\n---\n## Steps\nRun it.';
    expect(opening(text)).toEqual(['It is wrong.', '- one\n- two']);
    expect(opening('This sentence is long enough to stand all alone. This is cut.', 55)).toEqual([
      'This sentence is long enough to stand all alone.',
    ]);
    expect(opening('Done.\n\nCo-Authored-By: A Model <model@example.com>')).toEqual(['Done.']);
  });

  it('makes no order together with the subject', () => {
    expect(worded([], { title: 'A small fix', body: ['a/b#1 is it.'] })).not.toMatch(/fix\s/);
  });

  it("joins the operator's own trailers", () => {
    expect(withTrailers('fix: a', ['A: b'])).toBe('fix: a\n\nA: b');
    expect(withTrailers('fix: a\n\nAcked-by: X\nC: d', ['A: b', 'C: d'])).toBe('fix: a\n\nAcked-by: X\nC: d\nA: b');
  });
});

describe('inert words', () => {
  it.each([
    ['@someone', /@\w/],
    ['@\x01someone', /@\w/],
    ['&#64;someone', /;\w/],
    ['Fixes #1', /fixes/i],
    ['closes: a/b#1', /closes/],
    ['closing issue #1', /closing/],
    ['**resolves**\nhttps://example.com/a/b/issues/1', /resolves/],
    ['fixes [the bug](https://example.com/a/b/issues/1)', /fixes/],
    ['fixes&nbsp;&#35;1', /fixes/],
    ['[skip ci]', /skip/],
    ['[CI Skip]', /skip/i],
    ['[actions skip]', /skip/],
    ['[skip-ci]', /skip/],
    ['[no ci]', /no/],
    ['***NO_CI***', /NO/],
    ['skip-checks:true', /skip/],
    ['a\nCo-authored-by: X <x@example.com>', /Co-/],
    ['Signed-off-by : X', /Signed/],
    ['Assay-Work: other', /Assay/],
    ['Assay-Campaign-Evidence: sha256:0', /Assay/],
    ['BREAKING CHANGE: all', /BREAKING/],
    ['This reverts commit abc', /This/],
  ])('leave nothing of %j to obey, and read the same', (text, order) => {
    expect(inert(text)).not.toMatch(order);
    expect(inert(text).replaceAll('\u2060', '')).toBe(text.replace('\x01', ''));
    expect(inert(inert(text))).toBe(inert(text));
  });

  it('leave other words alone', () => {
    const text = 'Fix the parser, and skip blank rows as in #1. Write to a@example.com. Content-Type: text/csv';
    expect(inert(text)).toBe(text);
  });
});
