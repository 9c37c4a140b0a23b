import { expect, it } from 'vitest';
import { planSetup, planTextsAmong } from '../../../src/core/detect/setup-plan.ts';

function planOf(setup, files, directory = '') {
  const paths = Object.keys({ 'README.md': '', 'src/a.js': '', 'src/app/a.py': '', ...files });
  const texts = Object.fromEntries(planTextsAmong(paths).map((path) => [path, files[path]]));
  const commands = [setup].flat().map((each) => (each.command ? each : { command: each, inputs: [] }));
  return planSetup(commands, directory, { paths, texts });
}

const npm = (manifest, folder = '') => ({ [`${folder}package.json`]: JSON.stringify(manifest) });
const BUILT = { scripts: { prepare: 'tsc' } };
const python = (more = '', backend = 'hatchling.build', folder = '') => ({
  [`${folder}pyproject.toml`]: `[build-system]\nbuild-backend = "${backend}"\n[project]\nreadme = "README.md"\n${more}`,
});

it.each([
  ...['preinstall', 'install', 'postinstall', 'prepare', 'prepublish'].map((name) => [
    'npm ci',
    npm({ scripts: { [name]: 'node build.js' } }),
  ]),
  ['yarn', npm({ scripts: { prepare: 'husky && npm run build' } })],
  ['npm ci', { ...npm({ workspaces: ['packages/*'] }), ...npm(BUILT, 'packages/a/') }],
  ['pnpm i', { ...npm({}), 'pnpm-workspace.yaml': 'packages:\n  - libs/**\n', ...npm(BUILT, 'libs/a/b/') }],
  ['pnpm i', npm({ dependenciesMeta: { a: { injected: true } } })],
  ['bun install', { ...npm({ dependencies: { a: 'file:./a' } }), ...npm(BUILT, 'a/') }],
  ['npm ci', { ...npm({ scripts: { postinstall: 'cd web && npm ci' } }), ...npm(BUILT, 'web/') }],
  ['npm --prefix web ci', npm(BUILT, 'web/')],
  ['npm ci --prefix=web', npm(BUILT, 'web/')],
  ['npm ci', { ...npm({}), 'binding.gyp': '' }],
  ['npm install ./a', npm({}, 'a/')],
  [{ command: 'npm ci', inputs: ['patches/**'] }, npm(BUILT)],
  ...['npm ci && npm run build', 'yarn build', 'make', 'go generate ./...', 'cargo build', 'sh setup.sh']
    .concat(
      'mvn -q install',
      'echo $(node gen.js) > a',
      '$INSTALL',
      'cp $FROM dist',
      'rm -rf src/a.js',
      'bundle exec rake',
    )
    .map((command) => [command, npm({})]),
  ...[
    'pip install .',
    'uv pip install "a @ ."',
    "python3 -m venv v && v/bin/python -m pip install '.[test]'",
    'uv pip install -t out .',
  ]
    .concat('uv sync --no-editable', 'pip install -e . --config-settings editable_mode=strict', 'pip install "$PWD"')
    .map((command) => [command, python()]),
  ['pip install -r requirements.txt', { ...python(), 'requirements.txt': '-r req/b.txt', 'req/b.txt': 'six\n.[a]\n' }],
  ['pip install -r other.txt', { ...python(), 'other.txt': '.' }],
  ['pip install -e .', python('', 'maturin')],
  ['pip install -e .', { 'setup.py': 'setup(ext_modules=[fast])' }],
  ['uv sync', python('[tool.hatch.build.targets.wheel.hooks.custom]')],
  ['uv sync', { ...python('[tool.uv.workspace]\nmembers = ["libs/*"]'), ...python('', 'mesonpy', 'libs/a/') }],
  ['uv sync', { ...python('[tool.uv.sources]\na = { path = "a" }'), ...python('', undefined, 'a/') }],
  ['composer install', { 'composer.json': '{"autoload": {"classmap": ["src/"]}}' }],
])('%j runs on each tree with %j', (setup, files) => expect(planOf(setup, files).installs).toEqual([]));

it.each([
  ['npm ci', { ...npm({ scripts: { build: 'tsc', prepare: 'husky || true', postinstall: 'patch-package' } }) }],
  ['pnpm fetch && pnpm i && bun i && yarn workspaces focus', npm({})],
  ['corepack enable; pnpm install --frozen-lockfile', npm({ scripts: { preinstall: 'npx only-allow pnpm' } })],
  ['npm ci --ignore-scripts', npm(BUILT)],
  ['npm ci', npm({ scripts: { postinstall: 'npm install --no-save left-pad' } })],
  ['yarn install --immutable', { ...npm({}), ...npm(BUILT, 'test/fixture/') }],
  ['echo run >> $HOME/count && cd src && npm ci', {}],
  ["python3 -m venv .venv && . .venv/bin/activate && pip install -e '.[test]'", python()],
  ['pip install -r requirements.txt pytest', { ...python(), 'requirements.txt': '# see ./docs\nsix>=1\n-e .\n' }],
  ['uv sync --frozen --all-extras', python('[tool.hatch.build.hooks.vcs]')],
  ['poetry install', python('', 'poetry.core.masonry.api')],
  ...['bundle install', 'go mod download', 'cargo fetch', 'composer install', './mvnw -B dependency:go-offline']
    .concat('dotnet restore', 'mix deps.get', 'npx playwright install chromium', 'deno install')
    .map((command) => [command, {}]),
])('%j does not follow the source with %j', (setup, files) => {
  const plan = planOf(setup, files);
  expect(plan.builds).toEqual([]);
  expect([...plan.files].filter((path) => /^src|^README/.test(path))).toEqual([]);
});

it.each([
  ['npm ci', npm({ dependencies: { a: 'file:libs/a' } }), 'libs/a/index.js'],
  ['yarn', npm({ devDependencies: { a: './libs/a' } }), 'libs/a/index.js'],
  ['npm ci', npm({ scripts: { prepare: 'mkdir -p dist && cp lib/*.js dist/' } }), 'lib/b.js'],
  ['cp -r . ../copy', {}, 'lib/b.js'],
  ['cd lib && cat < b.js > c.js', {}, 'lib/b.js'],
  ['uv sync', python('[tool.hatch.version]\npath = "app/about.py"'), 'app/about.py'],
  [{ command: './tools/gen.sh', inputs: ['schema/**'] }, {}, 'tools/gen.sh'],
  [{ command: 'make gen', inputs: ['schema/**'] }, {}, 'schema/a.proto'],
  ...['bun.lock', 'bun.lockb', 'a/Gemfile.lock', 'composer.lock', 'mix.lock', 'deno.lock', 'pdm.lock', '.nvmrc']
    .concat(
      'patches/a+1.patch',
      '.yarn/plugins/a.cjs',
      '.pnpmfile.cjs',
      'mise.toml',
      'a/a.csproj',
      '.cargo/config.toml',
    )
    .map((path) => ['npm ci', {}, path]),
])('%j with %j follows %s', (setup, files, path) => {
  expect([...planOf(setup, { ...files, [path]: '' }).files]).toContain(path);
});

it('keeps the installs before a build, and none after it', () => {
  const { installs, builds } = planOf(['npm ci', 'npm run build', 'uv sync'], npm({}, 'app/'), 'app');
  expect([installs.length, builds.length]).toEqual([1, 2]);
});

it('follows which packages an editable install has', () => {
  expect([...planOf('uv sync', { ...python(), 'src/new/__init__.py': '' }).names]).toEqual(['src/new/__init__.py']);
});
