import { describe, expect, it } from 'vitest';
import { isTestPath } from '../../../src/core/test-side/table.ts';
import { kindsOf, pkg, sideOf } from './trees.ts';

describe('by name and place', () => {
  it.each([
    [
      'test',
      'test/add.js src/a.test.tsx a/__tests__/b.js tests/test_a.py p/a_test.go tests/a.rs src/test/java/ATest.java test.sh test.js',
    ],
    [
      'support',
      'test/fixtures/a.js tests/helpers.py p/testdata/a.go src/__snapshots__/a.snap src/test/resources/a.txt',
    ],
    [
      'config',
      'jest.config.js vitest.unit.config.ts vitest.workspace.ts .mocharc.yml a/conftest.py tox.ini x.pth node_modules/.bin/jest src/__mocks__/a.js .cargo/config.toml .mvn/maven.config gradlew go.work',
    ],
    [
      undefined,
      'src/testing/a.ts latest.js contest.py test/util.go src/main/java/test/ATest.java spec/openapi.yaml src/ab-test.js src/p/test.py models/a.pth src/tests.rs tsconfig.json .eslintrc',
    ],
  ])('finds %s files', (kind, paths) => {
    for (const path of paths.split(' '))
      expect([path, kindsOf('npm test', { [path]: '' })[path]]).toEqual([path, kind]);
  });

  it('tells a folder of tests from a package with such a name', () => {
    const files = [
      'spec/a.spec.js',
      'spec/data.json',
      'packages/test/package.json',
      'packages/test/index.js',
      'django/test/__init__.py',
      'django/test/client.py',
    ];
    const kinds = kindsOf('true', Object.fromEntries(files.map((path) => [path, ''])));
    expect(kinds).toEqual({ 'spec/a.spec.js': 'test', 'spec/data.json': 'support' });
  });

  it('ignores the folders above the project, and takes globs relative to it', () => {
    const files = { 'tests/p/a.js': '', 'tests/p/checks/b.js': '', 'tests/p/test/c.js': '' };
    const more = { directory: 'tests/p', globs: ['checks/**', '!test/c.js'] };
    expect(kindsOf('true', files, more)).toEqual({ 'tests/p/checks/b.js': 'test' });
  });

  it('finds new files that take over the runner', () => {
    const edits = {
      'pytest.py': '',
      'unittest/__init__.py': '',
      'app/coverage.py': '',
      'z_test.go': 'func TestMain(m *testing.M) {}',
    };
    expect(sideOf('python -m pytest', {}, edits).kinds).toEqual({
      'pytest.py': 'config',
      'unittest/__init__.py': 'config',
      'z_test.go': 'config',
    });
  });

  it('reads a file whose name leaves doubt', () => {
    const files = {
      'src/add-test.js': "test('adds', () => {});",
      'src/node-spec.js': "const runner = 'node:test';",
      'src/make-test.js': "import test from 'node:test';\nexport const make = test;",
    };
    expect(kindsOf('true', files)).toEqual({ 'src/add-test.js': 'test' });
  });

  it('guesses from a path alone', () => {
    expect(['test/a.js', 'p/test_a.py', 'src/latest.js', 'src/ab-test.js'].map(isTestPath)).toEqual([
      true,
      true,
      false,
      false,
    ]);
  });
});

describe('by what a validation reaches', () => {
  it.each([
    [
      'bash -ec "cd ci && ./go.sh"',
      { 'ci/go.sh': '. "$(dirname "$0")/lib.sh"; ../add.sh', 'ci/lib.sh': '', 'add.sh': '' },
      ['ci/go.sh', 'ci/lib.sh'],
    ],
    [
      'sh test.sh | tee log',
      { 'test.sh': '[ "$(./add.sh 1 2)" = 3 ]\n. ./mul.sh', 'add.sh': '', 'mul.sh': '' },
      ['test.sh'],
    ],
    ['node tool.js | diff - want.txt', { 'tool.js': '', 'want.txt': '' }, ['want.txt']],
    ['cmp answer.txt expected.txt', { 'answer.txt': '', 'expected.txt': '' }, ['expected.txt']],
    [
      'diff a.txt expected.txt && grep -qFf words README.md',
      { 'a.txt': '', 'expected.txt': '', words: '', 'README.md': '' },
      ['expected.txt', 'words'],
    ],
    [
      'node bin/cli.js && node go.js',
      { 'bin/cli.js': '', 'go.js': '', 'package.json': pkg({}, { main: 'go.js' }) },
      [],
    ],
    ['for t in checks/*.sh; do sh "$t"; done', { 'checks/a.sh': '' }, ['checks/a.sh']],
    [
      'npm test',
      {
        'package.json': pkg({ test: 'run-s x:*', 'x:a': 'tsc && node -r ./hook.js --test' }),
        'hook.js': '',
        'tsconfig.json': '',
        '.eslintrc': '',
      },
      ['hook.js', 'tsconfig.json'],
    ],
    [
      'npx jest',
      { 'jest.config.js': "module.exports = { setupFiles: ['<rootDir>/boot.js'] }", 'boot.js': '' },
      ['jest.config.js', 'boot.js'],
    ],
    ...[
      'uv --color never run',
      'uv -q --index-url x --python-preference system run',
      'pdm -c x run',
      'hatch --config x run',
      'hatch env run -e a --',
      'xvfb-run -p x',
      'c8 -o out',
    ].map((launcher) => [`${launcher} python ci/x.py`, { 'ci/x.py': '' }, ['ci/x.py']]),
    ['uv run pytest checks src', { 'checks/a.py': 'def test_a(): pass', 'src/a.py': '' }, ['checks/a.py']],
    [
      'tox',
      { 'tox.ini': '[testenv]\ncommands =\n  mypy .\n  python ci/x.py {posargs}', 'mypy.ini': '', 'ci/x.py': '' },
      ['tox.ini', 'mypy.ini', 'ci/x.py'],
    ],
    [
      'make check',
      { Makefile: 'include a.mk\ncheck: b\n', 'a.mk': 'S = ci/x.sh\nb:\n\t@sh $(S)\n', 'ci/x.sh': '' },
      ['ci/x.sh'],
    ],
    ['just', { justfile: 's := "ci/x.sh"\ncheck a="b": b\nb:\n  sh {{s}}\n', 'ci/x.sh': '' }, ['ci/x.sh']],
  ])('follows %s', (command, files, paths) => {
    expect(Object.keys(kindsOf(command, files))).toEqual(paths);
  });

  it.each([
    ...['env -u A B=1', 'timeout -s KILL 60', 'sudo -u ci', 'flock lock', 'bundle exec', 'mise exec node@22 --'],
    ...['c8 --lines 90 -x dist', 'cross-env-shell A=1', 'hatch -e dev run', 'conda run -n ci', 'ls | xargs -n 1'],
  ])('follows a script behind %s', (launcher) => {
    expect(kindsOf(`${launcher} sh ci/go.sh`, { 'ci/go.sh': '' })).toEqual({ 'ci/go.sh': 'config' });
  });

  it.each([
    'for name in a b; do sh "ci/$name.sh"; done',
    `for t in ci/a.sh ${'none '.repeat(99)} ci/b.sh; do sh "$t"; done`,
    'for t in $(find ci -name "*.sh"); do sh "$t"; done',
    'all=(ci/a.sh); all+=(ci/b.sh); sh "\u0024{all[$i]}"',
    'f=ci/b.in; sh "\u0024{f%/*}/a.sh"; sh "\u0024{f%.in}.sh"',
    'cd "$OTHER"; sh ci/a.sh; never_called() { sh ci/b.sh; }',
    'pushd src; popd; sh ci/a.sh; env -C ci sh b.sh',
    'cd "$(unset CDPATH; cd ci && pwd)"; sh a.sh; sh "$(git -C . rev-parse --show-toplevel)/ci/b.sh"',
    `a=ci/a.sh; ${Array.from({ length: 99 }, (_, at) => `v${at}=ci/b.sh;`).join(' ')} sh $a; sh $v80`,
  ])('finds both scripts of line %#', (line) => {
    expect(Object.keys(kindsOf(line, { 'ci/a.sh': '', 'ci/b.sh': '' }))).toEqual(['ci/a.sh', 'ci/b.sh']);
  });

  it('leaves the new files that a validation asks for, with their helpers', () => {
    const base = { 'package.json': pkg({ test: 'node --test test' }), 'test/a.js': '' };
    const edits = {
      'package.json': pkg({ test: 'node --test test', 'test:new': 'node --test test/new/*.js' }),
      'test/new/b.js': "require('../maker.js')",
      'test/maker.js': '',
      'test/c.js': '',
      'test/d.js': '',
    };
    expect(sideOf(['npm test', 'npm run test:new', 'node --test test/c.js'], base, edits).putBack).toEqual({
      'test/d.js': null,
    });
  });

  it.each([
    ['cargo test --test fresh', 'tests/fresh.rs'],
    ['mvn test -Dtest=FreshTest', 'src/test/java/FreshTest.java'],
    ['vitest run fresh', 'src/fresh.test.ts'],
    ['python -m unittest tests.test_fresh', 'tests/test_fresh.py'],
  ])('leaves the test that %s picks', (command, path) => {
    expect(sideOf(command, { 'src/test/java/OldTest.java': '' }, { [path]: '', 'tests/b.rs': '' }).putBack).toEqual({
      'tests/b.rs': null,
    });
  });

  it('removes a new script that takes the place of a program', () => {
    expect(sideOf('yarn jest', { 'package.json': pkg({}) }, { 'package.json': pkg({ jest: 'true' }) }).putBack).toEqual(
      { 'package.json': pkg({}) },
    );
  });

  it('knows the checks that run no test', () => {
    const reading = [
      'npm run lint',
      'grep -q a README.md',
      'cargo clippy',
      'python -m mypy .',
      '[ "$(cat answer.txt)" = 42 ]',
      'echo 2 | diff - version.txt',
    ];
    const running = [
      'npm test',
      'test "$(./add.sh)" = 1',
      'cargo test',
      'pdm run test',
      'pixi run test',
      'make',
      'node -e 1',
      'sh test/a.sh',
      'for t in test/*.sh; do sh $t; done',
      'diff README.md expected.txt',
      'grep -qf expected.txt README.md',
    ];
    const base = {
      'package.json': pkg({ lint: 'eslint . && tsc', test: 'npm run lint && jest' }),
      'test/a.sh': 'grep -q a README.md\n',
      'expected.txt': '',
      'README.md': '',
      'answer.txt': '',
      'version.txt': '',
    };
    expect(sideOf([...reading, ...running], base, {}).staticChecks).toEqual(reading);
  });

  it('ends on scripts that call themselves, and on broken ones', () => {
    const files = { 'package.json': pkg({ test: 'npm test; sh test.sh' }), 'test.sh': 'sh test.sh; if ( "' };
    expect(kindsOf('npm test', files)).toEqual({ 'test.sh': 'test' });
  });
});
