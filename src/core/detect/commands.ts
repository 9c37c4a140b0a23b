import { nodePackage } from './node-package.ts';
import { HOOK_MANIFESTS } from './pre-commit.ts';
import { type Detected, type Ecosystem, MAKEFILES, type Sample, trackedFilesOf } from './repository.ts';

const PYTEST_HOSTS = ['pyproject.toml', 'setup.cfg', 'tox.ini', 'requirements.txt', 'requirements-dev.txt'];

const MANIFESTS = new Set(['package.json', ...PYTEST_HOSTS, ...MAKEFILES, ...HOOK_MANIFESTS]);

/** The files whose text detection needs, relative to the project root. */
export const manifestsAmong = (paths: ReadonlyArray<string>): ReadonlyArray<string> =>
  paths.filter((path) => MANIFESTS.has(path) || path.endsWith('/package.json'));

/** A build tool that fetches what it needs by itself. `better` is a file which, if tracked, changes the command. */
const tool =
  (manifests: ReadonlyArray<string>, command: string, better?: readonly [file: string, command: string]): Ecosystem =>
  ({ first }) => {
    const manifest = first(...manifests);
    if (!manifest) return {};
    return better && first(better[0])
      ? { test: { command: better[1], because: `${manifest} and ${better[0]} are tracked` } }
      : { test: { command, because: `${manifest} is tracked` } };
  };

const pytest: Ecosystem = ({ first, text }) => {
  const file = first('pytest.ini', 'conftest.py') ?? PYTEST_HOSTS.find((host) => /\bpytest\b/.test(text(host)));
  return file ? { test: { command: 'python3 -m pytest', because: `${file} points to pytest` } } : {};
};

const pythonTests: Ecosystem = ({ paths }) => {
  const file = paths.find((path) => /(^|\/)(test_[^/]*|[^/]*_test)\.py$/.test(path));
  return file ? { test: { command: 'python3 -m pytest', because: `${file} is a Python test` } } : {};
};

const uv: Ecosystem = (repository) => {
  const project = repository.text('pyproject.toml');
  const locked = repository.first('uv.lock');
  if (!locked && !/^\[tool\.uv[\].]/m.test(project)) return {};
  const because = locked ? 'uv.lock is tracked' : 'pyproject.toml has a tool.uv table';
  const hasTests = pytest(repository).test ?? pythonTests(repository).test;
  const withPytest = /["']pytest\b/.test(project) ? '' : ' --with pytest';
  // Test tools often lie in an extra, which uv installs only when asked.
  const extra = /^\[project\.optional-dependencies\]/m.test(project) && !/^\[dependency-groups\]/m.test(project);
  const flags = `${locked ? ' --frozen' : ''}${extra ? ' --all-extras' : ''}`;
  return {
    test: hasTests && { command: `uv run${flags}${withPytest} pytest`, because },
    setup: { command: `uv sync${flags}`, because },
  };
};

const make: Ecosystem = ({ first, text }) => {
  const file = first(...MAKEFILES);
  const targets = text(file ?? '')
    .split('\n')
    .flatMap((line) => /^([\w.-][\w. -]*)::?(?![:=])/.exec(line)?.[1]?.split(' ') ?? []);
  const target = ['test', 'tests', 'check'].find((name) => targets.includes(name));
  return target ? { test: { command: `make ${target}`, because: `${file} has a ${target} target` } } : {};
};

/** The first that finds a test command wins. */
const ECOSYSTEMS: ReadonlyArray<Ecosystem> = [
  nodePackage,
  tool(['Cargo.toml'], 'cargo test', ['Cargo.lock', 'cargo test --locked']),
  tool(['go.mod'], 'go test ./...'),
  uv,
  pytest,
  tool(['pom.xml'], 'mvn -B test', ['mvnw', './mvnw -B test']),
  tool(['build.gradle', 'build.gradle.kts', 'settings.gradle', 'settings.gradle.kts'], 'gradle test', [
    'gradlew',
    './gradlew test',
  ]),
  make,
  pythonTests,
];

export interface Commands {
  readonly test: Detected | null;
  readonly setup: Detected | null;
}

/** How a project is tested and set up. */
export function detectCommands(sample: Sample): Commands {
  const repository = trackedFilesOf(sample);
  const found = ECOSYSTEMS.map((ecosystem) => ecosystem(repository));
  const tested = found.find(({ test }) => test);
  return { test: tested?.test ?? null, setup: tested?.setup ?? found.find(({ setup }) => setup)?.setup ?? null };
}
