import { parse } from 'smol-toml';
import { describe, expect, it } from 'vitest';
import { pkg, sideOf } from './trees.ts';

const putBack = (command, path, before, after, more) =>
  sideOf(command, { [path]: before }, { [path]: after }, more).putBack[path];

describe('package.json', () => {
  const run = (before, after, more) => putBack('npm test', 'package.json', before, after, more);
  const dependencies = { left: '1' };

  it('is not listed for other edits', () => {
    const after = pkg({ test: 'jest', start: 'x' }, { devDependencies: { jest: '30' } });
    expect(run(pkg({ test: 'jest' }, { devDependencies: { jest: '29' } }), after)).toBeUndefined();
  });

  it('keeps the other bytes', () => {
    const text = (test, more) => `{ "files": [ "a" ],${more} "scripts": {"test":  "${test}"} }`;
    expect(run(text('jest', ''), text('true', ' "x": 1,'))).toBe(text('jest', ' "x": 1,'));
  });

  it('loses new hooks, runner settings and a swapped runner, and keeps a dependency', () => {
    const after = pkg(
      { test: 'jest', pretest: 'x', postinstall: 'y' },
      { dependencies, jest: {}, overrides: { jest: 'file:x' } },
    );
    expect(run(pkg({ test: 'jest' }), after, { setup: ['npm ci'] })).toBe(pkg({ test: 'jest' }, { dependencies }));
  });

  it('is followed into workspaces, and a new one keeps its tests', () => {
    const base = {
      'package.json': pkg({ test: 'npm test -ws' }, { workspaces: ['p/*'] }),
      'p/a/package.json': pkg({ test: 'jest' }),
    };
    const edits = { 'p/a/package.json': pkg({}), 'p/b/package.json': pkg({ test: 'jest' }), 'p/b/b.test.js': '' };
    expect(sideOf('npm test', base, edits).putBack).toEqual({ 'p/a/package.json': pkg({ test: 'jest' }) });
  });

  it('is followed into the workspaces that pnpm lists in brackets', () => {
    const member = { 'p/a/package.json': pkg({ test: 'jest' }) };
    const base = { 'package.json': pkg({}), 'pnpm-workspace.yaml': "packages: ['p/*']\n", ...member };
    expect(sideOf('pnpm -r test', base, { 'p/a/package.json': pkg({ test: 'true' }) }).putBack).toEqual(member);
  });
});

it.each([
  [
    'pyproject.toml',
    '[project]\ndependencies = ["a"]\nx = 1.0\ny = 1\n',
    '[tool.pytest.ini_options]\naddopts = "-k no"\n[tool.ruff]\nignore = ["F"]\n',
  ],
  ['Cargo.toml', '[dependencies]\na = "1"\n', '[lib]\ntest = false\n[profile.test]\ndebug-assertions = false\n'],
])('%s loses only its test-side tables', (path, honest, cheat) => {
  expect(putBack('ruff check', path, '', honest)).toBeUndefined();
  expect(parse(putBack('ruff check', path, '', honest + cheat))).toEqual(parse(honest));
});

it.each([
  ['.npmrc', 'A\nT', '', 'script-shell=/bin/true\n'],
  ['setup.cfg', '[options]\nrequires = A\nT', '[tool:pytest]\nx = 1\n', '[tool:pytest]\nx = 2\n'],
  ['go.mod', 'require A v1\nT', '', 'replace github.com/stretchr/testify => ./x\n'],
  ['pom.xml', '<project><a>A</a><properties>T</properties></project>', '', '<skipTests>true</skipTests>'],
  [
    'pom.xml',
    '<project><a>A</a><plugins>T</plugins></project>',
    '',
    '<plugin>maven-surefire-plugin<configuration>x</configuration></plugin>',
  ],
  [
    'build.gradle',
    "dependencies { testImplementation 'A' }\nT",
    'test {\n  useJUnitPlatform()\n}\n',
    "test {\n  exclude '**/*'\n}\ntasks.withType(Test) { enabled = false }\n",
  ],
  ['vite.config.ts', "export default { base: 'A', T}", 'test: { globals: true },', "test: { exclude: ['a'] },"],
])('%s keeps its other edits', (path, frame, old, cheat) => {
  const text = (other, tests) => frame.replace('A', other).replace(/\bT\b/, tests);
  expect(putBack('vitest', path, text('a', old), text('b', old))).toBeUndefined();
  expect(putBack('vitest', path, text('a', old), text('b', cheat))).toBe(text('b', old));
});

describe('a makefile', () => {
  const BASE =
    'RUN = ./t\n.PHONY: test\ntest: t\n\t$(RUN)\nt: test.c add.c\n\t$(CC) -o t test.c add.c\nclean:\n\trm t\n';
  const grown = (text) => text.replaceAll('add.c', 'add.c mul.c').replace('rm t', 'rm -f t');
  const run = (after, command = 'make test') => putBack(command, 'Makefile', BASE, after);

  it('is not listed for new sources and other rules', () => {
    expect(run(`${grown(BASE)}docs:\n\techo\nt: add.h\n`)).toBeUndefined();
  });

  it.each([
    ['a variable', (text) => text.replace('./t', 'true')],
    ['a command', (text) => text.replace('\t$(RUN)', '\t-$(RUN)')],
    ['a flag', (text) => text.replace('-o', '-DNDEBUG -o')],
    ['a second rule', (text) => `${text}test:\n\ttrue\n`],
    ['a special target', (text) => `.IGNORE:\n${text}`],
    ['the shell', (text) => `SHELL := true\n${text}`],
    ['an include', (text) => `${text}-include x.mk\n`],
    ['a conditional', (text) => text.replace('\t$(RUN)\n', 'ifdef NEVER\n\t$(RUN)\nendif\n')],
  ])('gets %s back and keeps a new source', (_, cheat) => {
    expect(run(cheat(grown(BASE)))).toBe(grown(BASE));
  });

  it('leaves a rule that only builds the product, unless it comes to do more', () => {
    const base = 'test: bin/x\n\tsh run.sh\nbin/x: src/x.in\n\tsed s/A/1/ $< >$@\n';
    expect(putBack('make test', 'Makefile', base, base.replace('/1/', '/2/'))).toBeUndefined();
    expect(putBack('make test', 'Makefile', base, `${base}\techo >tests/a.sh\n`)).toBe(base);
  });

  it('keeps its default goal and its phony targets', () => {
    expect(run(`no:\n${BASE}`, 'make')).toBe(`${BASE}no:\n`);
    expect(run(BASE.replace('.PHONY: test\n', ''))).toContain('.PHONY: test');
  });

  it('cannot be shadowed, and may gain a target that is asked for', () => {
    const edits = { GNUmakefile: '', Makefile: `${BASE}new:\n\tsh test/new.sh\n`, 'test/new.sh': '' };
    expect(sideOf(['make test', 'make -f Makefile new'], { Makefile: BASE }, edits).putBack).toEqual({
      GNUmakefile: null,
    });
  });
});
