import fc from 'fast-check';
import { describe, expect, it } from 'vitest';
import { call, callJson } from './fixtures/call.ts';

describe('reads', () => {
  it.each([
    ['work run a', { id: 'a', force: false, tag: [], root: null }],
    ['--project-root x work run a', { id: 'a', root: '/here/x' }],
    ['work --project-root x run a', { id: 'a', root: '/here/x' }],
    ['work run --project-root x a', { id: 'a', root: '/here/x' }],
    ['work run a --project-root=/x', { id: 'a', root: '/x' }],
    ['--project-root work work run a', { id: 'a', root: '/here/work' }],
    ['work show --json a', { id: 'a' }],
    ['work run a --note=', { note: '' }],
    ['work run a --note=a=b', { note: 'a=b' }],
    ['work run a --note=--force', { note: '--force', force: false }],
    ['work run a --note -1', { note: '-1' }],
    ['work run a --tag=a --tag=b --tag c', { tag: ['a', 'b', 'c'] }],
    ['work run a --force y', { force: true, extra: 'y' }],
    ['work run --force on', { force: true, id: 'on' }],
    ['work run a --review-budget 0 --mode heavy', { reviewBudget: 0, mode: 'heavy' }],
    ['work run -- git --version', { id: 'git', extra: '--version' }],
    ['work run -- --help -h', { id: '--help', extra: '-h' }],
    ['work run -- -fm ---', { id: '-fm', extra: '---' }],
    [['say', '--', '-x is broken'], { text: '-x is broken' }],
    ['work run help run', { id: 'help', extra: 'run' }],
    ['work notes add add', { text: 'add' }],
    ['work record-ci --version 2 --wizard --log-level debug', { version: '2', wizard: true, logLevel: 'debug' }],
    [['work', 'run', '- a bullet', '--note', '--force is broken'], { id: '- a bullet', note: '--force is broken' }],
    [['work', 'run', '-h is broken', '--note', ''], { id: '-h is broken', note: '' }],
  ])('%s', async (argv, input) => {
    expect(await callJson(argv)).toMatchObject({ status: 0, ok: true, issues: [], ...input });
  });

  it('a `--json` after `--` as text', async () => {
    expect(await call('work run -- --json')).toMatchObject({ status: 0, stdout: 'ran\n' });
  });
});

describe('refuses', () => {
  it.each([
    ['work run a --froce', '`assay work run` has no flag --froce.', 'Did you mean --force?'],
    ['work run a --FORCE', '`assay work run` has no flag --FORCE.', 'Did you mean --force?'],
    ['work run a -force', '`assay work run` has no flag -force.', 'Did you mean --force?'],
    ['work run a ---force', '`assay work run` has no flag ---force.', 'Did you mean --force?'],
    ['work run a --2nd', '`assay work run` has no flag --2nd.', 'assay work run --help'],
    ['work run -fm hi a', '`assay work run` has no flag -fm.', 'assay work run --help'],
    ['work run a -fh', '`assay work run` has no flag -fh.', 'assay work run --help'],
    ['work run a -hh', '`assay work run` has no flag -hh.', 'assay work run --help'],
    ['work run a --version', '`assay work run` has no flag --version.', 'assay work run --help'],
    ['work run a --wizard', '`assay work run` has no flag --wizard.', 'assay work run --help'],
    ['work run a --constructor', '`assay work run` has no flag --constructor.', 'assay work run --help'],
    ['say -x is broken', '`assay say` has no flag -x.', 'end the line with `--` and then TEXT in quotes'],
    ['say hi --jsno', '`assay say` has no flag --jsno.', 'Did you mean --json?'],
    ['--verison', '`assay` has no flag --verison.', 'Did you mean --version?'],
    ['--typo', '`assay` has no flag --typo.', 'assay --help'],
    ['work run a --force=no', '--force takes no value.', 'Write --force alone.'],
    ['work run a --help=no', '--help takes no value.', 'Write --help alone.'],
    ['work run a --note', '--note needs a value.', 'Write --note TEXT.'],
    ['work run a --note --help', '--note needs a value.', '--note=--help if that is the value'],
    ['work run a --note -abc', '--note needs a value.', '--note=-abc if that is the value'],
    ['work run a --note x --note y', '--note is given more than once.', 'Keep the one'],
    ['work run a --review-budget -1', '--review-budget takes a whole number, 0 or more, not "-1".', 'Repair rounds'],
    ['work run a --review-budget 1e3', '--review-budget takes a whole number, 0 or more, not "1e3".', 'Repair rounds'],
    ['work run a --mode hard', '--mode takes one of lite, heavy, not "hard".', 'How hard'],
    ['work run a --project-root=', '--project-root takes a folder, not "".', 'this folder'],
    ['work run', 'ID is missing.', 'ID: The work.'],
    ['work record-ci', '--version is missing.', 'Its name'],
    ['work show a b', 'The argument "b" is one too many.', 'Put quotes'],
    ['wrok run a', 'There is no command `assay wrok`.', 'Did you mean `assay work run`?'],
    ['wrok --json ntoes ad x', 'There is no command `assay wrok`.', 'Did you mean `assay work notes add`?'],
    ['wrok a', 'There is no command `assay wrok`.', 'Did you mean `assay work`?'],
    ['work shw a', 'There is no command `assay work shw`.', 'Did you mean `assay work show`?'],
    ['run a', 'There is no command `assay run`.', 'Did you mean `assay work run`?'],
    ['help nonsense', 'There is no command `assay nonsense`.', '`assay --help` lists'],
    ['work', '`assay work` needs a command, before any flag of that command.', 'run, show, notes'],
    ['work --force run a', '`assay work` needs a command, before any flag of that command.', 'run, show, notes'],
  ])('%s', async (argv, message, hint) => {
    expect(await callJson(argv)).toEqual({
      status: 2,
      ok: false,
      issues: [{ code: 'usage', message, hint: expect.stringContaining(hint) }],
      warnings: [],
    });
  });

  it('with every reason that holds', async () => {
    expect((await callJson('work run --mode hard --review-budget many')).issues).toHaveLength(3);
    expect((await callJson('work run a --one --two')).issues).toHaveLength(2);
  });

  it('before it looks for the project', async () => {
    expect((await callJson('--project-root /missing work run')).issues).toMatchObject([{ code: 'usage' }]);
  });
});

it('answers any command line with one object, and never with a fault of its own', async () => {
  const word = fc.oneof(
    fc.constantFrom('work', 'run', 'help', '--', '--note', '--tag', '--force', '--project-root', '-h', '__proto__'),
    fc.stringOf(fc.constantFrom('-', '-', '=', 'h', 'a', '1', ' ', '\n', '😀'), { maxLength: 5 }),
  );
  const property = fc.asyncProperty(fc.constantFrom([], ['work', 'run']), fc.array(word), async (start, words) => {
    const { status, ok } = await callJson([...start, ...words]);
    expect(status).toBe(ok ? 0 : 2);
  });
  await fc.assert(property, { seed: 1, numRuns: 300 });
});
