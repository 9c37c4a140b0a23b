import { describe, expect, it } from 'vitest';
import { plain } from '../../src/core/text.ts';
import { call, callJson } from './fixtures/call.ts';

describe('a failure', () => {
  it('goes to stderr with its hint, after the result', async () => {
    expect(await call('fail judged')).toMatchObject({
      status: 1,
      stdout: 'summary\n',
      stderr: '\nerror[validation_failed]: VAL-1 failed.\n  hint: Mend it.\n',
    });
  });

  it('keeps the data under --json, which cannot overrule the verdict', async () => {
    expect(await callJson('fail judged')).toMatchObject({ status: 1, ok: false, passes: 2 });
  });

  it.each([
    ['fail twice', 3, ['validation_failed', 'checkout_busy']],
    ['fail defect', 3, ['internal_error']],
    ['fail cyclic', 3, ['internal_error']],
    ['work run a --project-root /missing', 2, ['not_found']],
  ])('is one object under --json: %s', async (argv, status, codes) => {
    expect(await callJson(argv)).toMatchObject({ status, ok: false, issues: codes.map((code) => ({ code })) });
  });

  it('shows a stack only under ASSAY_DEBUG', async () => {
    expect((await call('fail defect')).stderr).toMatch(
      /^error\[internal_error\]: .*oops\n {2}hint: .*ASSAY_DEBUG.*\n$/,
    );
    expect((await call('fail defect', { env: { ASSAY_DEBUG: '1' } })).stderr).toMatch(/at .*toy\.ts/);
  });

  it('explains a current folder that is gone', async () => {
    const cwd = () => {
      throw new Error('ENOENT');
    };
    expect(await callJson('work run a', { cwd })).toMatchObject({ status: 2, issues: [{ code: 'not_found' }] });
  });

  it('is what output lost to a full disk is', async () => {
    const stdoutError = Object.assign(new Error('no space left on device'), { code: 'ENOSPC' });
    const { status, stderr } = await call('work run a', { stdoutError });
    expect(status).toBe(3);
    expect(stderr).toContain('error[io_failed]: The output is incomplete: no space left on device.');
  });
});

describe('channels', () => {
  it('leave stdout to the one object under --json', async () => {
    const { stdout, stderr } = await call('say hi --json');
    expect(JSON.parse(stdout)).toMatchObject({ ok: true, text: 'hi', warnings: [{ code: 'stalled' }] });
    expect(stderr).toMatch(/^hi\nhi\n.*logged\n$/);
  });

  it('need no project for a standalone command', async () => {
    expect(await call('say hi --project-root /missing')).toMatchObject({ status: 0, stdout: 'hi\nhi\n' });
  });

  it('have colour only on a terminal that wants it', async () => {
    expect((await call('say hi', { isTTY: true })).stdout).toBe('\x1b[32mhi\x1b[39m\nhi\n');
    expect((await call('say hi', { isTTY: true, env: { NO_COLOR: '1' } })).stdout).toBe('hi\nhi\n');
    expect((await call('say hi', { isTTY: true, env: { TERM: 'dumb' } })).shown).not.toContain('\x1b');
    expect((await call('say hi')).shown).not.toContain('\x1b');
  });

  it('take the status line away for each print, and at the end', async () => {
    const { shown } = await call('say hi', { isTTY: true, env: { NO_COLOR: '1' } });
    const screen = shown.split('\n').map((line) => line.split('\r\x1b[2K').at(-1));
    expect(shown).toContain('\x1b[?7lhi\x1b[?7h');
    expect(screen).toEqual([
      'hi',
      'hi',
      expect.stringMatching(/logged/),
      '',
      'hi',
      '',
      'warning[stalled]: hi',
      '  hint: hi',
      '',
    ]);
  });
});

describe('text with escapes', () => {
  it.each([
    ['colour', 'a\x1b[31mb\x1b[0m'],
    ['a cleared screen', 'a\x1b[2J\x1b[Hb'],
    ['a title', 'a\x1b]0;title\x07b'],
    ['a link', '\x1b]8;;target\x1b\\ab\x1b]8;;\x1b\\'],
    ['an 8-bit command', 'a\x9b2Jb'],
    ['a reset', 'a\x1bcb'],
    ['overwriting', 'a\r\b\x07b'],
    ['a change of direction', 'a\u202eb'],
    ['an unfinished escape', 'ab\x1b'],
  ])('loses %s on a terminal, and nothing as JSON', async (_, text) => {
    const withoutLog = ({ shown }) => shown.replace(/timestamp=.*/, '');
    const [dirty, clean] = await Promise.all([text, 'ab'].map((it) => call(['say', it], { isTTY: true })));
    expect(withoutLog(dirty)).toBe(withoutLog(clean));
    const { stdout } = await call(['say', text, '--json']);
    expect(stdout).toMatch(/^[ -~\n]*$/);
    expect(JSON.parse(stdout).text).toBe(text);
  });

  it('keeps tabs, lines and every script', () => {
    const text = 'a\tb\nnaïve 日本語 עברית 👩‍💻';
    expect(plain(text)).toBe(text);
  });
});

describe('a question', () => {
  it.each([
    ['y\n', true],
    [' YES \r\n', true],
    ['\n', false],
    ['yep\n', false],
    ['', false],
  ])('answered %j gives %s', async (typed, yes) => {
    expect(await call('ask', { isTTY: true, typed })).toMatchObject({ stdout: `${yes}\n`, stderr: 'Sure? [y/N] ' });
  });

  it('is not asked of a pipe', async () => {
    expect(await call('ask', { typed: 'y\n' })).toMatchObject({ stdout: 'false\n', stderr: '' });
  });
});
