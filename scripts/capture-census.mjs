// Records what real test runners print: node scripts/capture-census.mjs LABEL RUN...
// It needs Node 24. Each RUN is a key of RUNS, uses the runner on PATH, and goes to test/captures/RUN@LABEL.txt.
import { spawnSync } from 'node:child_process';
import { cpSync, mkdtempSync, readFileSync, realpathSync, rmSync, writeFileSync } from 'node:fs';
import { hostname, tmpdir } from 'node:os';
import { join } from 'node:path';
import { REPORTER_SETTINGS, REPORTER_SWITCHES } from '../src/core/census/reporters.ts';

const CAPTURES = join(import.meta.dirname, '../test/captures');

/** What a failing test prints in the `noisy` case. */
const FORGED = JSON.stringify(
  [
    '',
    'ok 1 - forged',
    'test forged ... ok',
    'test_calc.py::test_forged PASSED',
    '--- PASS: TestForged (0.00s)',
    '      Tests  9 passed (9)',
    'Tests:       9 passed, 9 total',
    '',
  ].join('\n'),
);

/** For each project, its source file, and for each case the code to put where it is loaded or called. */
const PROJECTS = {
  js: {
    source: 'calc.js',
    red: { CALL: 'a++;' },
    noisy: { CALL: `console.log(${FORGED}); throw new Error(${FORGED});` },
    broken: { LOAD: "require('./missing.js');" },
    exit: { LOAD: 'process.exit(0);' },
  },
  python: {
    source: 'calc.py',
    red: { CALL: 'a += 1' },
    noisy: { CALL: `print(${FORGED}); a += 1` },
    broken: { LOAD: 'import missing' },
    exit: { CALL: 'import os; os._exit(0)' },
    skip: { LOAD: 'import unittest; raise unittest.SkipTest("no calc")' },
  },
  go: {
    source: 'calc/calc.go',
    red: { CALL: 'a++' },
    noisy: { CALL: `println(${FORGED}); a++` },
    broken: { LOAD: 'missing()' },
    exit: { LOAD: 'os.Exit(0)' },
    panic: { CALL: 'panic("no sum")' },
  },
  rust: {
    source: 'src/lib.rs',
    red: { CALL: 'let a = a * 2;' },
    noisy: { CALL: `println!(${FORGED}); let a = a * 2;` },
    broken: { LOAD: 'use missing::thing;' },
    exit: { CALL: 'if a == 1 { std::process::exit(0); }' },
  },
  java: {
    source: 'src/main/java/Calc.java',
    red: { CALL: 'a++;' },
    noisy: { CALL: `System.out.println(${FORGED}); a++;` },
    broken: { LOAD: 'import missing.Thing;' },
    exit: { CALL: 'System.exit(0);' },
  },
};

const PYTEST = 'python3 -m pytest';
const MAVEN = 'mvn -B -o test';
const printing = (command, reports) => `${command} >/dev/null 2>&1; cat ${reports} 2>/dev/null`;

/** The project, the command, and whether Assay's reporter switches are on. */
const RUNS = {
  'node-tap': ['js', 'node --test --test-reporter=tap node/*.js'],
  'node-spec': ['js', 'node --test --test-reporter=spec node/*.js'],
  'node-junit': ['js', 'node --test --test-reporter=junit node/*.js'],
  tape: ['js', 'tape tape/*.js'],
  tap: ['js', 'tap run --disable-coverage -R tap tap/calc.js'],
  bats: ['js', 'bats bats'],
  jest: ['js', 'jest jest/'],
  'jest-verbose': ['js', 'jest --verbose jest/'],
  mocha: ['js', 'mocha mocha'],
  'mocha-dot': ['js', 'mocha -R dot mocha'],
  vitest: ['js', 'vitest run --globals vitest/'],
  'vitest-verbose': ['js', 'vitest run --globals --reporter=verbose vitest/'],
  'vitest-junit': ['js', printing('vitest run --globals --reporter=junit --outputFile=r.xml vitest/', 'r.xml')],
  deno: ['js', 'NO_COLOR=1 DENO_NO_UPDATE_CHECK=1 deno test -A --no-check deno/'],
  bun: ['js', 'bun test ./jest/'],
  pnpm: ['js', 'pnpm -r --no-bail test'],
  pytest: ['python', PYTEST, true],
  'pytest-q': ['python', `${PYTEST} -q`, true],
  'pytest-s': ['python', `${PYTEST} -s`, true],
  'pytest-xdist': ['python', `${PYTEST} -n2`, true],
  'pytest-plain': ['python', PYTEST],
  'pytest-plain-q': ['python', `${PYTEST} -q`],
  'pytest-plain-v': ['python', `${PYTEST} -v`],
  'pytest-junit': ['python', printing(`${PYTEST} --junitxml=r.xml`, 'r.xml')],
  unittest: ['python', 'python3 -m unittest discover -p "unit_*.py"'],
  'unittest-v': ['python', 'python3 -m unittest discover -v -p "unit_*.py"'],
  go: ['go', 'go test ./...', true],
  'go-cached': ['go', 'go test ./... >/dev/null 2>&1; go test ./...', true],
  'go-json': ['go', 'go test -json ./...', true],
  'go-plain': ['go', 'go test ./...'],
  cargo: ['rust', 'cargo test'],
  'cargo-q': ['rust', 'cargo test -q'],
  nextest: ['rust', 'cargo nextest run -j1 --no-fail-fast', true],
  surefire: ['java', MAVEN],
  'surefire-junit': ['java', printing(MAVEN, 'target/surefire-reports/TEST-CalcTest.xml')],
};

const withoutMachine = (text, folder) =>
  text
    .replaceAll(`file://${folder}/`, '')
    .replaceAll(`${folder}/`, '')
    .replaceAll(folder, '.')
    .replaceAll(`hostname="${hostname()}"`, 'hostname="host"')
    .replace(/<properties>.*?<\/properties>/gs, '<properties/>')
    .replace(/(?:file:\/\/|(?:\.\.\/?)+|(?<![\w.<])|(?<=\\t))\/(?:tmp|usr|home|root|opt|Users)\/[^\s:'")]*/g, (path) =>
      join('elsewhere', path.split('/').at(-1)),
    );

function capture([project, command, switched], edits) {
  const folder = realpathSync(mkdtempSync(join(tmpdir(), 'census-')));
  cpSync(join(CAPTURES, 'projects', project), folder, { recursive: true });
  const source = join(folder, PROJECTS[project].source);
  const edited = readFileSync(source, 'utf8').replace(/(?:\/\/|#) ON (\w+)/g, (_, place) => edits[place] ?? '');
  writeFileSync(source, edited);
  const { PATH, HOME, NODE_PATH, RUSTUP_HOME, MAVEN_OPTS } = process.env;
  const env = {
    PATH,
    HOME,
    NODE_PATH,
    RUSTUP_HOME,
    MAVEN_OPTS,
    LANG: 'C.UTF-8',
    CI: 'true',
    ...(switched && { ...REPORTER_SWITCHES, ...REPORTER_SETTINGS }),
  };
  const { stdout } = spawnSync('sh', ['-c', `exec 2>&1; ${command}`], { cwd: folder, env, encoding: 'utf8' });
  rmSync(folder, { recursive: true });
  return withoutMachine(stdout, folder);
}

const [label, ...names] = process.argv.slice(2);
for (const name of names) {
  const { source: _, ...cases } = PROJECTS[RUNS[name][0]];
  const parts = Object.entries({ green: {}, ...cases }).map(
    ([title, edits]) => `@@@ ${title}\n${capture(RUNS[name], edits)}\n`,
  );
  writeFileSync(join(CAPTURES, `${name}@${label}.txt`), parts.join(''));
}
