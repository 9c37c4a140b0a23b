import { builtWith, CARGO, fetchesFor, GO, GRADLE, MAVEN } from './build-tools.ts';
import { nodePackage, packageAt } from './node-package.ts';
import { HOOK_MANIFESTS } from './pre-commit.ts';
import {
  type Detected,
  type Ecosystem,
  MAKEFILES,
  type Sample,
  type TrackedFiles,
  trackedFilesOf,
} from './repository.ts';

const PYTEST_HOSTS = ['pyproject.toml', 'setup.cfg', 'tox.ini', 'requirements.txt', 'requirements-dev.txt'];

const MANIFESTS = new Set(['package.json', ...PYTEST_HOSTS, ...MAKEFILES, ...HOOK_MANIFESTS]);

/** The files whose text detection needs, relative to the project root. */
export const manifestsAmong = (paths: ReadonlyArray<string>): ReadonlyArray<string> =>
  paths.filter((path) => MANIFESTS.has(path) || path.endsWith('/package.json'));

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
  // `--with` asks no index for a package that the environment has.
  const addPytest = hasTests && withPytest ? ' && uv pip install --python .venv pytest' : '';
  return {
    test: hasTests && { command: `uv run${flags}${withPytest} pytest`, because },
    setup: { command: `uv sync${flags}${addPytest}`, because },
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
  builtWith(CARGO),
  builtWith(GO),
  uv,
  pytest,
  builtWith(MAVEN),
  builtWith(GRADLE),
  make,
  pythonTests,
];

export interface Commands {
  readonly test: Detected | null;
  readonly setup: Detected | null;
}

/** A command, with the package scripts and the Makefile that it leads to. */
function scriptsBehind(repository: TrackedFiles, command: string): string {
  const scripts = packageAt(repository, 'package.json')?.scripts ?? {};
  // A set visits what is added to it on the way.
  const lines = new Set([command]);
  for (const line of lines) {
    const names = /\b(?:npm|pnpm|yarn)\b/.test(line) ? (line.match(/[\w:-]+/g) ?? []) : [];
    for (const script of names.flatMap((name) => [scripts[`pre${name}`], scripts[name]])) {
      if (typeof script === 'string') lines.add(script);
    }
    if (/\bmake\b/.test(line)) lines.add(repository.text(repository.first(...MAKEFILES) ?? ''));
  }
  return [...lines].join('\n');
}

/** How a project is tested and set up. */
export function detectCommands(sample: Sample): Commands {
  const repository = trackedFilesOf(sample);
  const found = ECOSYSTEMS.map((ecosystem) => ecosystem(repository));
  const tested = found.find(({ test }) => test);
  const install = tested?.setup ?? found.find(({ setup }) => setup)?.setup;
  const fetches = fetchesFor(repository, scriptsBehind(repository, tested?.test?.command ?? ''));
  const steps = install ? [install, ...fetches] : fetches;
  const setup = {
    command: steps.map(({ command }) => command).join(' && '),
    because: steps.map(({ because }) => because).join(', and '),
  };
  return { test: tested?.test ?? null, setup: steps.length ? setup : null };
}
