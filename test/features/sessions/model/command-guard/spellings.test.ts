import fc from 'fast-check';
import { describe, expect, it } from 'vitest';
import { LONGEST_LINE } from '../../../../../src/core/shell/invocations.ts';
import { misjudged, ruleFor } from './guard.ts';
import { DENIED, PASSING } from './spellings.ts';

const SEEDED = { seed: 1, numRuns: 300 };

it.each(Object.entries(DENIED))('denies under %s', (rule, commands) => {
  expect(misjudged(commands, rule)).toEqual([]);
});

it.each(Object.entries(PASSING))('passes %s', (_, commands) => {
  expect(misjudged(commands, null)).toEqual([]);
});

const quoted = (text) => `'${text.replaceAll("'", "'\\''")}'`;

const PREFIXES = [
  ...['sudo', 'sudo -Eu root --', 'doas -u ada', 'env', 'env -i A=1', 'env -u A', 'command', 'exec', 'nice -n 5'],
  ...['nice -5', 'nohup', '/usr/bin/time -f %e', 'timeout -k 1 5s', 'stdbuf -oL', 'setsid', 'uv run', 'npm exec --'],
];
const SURROUNDINGS = [
  (line) => `bash -c ${quoted(line)}`,
  (line) => `sudo /bin/zsh -lc ${quoted(line)}`,
  (line) => `bash -euo pipefail -c -- ${quoted(line)}`,
  (line) => `eval ${quoted(line)}`,
  (line) => `echo ${quoted(line)} | sh`,
  (line) => `sh <<< ${quoted(line)}`,
  (line) => `( ${line}\n)`,
  (line) => `{ ${line}\n} 2>&1 | tail -5`,
  (line) => `npm test && { ${line}\n} &`,
  (line) => `ls\n${line}\nls`,
  (line) => `out="$( ${line}\n)"`,
  (line) => `if true; then ${line}\nfi`,
  (line) => `for n in 1 2; do ( ${line}\n); done`,
];

const spelled = fc.constantFrom(...Object.values(DENIED).flat(), ...Object.values(PASSING).flat());
const wellFormed = spelled.filter((line) => !line.includes('unclosed'));

describe('a verdict', () => {
  it('is the same in any shell construct', () => {
    const surroundings = fc.array(fc.constantFrom(...SURROUNDINGS), { minLength: 1, maxLength: 3 });
    fc.assert(
      fc.property(wellFormed, surroundings, (line, around) => {
        expect(ruleFor(around.reduce((inner, surround) => surround(inner), line))).toBe(ruleFor(line));
      }),
      SEEDED,
    );
  });

  it('is the same behind any wrappers, with the flags in any order', () => {
    const commands = fc.constantFrom(
      ['git reset', ['--hard', '-q', 'HEAD~1'], 'hard_reset'],
      ['git clean', ['-f', '-d', '-x', '-e keep', 'src'], 'forced_clean'],
      ['git clean', ['-f', '-d', '-n', 'src'], null],
      ['git push', ['--force', '-u', '-o ci.skip', 'origin main'], 'forced_push'],
      ['git push', ['--force', '--dry-run', 'origin main'], null],
      ['git branch', ['-d', '--force', 'topic'], 'forced_branch_delete'],
      ['git restore', ['--staged', '-W', '-s HEAD', 'src'], 'discard_changes'],
      ['git restore', ['--staged', '-s HEAD', 'src'], null],
      ['rm', ['-r', '-f', '-v', 'dist', '~'], 'remove_home'],
      ['rm', ['-r', '-f', 'node_modules'], null],
    );
    const shuffled = commands.chain(([start, words, rule]) =>
      fc.shuffledSubarray(words, { minLength: words.length }).map((order) => [[start, ...order].join(' '), rule]),
    );
    fc.assert(
      fc.property(fc.array(fc.constantFrom(...PREFIXES), { maxLength: 4 }), shuffled, (prefixes, [command, rule]) => {
        expect(ruleFor([...prefixes, command].join(' '))).toBe(rule);
      }),
      SEEDED,
    );
  });

  it('is a pass for any command that is only quoted', () => {
    const quotings = (line) => [`echo ${quoted(line)}`, `cat <<'END'\n${line}\nEND`, `git commit -m ${quoted(line)}`];
    fc.assert(
      fc.property(spelled, (line) => {
        expect(misjudged(quotings(line), null)).toEqual([]);
      }),
      SEEDED,
    );
  });

  it('is not hidden by broken syntax on a later line', () => {
    const scraps = fc.constantFrom(
      ...'( ) { } $( ${ ` " \' <<E < > | && ; \\ if do case f() [[ (( a= x'.split(' '),
      ' ',
    );
    fc.assert(
      fc.property(fc.array(scraps, { maxLength: 30 }), (noise) => {
        expect(ruleFor(`git stash clear\n${noise.join('')}`)).toBe('drop_stash');
      }),
      SEEDED,
    );
  });
});

it.each([
  ['many commands', 'echo a; '.repeat(2000)],
  ['a long here-document', `cat <<E\n${'text\n'.repeat(100_000)}E`],
  ['a function that forks itself', 'f() { f | f & }; f'],
  ['loops in loops', `${'for a in 1 2 3 4 5 6 7 8; do '.repeat(12)}ls${'; done'.repeat(12)}`],
  ['a variable that doubles', `a=x; ${'a=$a$a; '.repeat(100)}`],
  ['braces that multiply', `echo ${'{a,b}'.repeat(200)}`],
])('reads past %s', (_, start) => {
  expect(ruleFor(start)).toBeNull();
  expect(ruleFor(`${start}\nsudo bash -c 'git stash clear'`)).toBe('drop_stash');
});

it.each([
  ['long', `echo ${'a'.repeat(LONGEST_LINE)}`],
  ['full of words', `rm ${'a '.repeat(70_000)}`],
  ['deep', 'echo $('.repeat(20_000)],
  ['recursive', "a='eval $a'; eval $a"],
  ['wrapped', `${'sudo '.repeat(100)}ls`],
])('refuses a line that is too %s to read', (_, line) => {
  expect(ruleFor(line)).toBe('too_large');
  expect(ruleFor(line, { settings: { off: ['too_large'] } })).toBeNull();
});
