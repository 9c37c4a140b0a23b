import { describe, expect, it } from 'vitest';
import { invocationsIn } from '../../../src/core/shell/invocations.ts';
import { UNKNOWN } from '../../../src/core/shell/paths.ts';
import { matchesPattern } from '../../../src/core/shell/pattern.ts';

const read = (line) => invocationsIn(line, { cwd: '/repo', home: '/home/ada' });
const npmIn = (line) => read(line).findLast(({ program }) => program === 'npm');

it('gives the programs in the order in which they run', () => {
  const line = 'A=$(date) sudo ./bin/make all | tee "$(mktemp)" && bash -c "npx jest@29"';
  expect(read(line).map(({ program }) => program)).toEqual(['date', 'make', 'mktemp', 'tee', 'jest']);
});

it.each([
  [`npm 'a b' "c"d e\\ f ''`, ['a b', 'cd', 'e f', '']],
  ['npm ~/a "~" $HOME', ['/home/ada/a', '~', '/home/ada']],
  ['a="b c"; npm $a "$a"', ['b', 'c', 'b c']],
  ['a=; npm $a "$a"', ['']],
  ['npm a{b,c}d *.ts', ['abd', 'acd', '*.ts']],
  ['npm $other/a "$(date)"', [`${UNKNOWN}/a`, UNKNOWN]],
  ['a=1 true; (a=2); npm $a', [UNKNOWN]],
  ['f() { npm "$@"; }; f "a b" c', ['a b', 'c']],
])('expands %s', (line, words) => {
  expect(npmIn(line).words).toEqual(words);
});

it.each([
  ['cd a && cd ../b/c; npm test', '/repo/b/c'],
  ['(cd a); npm test', '/repo'],
  ['cd a & npm test', '/repo'],
  ['env -C a true; npm test', '/repo'],
  ['env -C a npm test', '/repo/a'],
  ['bash -c "cd a"; npm test', '/repo'],
  ['cd "$other"; npm test', null],
  ['cd "$other"; cd /a; npm test', '/a'],
])('follows the folder in %s', (line, cwd) => {
  expect(npmIn(line).cwd).toBe(cwd);
});

it('keeps redirections and input', () => {
  expect(npmIn('sudo npm x > a 2>&1 2>> b <<-E\n\thi $HOME\n\tE')).toMatchObject({
    outputs: [
      { path: 'a', appends: false },
      { path: 'b', appends: true },
    ],
    input: 'hi /home/ada\n',
  });
});

describe('a failure', () => {
  const STATUSES = {
    decides: [
      ...['npm test', 'cd a; npm test', 'npm test && echo ok', 'ls | npm test', 'time npm test', 'out=$(npm test)'],
      ...['set -e; npm test; echo ok', 'set -o pipefail; npm test | tail', 'set -euo pipefail\nnpm test | tail\nls'],
      ...['npm test || exit 1; ls', 'npm test || { echo no; exit 2; }', 'npm test || false', 'npm test; exit $?'],
      ...['npm test; s=$?; ls; exit $s', 'bash -ec "npm test; ls"', '(npm test) > log', 'timeout 60 npm test'],
      ...['if npm test; then ls; else exit 1; fi', 'f() { npm test; }; f'],
    ],
    piped: ['npm test | tail', 'npm test 2>&1 | tee log && ls', 'set -o pipefail; bash -c "npm test | tail"'],
    lost: [
      ...['npm test || true', 'npm test; echo x', 'npm test &', '! npm test', 'npm test && ls || echo no'],
      ...['npm test | tail; ls', 'npm test || exit 0', 'npm test || { echo no; exit; }', 'echo $(npm test)'],
      ...['set -e; npm test || true', 'set -e; npm test && ls; ls', 'set -e; set +e; npm test; ls'],
      ...['if npm test; then ls; fi', '(npm test || exit 1); ls', 'bash -c "npm test" || true', 'export a=$(npm test)'],
      ...['for d in */; do npm test; done', 'find . -exec npm test \\;', 'set -e; { npm test; ls; } || true'],
    ],
  };

  it.each(Object.entries(STATUSES))('is told when it %s', (status, lines) => {
    expect(lines.filter((line) => npmIn(line).status !== status)).toEqual([]);
  });
});

it.each([
  ['ls && npm test', true],
  ['ls || true; npm test', true],
  ['ls || exit 1; npm test', true],
  ['ls || ls && npm test', true],
  ['true || npm test', false],
  ['ls && npm test; ls', false],
  ['exit 0; npm test', false],
  ['(exit 1; npm test); ls', false],
  ['if ls; then npm test; fi', false],
])('knows whether %s surely ran it', (line, certain) => {
  expect(npmIn(line).certain).toBe(certain);
});

it.each([
  ['terraform destroy', '/opt/terraform destroy -auto-approve', true],
  ['terraform destroy', 'terraform plan destroy', false],
  ['kubectl delete', 'kubectl -n prod delete pod a', true],
  ['npm publish', 'npm run publish', false],
  ['npm run test:*', 'npm run test:unit', true],
  ['npm test', 'npm tests', false],
  ['make *', 'make', true],
  ['git commit --no-verify', 'git -C a commit -m x --no-verify', true],
  ['git commit --no-verify', 'git commit -m x', false],
  ['rm -rf', 'rm -f -r a', true],
  ['deploy --env=prod', 'deploy --env prod', true],
  ['deploy --env prod', 'deploy --env=test', false],
  ['sudo', 'sudo ls', true],
  ['npx jest', 'CI=1 npx jest a', true],
  ['CI=1 jest', 'npx jest', true],
  ['./scripts/check.sh', '/repo/scripts/check.sh', true],
  ['scripts/check.sh', './other/check.sh', false],
  ['./scripts/check.sh', 'bash scripts/check.sh', true],
  ['psql -c "drop *"', "psql -c 'drop table a'", true],
  ['', 'ls', false],
])('pattern %s against %s', (pattern, line, matches) => {
  expect(matchesPattern(read(line)[0], pattern)).toBe(matches);
});
