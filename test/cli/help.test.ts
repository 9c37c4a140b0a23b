import { execFileSync } from 'node:child_process';
import { describe, expect, it } from 'vitest';
import { call, callJson } from './fixtures/call.ts';

const printed = async (argv) => {
  const { status, stdout, stderr } = await call(argv);
  expect({ status, stderr }).toEqual({ status: 0, stderr: '' });
  return stdout;
};

describe('help', () => {
  it('leads with the featured commands', async () => {
    expect(await printed('--help')).toMatchInlineSnapshot(`
      "A toy.

      Usage: assay COMMAND

      Start here:
        work run  Run a work

      More commands:
        work         Works
        say          Repeat a text everywhere
        fail         Go wrong
        flood        Print a megabyte, and fail
        wait         Wait for a signal
        ask          Ask a question
        completions  Print a completion script for your shell

      Flags:
        --project-root DIR  Work on the project in this folder
        --json              Print one JSON object
        --help              Show help
        --version           Show the version

      \`assay help COMMAND\` shows usage and an example.
      "
    `);
  });

  it("shows a command's usage, flags and example", async () => {
    expect(await printed('work run --help')).toMatchInlineSnapshot(`
      "Run a work

      Usage: assay work run ID [EXTRA] [--force] [--note TEXT] [--tag TAG]... [--review-budget N]
                            [--mode lite|heavy] [--brief FILE]

      Arguments:
        ID     The work
        EXTRA  Anything else

      Flags:
        --force             Don't ask [ever]: \`just\` $run
        --note TEXT         A note
        --tag TAG           A tag
        --review-budget N   Repair rounds
        --mode lite|heavy   How hard to try
        --brief FILE        The brief
        --project-root DIR  Work on the project in this folder
        --json              Print one JSON object
        --help              Show help

      Example:
        assay work run fix-parser --force
      "
    `);
  });

  it.each([
    ['--help', ['', '-h', 'help']],
    ['work --help', ['help work', 'work help', '-h work']],
    ['work run --help', ['help work run', 'work run a --froce -h', '--project-root /missing work run -h']],
  ])('has other spellings for %s', async (argv, others) => {
    for (const other of others) expect(await printed(other)).toBe(await printed(argv));
  });

  it('names every parent at the third level', async () => {
    expect(await printed('work notes --help')).toContain('Usage: assay work notes COMMAND\n\nCommands:\n  add  Add a');
    expect(await printed('work notes add --help')).toContain('Usage: assay work notes add TEXT\n');
  });

  it('and the version come as JSON too', async () => {
    expect(await printed('--version')).toBe('1.2.3\n');
    expect(await callJson('--version')).toMatchObject({ ok: true, version: '1.2.3' });
    expect(`${(await callJson('work --help')).help}\n`).toBe(await printed('work --help'));
  });
});

describe('completions', () => {
  it.each([
    ['wo', ['work']],
    ['work r', ['record-ci', 'run']],
    ['--json work s', ['show']],
    ['work notes a', ['add']],
    ['work notes add --j', ['--json']],
    ['work run a --re', ['--review-budget']],
    ['work run --force --no', ['--note']],
    ['work run --mode ', ['lite', 'heavy']],
    ['work run --brief package.j', ['package.json']],
    ['work show --', ['--project-root', '--json', '--help']],
    ['work record-ci --v', ['--version']],
  ])('in bash, of `assay %s`', async (line, offered) => {
    const ask = `COMP_WORDS=("$@"); COMP_CWORD=$(($# - 1)); _assay_bash_completions assay; echo "\${COMPREPLY[*]}"`;
    const input = `${await printed('completions bash')}\n${ask}`;
    const reply = execFileSync('bash', ['-s', 'assay', ...line.split(' ')], { input, encoding: 'utf8' });
    expect(reply.trim().split(' ')).toEqual(offered);
  });

  it.each([
    ['zsh', "'--note[A note]:", /'--(wizard|log-level|version|completions)\[/g],
    ['fish', '-l note -r', / -l (wizard|log-level|version|completions) /g],
  ])('in %s, offer the flags that exist and no others', async (shell, takesValue, contested) => {
    const script = await printed(`completions ${shell}`);
    expect(script).toContain(takesValue);
    expect([...script.matchAll(contested)].map(([, name]) => name)).toEqual(['version', 'wizard', 'log-level']);
  });

  it('in zsh, go on after an argument', async () => {
    expect(await printed('completions zsh')).toContain("'*:ARGUMENT:_default' && ret=0");
  });
});
