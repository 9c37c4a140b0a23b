import picomatch from 'picomatch';
import { expect, test } from 'vitest';
import { detectCommands, manifestsAmong } from '../../../src/core/detect/commands.ts';
import { pnpmPackages } from '../../../src/core/detect/node-package.ts';
import { detectPreCommit } from '../../../src/core/detect/pre-commit.ts';
import { dropsPythonPath, versionFilesOf } from '../../../src/core/detect/python.ts';
import { planSetup, SETUP_INPUT_GLOBS } from '../../../src/core/detect/setup-plan.ts';
import { workIdFrom } from '../../../src/core/documents/work-id.ts';

const manifest = (fields) => ({
  'package.json': JSON.stringify({ scripts: { test: 'vitest' }, devDependencies: { vitest: '3' }, ...fields }),
});
const empty = (...files) => Object.fromEntries(files.map((file) => [file, '']));
const PLACEHOLDER = { scripts: { test: 'echo "Error: no test specified" && exit 1' }, devDependencies: {} };
const WORKSPACES = { ...manifest({ scripts: {}, workspaces: ['packages/*'] }), 'package-lock.json': '' };
const NO_TEST = "--fail-never -Dtest='*#none' -DfailIfNoTests=false -Dsurefire.failIfNoSpecifiedTests=false";
const member = (folder, fields) => ({ [`${folder}/package.json`]: manifest(fields)['package.json'] });

function sampleOf(files) {
  const paths = Object.keys(files);
  return { paths, texts: Object.fromEntries(manifestsAmong(paths).map((file) => [file, files[file]])) };
}

test.each([
  [{ ...WORKSPACES, ...member('packages/a') }, 'npm test --workspaces --if-present', 'npm ci'],
  [{ ...WORKSPACES, ...member('packages/a/fixture'), ...member('site') }, undefined, 'npm ci'],
  [
    { ...WORKSPACES, ...member('packages/a b'), ...member('packages/c', PLACEHOLDER) },
    "npm test --workspace 'packages/a b'",
    'npm ci',
  ],
  [
    { ...manifest(PLACEHOLDER), ...member('apps/a'), 'pnpm-workspace.yaml': "packages:\r\n  - 'apps/*'\r\n" },
    'pnpm --recursive test',
    'pnpm install --no-lockfile',
  ],
  [{}, undefined, undefined],
  [manifest(), 'npm test', 'npm install --no-package-lock'],
  [{ ...manifest(), ...empty('package-lock.json') }, 'npm test', 'npm ci'],
  [manifest({ devDependencies: {} }), 'npm test', undefined],
  [manifest(PLACEHOLDER), undefined, undefined],
  [{ 'package.json': '{' }, undefined, undefined],
  [{ ...manifest(), ...empty('pnpm-lock.yaml') }, 'pnpm test', 'pnpm install --frozen-lockfile'],
  [{ ...manifest(), ...empty('yarn.lock') }, 'yarn test', 'yarn install --frozen-lockfile'],
  [{ ...manifest({ packageManager: 'yarn@4.1.0' }), ...empty('yarn.lock') }, 'yarn test', 'yarn install --immutable'],
  [{ 'pyproject.toml': 'dev = ["pytest>=8"]', 'uv.lock': '' }, 'uv run --frozen pytest', 'uv sync --frozen'],
  [
    empty('pyproject.toml', 'uv.lock', 'test_a.py'),
    'uv run --frozen --with pytest pytest',
    'uv sync --frozen && uv pip install --python .venv pytest',
  ],
  [{ 'setup.cfg': '[tool:pytest]' }, 'python3 -m pytest', undefined],
  [empty('tests/test_a.py'), 'python3 -m pytest', undefined],
  [{ ...manifest(PLACEHOLDER), ...empty('Cargo.toml') }, 'cargo test', 'cargo fetch'],
  [empty('Cargo.toml', 'Cargo.lock', 'crates/a/Cargo.toml'), 'cargo test --locked', 'cargo fetch --locked'],
  [
    { ...manifest({ scripts: {} }), ...empty('Cargo.toml', 'package-lock.json') },
    'cargo test',
    'npm ci && cargo fetch',
  ],
  [{ ...manifest(), ...empty('Cargo.toml', 'package-lock.json') }, 'npm test', 'npm ci'],
  [
    {
      ...manifest({ scripts: { pretest: 'npm run native', native: 'cargo build', docs: 'go run .', test: 'vitest' } }),
      ...empty('native/Cargo.toml', 'go.mod', 'package-lock.json'),
    },
    'npm test',
    'npm ci && (cd ./native && cargo fetch)',
  ],
  [empty('go.mod', 'vendor/modules.txt'), 'go test ./...', 'go version'],
  [
    {
      Makefile: '# no cargo\ntest:\n\tgo -C "my api" test',
      ...empty('my api/go.mod', 'my api/tools/go.mod', 'testdata/go.mod', 'a/Cargo.toml'),
    },
    'make test',
    "(cd './my api' && go mod download)",
  ],
  [empty('go.mod', 'web/package.json'), 'go test ./...', 'go mod download'],
  [{ Makefile: '.PHONY: all\nlint test: all\n\t./run', 'x/test_a.py': '' }, 'make test', undefined],
  [{ Makefile: 'test := 1\nall:' }, undefined, undefined],
  [empty('pom.xml'), 'mvn -B test', `mvn -B test ${NO_TEST}`],
  [empty('pom.xml', 'mvnw'), './mvnw -B test', `./mvnw -B test ${NO_TEST}`],
  [empty('build.gradle.kts', 'gradlew'), './gradlew test', '(./gradlew test --continue --tests NoSuchTest || true)'],
])('%j is tested by %s after %s', (files, testCommand, setupCommand) => {
  const found = detectCommands(sampleOf(files));
  expect([found.test?.command, found.setup?.command]).toEqual([testCommand, setupCommand]);
});

test.each([
  [empty('go.mod'), true],
  [empty('go.mod', 'vendor/modules.txt'), true],
  [empty('Cargo.toml', 'Cargo.lock'), true],
  [{ Makefile: 'test:\n\tcd api && go test', 'api/go.mod': '' }, true],
  [empty('pyproject.toml', 'uv.lock', 'test_a.py'), true],
  [empty('pom.xml'), false],
  [empty('build.gradle'), false],
])('whether the Setup found for %j serves the next tree is %s', (files, isKept) => {
  const { command } = detectCommands(sampleOf(files)).setup;
  const { installs } = planSetup([{ command, inputs: [] }], '', { paths: Object.keys(files), texts: files });
  expect(installs.length > 0).toBe(isKept);
});

test.each([
  'packages:\n  - apps/*\n  - "my libs/{a,b}"\n',
  "\uFEFFpackages: # ours\r\n# the apps\r\n- 'apps/*' # all\r\n\r\n- my libs/{a,b}",
  "packages: [apps/*, 'my libs/{a,b}']\nonlyBuiltDependencies:\n  - esbuild\n",
  'onlyBuiltDependencies:\n  - esbuild\n"packages":\n  [\n    "apps/*", # all\n    "my libs/{a,b}",\n  ]\n',
])('the packages of pnpm are read from %j', (yaml) => {
  expect(pnpmPackages(yaml)).toEqual(['apps/*', 'my libs/{a,b}']);
});

test('setup inputs are manifests and lockfiles at any depth', () => {
  const isInput = picomatch([...SETUP_INPUT_GLOBS], { dot: true });
  const inputs = ['package.json', 'a/b/Cargo.lock', 'requirements-dev.txt', 'app/build.gradle.kts'];
  expect([...inputs, 'src/a.js', 'README.md'].filter((path) => isInput(path))).toEqual(inputs);
});

const LINTED = manifest({ scripts: { lint: 'eslint .', staged: 'lint-staged' } });
const HUSKY_8 = '#!/usr/bin/env sh\r\n. "$(dirname -- "$0")/_/husky.sh"\r\n\r\nnpm run lint\r\nnpm test\r\n';
const hook = (path, text) => ({ path, text });

test.each([
  [{}, null, undefined],
  [empty('.pre-commit-config.yaml'), hook('/r/.git/hooks/pre-commit', 'stub'), 'pre-commit run --all-files'],
  [{ '.husky/pre-commit': HUSKY_8 }, null, 'npm run lint && npm test'],
  [{ '.husky/pre-commit': 'eslint .' }, null, 'export PATH="$PWD/node_modules/.bin:$PATH"; eslint .'],
  [{ '.husky/pre-commit': '# nothing yet' }, null, undefined],
  [{}, hook('/r/.husky/_/pre-commit', '. "$(dirname "$0")/h"'), undefined],
  [{ '.husky/pre-commit': 'npx lint-staged' }, null, null],
  [{ ...LINTED, '.husky/pre-commit': 'npm run staged' }, null, 'npm run lint'],
  [
    { 'lefthook.yml': 'pre-commit:\n  jobs:\n    - run: ruff {staged_files}' },
    null,
    'lefthook run pre-commit --all-files',
  ],
  [{ 'lefthook.yml': 'pre-push:' }, null, undefined],
  [manifest({ 'simple-git-hooks': { 'pre-commit': 'npx tsc' } }), null, 'npx tsc'],
  [{ '.simple-git-hooks.json': '{"pre-commit": "npx tsc"}' }, null, 'npx tsc'],
  [{ '.githooks/pre-commit': '#!/usr/bin/env python3\nimport lint' }, null, '.githooks/pre-commit'],
  [{}, hook('/r/.git/hooks/pre-commit', 'git diff --cached --check'), null],
  [{}, hook('/my r/.git/hooks/pre-commit', 'make lint || exit 1'), "'/my r/.git/hooks/pre-commit'"],
])('%j with the hook %j is checked by %s', (files, installed, command) => {
  expect(detectPreCommit(sampleOf(files), installed)?.command).toBe(command);
});

test.each([
  ['PYTHONPATH=src pytest', 'PYTHONPATH=src'],
  ['export PYTHONPATH := src', 'PYTHONPATH := src'],
  ['PYTHONPATH=src:$PYTHONPATH pytest', null],
  ['export PYTHONPATH="my src:$(PYTHONPATH)"', null],
  ['# PYTHONPATH=src\npytest', null],
  ['env -u PYTHONPATH pytest', '-u PYTHONPATH'],
  ['.venv/bin/python3 -W error -BI -m pytest', 'python3 -W error -BI'],
  ['$(PYTHON) -E run.py', '$(PYTHON) -E'],
  ['python -m pytest -I | grep -E ok', null],
])('%j drops the Python path by %j', (script, words) => {
  expect(dropsPythonPath(script)).toBe(words);
});

test.each([
  ['Retry failed uploads three times with a delay', 'retry-failed-uploads-three-times'],
  ['Return an error when the file is not in UTF-8', 'return-error-when-file'],
  ['Let quoted CSV fields be in it', 'let-quoted-csv-fields'],
  ['For', 'for'],
])('the work ID for %j ends on no stop word', (task, id) => {
  expect(workIdFrom(task)).toBe(id);
});

test.each([
  ['[tool.hatch]\nbuild.hooks.vcs.version-file = "src/a/_version.py"', ['src/a/_version.py']],
  ["[tool.setuptools_scm]\r\nwrite_to='./a/_v.py'\r\nversion_file = 'a/_v.py'\r\n", ['a/_v.py']],
  ['[tool.setuptools_scm]\n# version_file = "a/_v.py"', []],
  ['version_file = "tracked.py"', []],
  ['version_file = "../outside.py"\nwrite_to = "/etc/a.py"\nversion-file = "a/../../b.py"', []],
])('finds the generated version file in %j', (text, found) => {
  expect(versionFilesOf(sampleOf({ 'pyproject.toml': text, 'tracked.py': '' }))).toEqual(found);
});
