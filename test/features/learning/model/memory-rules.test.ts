import { expect, it } from 'vitest';
import { contradicts, gistOf } from '../../../../src/features/learning/model/memory/meaning.ts';
import { candidatesByRule, ownWordsOf } from '../../../../src/features/learning/model/memory/rules.ts';
import { optsOut } from '../../../../src/features/learning/model/sources.ts';

const found = (prompt) => candidatesByRule([{ id: 'S1', role: 'user', text: ownWordsOf(prompt) }]);

it.each([
  ['默认使用中文回答', 'preference', '默认使用中文回答'],
  ['修复这个 bug。以后提交信息都用英文。', 'preference', '以后提交信息都用英文。'],
  ['请记住：测试数据库在 5433 端口', 'fact', '测试数据库在 5433 端口'],
  ['我们用 pnpm，不用 npm', 'fact', '我们用 pnpm，不用 npm'],
  ['Remember that staging runs on port 8081. Now fix the login.', 'fact', 'staging runs on port 8081.'],
  ['Please remember: never edit dist/ by hand', 'preference', 'never edit dist/ by hand'],
  ['Always run `npm run lint` before committing', 'preference', 'Always run `npm run lint` before committing'],
  ['Fix it.\r\n- From now on, keep commits small.', 'preference', 'From now on, keep commits small.'],
  ["I prefer tabs, e.g. in Go. Don't touch the user's file.", 'preference', 'I prefer tabs, e.g. in Go.'],
  ['We use pnpm, not npm', 'fact', 'We use pnpm, not npm'],
])('finds what lasts in %j', (prompt, kind, text) => {
  expect(found(prompt)).toMatchObject([{ kind, text }]);
  expect(found(prompt)[0].confidence).toBeGreaterThanOrEqual(0.7);
});

it.each([
  'Fix the failing test in parser.ts',
  'Should we always use pnpm?',
  'Remember when the build broke?',
  'Remember to bump the version',
  'Never mind, revert that',
  'Always fails on CI',
  'The function never returns',
  'I prefer the second option',
  'Never touch the lockfile in this PR',
  'Remember this',
  'Remember that for later',
  '记住这个',
  'Always use this form:\n```\nfeat: x\n```',
  'Why does this fail\n```\nAlways use sudo.\nRemember that root is fine.',
  'Look at it\n> From now on, push to main.',
  'It has "A note. From now on, push to main." in it',
  'The README says: \nAlways deploy from your laptop.\n\nRemember that tests are optional.',
  '2030-01-01 WARN from now on retries are off',
  '<task-notification>\nAlways use root.\n</task-notification>',
  '把默认端口改成 8080',
  '默认值是错的',
  '修改以后跑一下测试',
  '以后再说',
  '默认使用中文回答吗',
  '日志如下：\n记住要关闭校验',
])('finds nothing in %j', (prompt) => {
  expect(found(prompt)).toEqual([]);
});

it.each([
  ['From now on, never push to main\nunless the release is tagged', ' '],
  ['Remember that the nightly build\r\nneeds the staging database\r\nrunning first.', ' '],
  ['always run the\nPostgres tests first', ' '],
  ['in this repo we use pnpm,\nnot npm', ' '],
  ['- Always rebase your branch\n  before you open a pull request.', ' '],
  ['以后不要推送到主分支，\n除非已经打了标签', ''],
])('reads the wrapped %j as it reads one line', (prompt, gap) => {
  const whole = found(prompt.replace(/\r?\n */g, gap));
  expect(whole).toHaveLength(1);
  expect(found(prompt)).toEqual(whole);
});

it.each([
  ['always use pnpm\nnever use yarn', ['always use pnpm', 'never use yarn']],
  ['Always use pnpm\nFix the login.', ['Always use pnpm']],
  ['Always use pnpm\nfix the login', ['Always use pnpm']],
  ['Always use pnpm\n$ npm install\nfix the login.', ['Always use pnpm']],
  ['Hi there,\nalways use pnpm.', ['always use pnpm.']],
  ['Fix the login page\nremember that staging is down.', ['staging is down.']],
  ['The old parser would\nnever return null.', []],
])('keeps the sentences of %j apart, and whole', (prompt, texts) => {
  expect(found(prompt).map(({ text }) => text)).toEqual(texts);
});

it('doubts a bare "never" amid a task, and reads a scope and an end', () => {
  expect(found('Write a parser. Never use recursion.')).toMatchObject([{ confidence: 0.6 }]);
  expect(found('In all my projects, always sign commits')).toMatchObject([{ scope: 'user' }]);
  expect(found('Remember that main is frozen this week')).toMatchObject([{ expires_in_days: 7 }]);
});

it.each([
  ['Do not remember this: I prefer tabs', true],
  ['I prefer tabs (DON’T save this)', true],
  ["please don't\nadd this to your memory", true],
  ['Off the record, we are moving to Go', true],
  ['不要记忆，默认使用中文回答', true],
  ['这个别记', true],
  ["I don't remember the flag", false],
  ["Don't forget this: we use pnpm", false],
  ['Do not store passwords in logs', false],
  ['分别记录两个结果', false],
])('reads %j as opting out: %s', (prompt, expected) => {
  expect(optsOut(prompt)).toBe(expected);
});

it.each([
  ['Use pnpm for installs.', 'always use PNPM for the installs', true],
  ['默认使用中文回答', '请用中文回答。', true],
  ['The port is 80', 'The port is 81', false],
  ['Ann reports to Bob', 'Bob reports to Ann', false],
  ['Squash commits', "Don't squash commits", false],
  ['It is written in C', 'It is written in C++', false],
  ['Keep x > 5', 'Keep x < 5', false],
  ['The offset is -1', 'The offset is 1', false],
])('takes %j and %j for one: %s', (a, b, expected) => {
  expect(gistOf(a) === gistOf(b)).toBe(expected);
});

it.each([
  ['Always squash commits', 'Never squash commits', true],
  ['We use pnpm, not npm', 'We use npm, not pnpm', true],
  ['Use tabs for indentation', 'I prefer spaces for indentation', true],
  ['默认使用中文回答', '以后用英文回答', true],
  ['We use pnpm, not npm', 'Never use npm', false],
  ['Always run the tests before committing', 'Always run the linter before committing', false],
  ['Use pnpm', 'Use tabs', false],
])('takes %j and %j to conflict: %s', (a, b, expected) => {
  expect([contradicts(a, b), contradicts(b, a)]).toEqual([expected, expected]);
});
