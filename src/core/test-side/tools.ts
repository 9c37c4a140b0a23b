/** A linter or a type checker, and where its settings are kept. */
interface Checker {
  /** Globs for file names. */
  readonly files: ReadonlyArray<string>;
  /** Its key in package.json, its table under `tool` in pyproject.toml, or its section in setup.cfg. */
  readonly key?: string;
}

const TYPESCRIPT: Checker = { files: ['{ts,js}config{,.*}.json'] };
const PYRIGHT: Checker = { files: ['pyrightconfig.json'], key: 'pyright' };

export const CHECKERS: ReadonlyMap<string, Checker> = new Map(
  Object.entries({
    eslint: {
      files: ['eslint.config.*', '.eslintrc{,.*}', '.eslintignore', 'eslint-suppressions.json'],
      key: 'eslintConfig',
    },
    biome: { files: ['{,.}biome.json{,c}'] },
    oxlint: { files: ['.oxlintrc.json', '.eslintignore'] },
    prettier: { files: ['prettier.config.*', '.prettierrc{,.*}', '.prettierignore', '.editorconfig'], key: 'prettier' },
    stylelint: { files: ['stylelint.config.*', '.stylelintrc{,.*}', '.stylelintignore'], key: 'stylelint' },
    standard: { files: [], key: 'standard' },
    xo: { files: ['xo.config.*', '.xo-config{,.*}'], key: 'xo' },
    markdownlint: { files: ['.markdownlint*'] },
    'markdownlint-cli2': { files: ['.markdownlint*'] },
    tsc: TYPESCRIPT,
    tsgo: TYPESCRIPT,
    'vue-tsc': TYPESCRIPT,
    ruff: { files: ['{,.}ruff.toml'], key: 'ruff' },
    flake8: { files: ['.flake8', 'tox.ini'], key: 'flake8' },
    pylint: { files: ['{,.}pylintrc{,.toml}'], key: 'pylint' },
    pycodestyle: { files: ['.pycodestyle'], key: 'pycodestyle' },
    black: { files: [], key: 'black' },
    isort: { files: ['.isort.cfg'], key: 'isort' },
    bandit: { files: ['.bandit'], key: 'bandit' },
    mypy: { files: ['{,.}mypy.ini'], key: 'mypy' },
    pyright: PYRIGHT,
    basedpyright: PYRIGHT,
    ty: { files: ['ty.toml'], key: 'ty' },
    'golangci-lint': { files: ['.golangci.*'] },
    staticcheck: { files: ['staticcheck.conf'] },
    clippy: { files: ['{,.}clippy.toml'] },
    rustfmt: { files: ['{,.}rustfmt.toml'] },
    checkstyle: { files: ['checkstyle*.xml', '*suppressions.xml'] },
    shellcheck: { files: ['{,.}shellcheckrc'] },
    yamllint: { files: ['.yamllint{,.*}'] },
    'clang-tidy': { files: ['.clang-tidy'] },
    'clang-format': { files: ['.clang-format{,-ignore}'] },
    'pre-commit': { files: ['.pre-commit-config.yaml'] },
  }),
);

/** The keys under which the checkers among these tools keep their settings in a manifest. */
export const settingsKeysOf = (tools: Iterable<string>): ReadonlyArray<string> =>
  [...tools].flatMap((tool) => CHECKERS.get(tool)?.key ?? []);

const words = (text: string): ReadonlySet<string> => new Set(text.trim().split(/\s+/));

/** Programs whose arguments say where the tests are. */
export const RUNNERS = words(`
  jest vitest mocha _mocha ava tap tape uvu borp jasmine karma playwright cypress
  pytest py.test unittest nose2 doctest bats shellspec prove`);

export const SHELLS = words('sh bash dash zsh ksh');
export const NODES = words('node tsx ts-node vite-node babel-node zx');
export const OTHER_INTERPRETERS = words('ruby perl php');
export const PACKAGE_MANAGERS = words('npm pnpm yarn bun');

/** Commands that read, move or compile files, and run none of the project's code. */
export const INERT = words(`
  : true false [ test echo printf exit return set unset shift read trap pwd cd pushd popd export local readonly declare
  env exec command time xargs
  cat ls grep egrep fgrep rg diff cmp comm wc head tail sort uniq cut tr sed awk jq find stat tee dirname basename
  mkdir cp mv rm rimraf touch chmod mktemp sleep which git sha256sum shasum md5sum
  gofmt goimports shfmt pyflakes codespell compileall py_compile javac cc gcc g++ clang clang++`);

/** Modules that Python would take from the working folder before the real ones. */
export const PYTHON_RUNNER_MODULES = words(
  'pytest _pytest pytest_cov pluggy iniconfig unittest doctest coverage tox nox',
);

/** Packages that judge, besides the runners and checkers themselves. */
export const JUDGING_PACKAGE =
  /^(?:@(?:jest|vitest|playwright|tapjs|biomejs)\/.*|(?:jest|babel|ts)-(?:jest|cli|circus)|chai|expect|should|assert|typescript|c8|nyc|node|npm)$/;

export const isKnownTool = (name: string): boolean =>
  [RUNNERS, CHECKERS, NODES, PACKAGE_MANAGERS, SHELLS].some((tools) => tools.has(name));

/** Names, and folders, of scripts that drive or help the checks. */
export const HARNESS_NAME =
  /(?:^|[._-])(?:tests?|testlib|runtests?|specs?|checks?|verify|validate|lint|ci|smoke|e2e|assert\w*|expect|harness|selftest)(?:$|[._-])|Tests?$/;
export const HELPER_NAME = /(?:^|[._-])(?:run|runner|helpers?|setup|env|compare|build|compile)(?:$|[._-])/;
export const HARNESS_FOLDER = /^\.?(?:scripts?|ci|tools|hack|checks?|github|husky|githooks|dev|qa)$/;
export const ENTRY_NAME = /^(?:main|__main__|index|app|cli|server|manage)$/;
