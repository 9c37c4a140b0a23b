import { describe, expect, it } from 'vitest';
import { wordsAfter } from '../../src/commands/frame/command.ts';
import { helpFor } from '../../src/commands/frame/help.ts';
import { meantCommand, route } from '../../src/commands/frame/parse.ts';
import { ASSAY_CATALOGUE, NAMES } from './fixtures/assay.ts';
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

      Usage: assay COMMAND [--project-root DIR] [--json] [--help] [--version]

      Start here:
        work run  Run a work

      More commands:
        Other  work, say, fail, flood, wait, ask, completions

      Example:
        assay work run fix-parser --force

      \`assay help COMMAND\` shows usage and an example.
      "
    `);
  });

  it("shows a command's usage, flags and example", async () => {
    expect(await printed('work run --help')).toMatchInlineSnapshot(`
      "Run a work

      Usage: assay work run ID [EXTRA] [--force] [--note TEXT] [--tag TAG]...
                            [--review-budget N] [--mode lite|heavy] [--brief FILE]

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

describe("Assay's own help", () => {
  const root = helpFor(ASSAY_CATALOGUE, '');

  it('fits 24 lines, and names exactly the first words that exist', () => {
    expect(root.split('\n').length).toBeLessThanOrEqual(24);
    const topics = /More commands:\n(.*?)\n\n/s.exec(root)[1].split('\n');
    const named = [...ASSAY_CATALOGUE.featured, ...topics.flatMap((line) => line.split(/ {2,}/).at(-1).split(', '))];
    expect(new Set(named.map((name) => name.split(' ')[0]))).toEqual(new Set(wordsAfter(ASSAY_CATALOGUE, '')));
  });

  it('has a summary, an example and 80 columns on every page', () => {
    for (const name of ['', ...NAMES]) {
      const page = helpFor(ASSAY_CATALOGUE, name);
      const example = /^Example:\n(.*)/m.exec(page)?.[1];
      expect(example, name).toContain(`assay ${name}`);
      expect(page, name).not.toMatch(/^Usage/);
      // An example stays on one line, to be copied.
      expect(page.replace(example, ''), name).not.toMatch(/.{81}/);
    }
  });
});

it.each([
  ['merge', 'branch merge'],
  ['mrege', 'branch merge'],
  ['work merge', 'branch merge'],
  ['inspect', 'work inspect'],
  ['run', 'work run'],
  ['run campaign', 'campaign run'],
  ['wrok run', 'work run'],
  ['campain stauts', 'campaign status'],
  ['campaign archive', 'campaign change archive'],
  ['campaign check', 'campaign checkpoint'],
  ['Status', 'status'],
  ['version', '--version'],
  ['work hlep', 'help work'],
  ['xylophone', undefined],
  ['work xylophone', undefined],
])('`assay %s` suggests %s', (line, meant) => {
  const { name, next, rest } = route(ASSAY_CATALOGUE, line.split(' '));
  expect(meantCommand(ASSAY_CATALOGUE, name, next, rest.slice(1))).toBe(meant);
});
