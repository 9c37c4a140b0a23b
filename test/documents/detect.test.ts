import picomatch from 'picomatch';
import { expect, test } from 'vitest';
import { detectCommands, MANIFESTS } from '../../src/core/detect/commands.ts';
import { SETUP_INPUT_GLOBS } from '../../src/core/detect/setup-inputs.ts';

const manifest = (fields) => ({
  'package.json': JSON.stringify({ scripts: { test: 'vitest' }, devDependencies: { vitest: '3' }, ...fields }),
});
const empty = (...files) => Object.fromEntries(files.map((file) => [file, '']));
const PLACEHOLDER = { scripts: { test: 'echo "Error: no test specified" && exit 1' }, devDependencies: {} };

test.each([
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
  [empty('pyproject.toml', 'uv.lock', 'test_a.py'), 'uv run --frozen --with pytest pytest', 'uv sync --frozen'],
  [{ 'setup.cfg': '[tool:pytest]' }, 'python3 -m pytest', undefined],
  [empty('tests/test_a.py'), 'python3 -m pytest', undefined],
  [{ ...manifest(PLACEHOLDER), ...empty('Cargo.toml') }, 'cargo test', undefined],
  [empty('go.mod', 'web/package.json'), 'go test ./...', undefined],
  [{ Makefile: '.PHONY: all\nlint test: all\n\t./run', 'x/test_a.py': '' }, 'make test', undefined],
  [{ Makefile: 'test := 1\nall:' }, undefined, undefined],
  [empty('pom.xml'), 'mvn -B test', undefined],
  [empty('pom.xml', 'mvnw'), './mvnw -B test', undefined],
  [empty('build.gradle.kts', 'gradlew'), './gradlew test', undefined],
])('%j is tested by %s after %s', (files, testCommand, setupCommand) => {
  const texts = Object.fromEntries(Object.entries(files).filter(([file]) => MANIFESTS.includes(file)));
  const found = detectCommands({ paths: Object.keys(files), texts });
  expect([found.test?.command, found.setup?.command]).toEqual([testCommand, setupCommand]);
});

test('setup inputs are manifests and lockfiles at any depth', () => {
  const isInput = picomatch([...SETUP_INPUT_GLOBS], { dot: true });
  const inputs = ['package.json', 'a/b/Cargo.lock', 'requirements-dev.txt', 'app/build.gradle.kts'];
  expect([...inputs, 'src/a.js', 'README.md'].filter((path) => isInput(path))).toEqual(inputs);
});
