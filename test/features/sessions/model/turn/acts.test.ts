import { describe, expect, it } from 'vitest';
import { DEFAULT_OBSERVER } from '../../../../../src/core/spec/observer.ts';
import { actsOf } from '../../../../../src/features/sessions/model/turn/acts.ts';
import { AROUND, edit, fails, passes, patch, read, unknown } from './play.ts';

const acts = ({ call, result }, around = {}) => actsOf(call, result, { ...AROUND, ...around });
const word = (act) =>
  act.kind === 'verified'
    ? `${act.command} ${act.outcome}`
    : act.kind === 'changed'
      ? `changed ${act.path}`
      : 'inspected';
const told = (use, around) => acts(use, around).map(word);
const lines = (text) => text.trim().split(/\s*(?:\n| · )\s*/);
const verifies = (command) => acts(passes(command)).at(-1)?.outcome === 'succeeded';

describe('checks', () => {
  it('are known by kind', () => {
    const checks = lines(`
      npm test · npm t · npm run test:unit · npm run -s lint · npm --prefix app test · npm -w api run build
      npm test -- --watchAll=false · npm run type-check · npm run checkTypes · npm run ci · npm run format:check
      pnpm test · pnpm -r test · pnpm --filter web typecheck · pnpm vitest run · pnpm -F web exec tsc · pnpm dlx jest
      yarn test · yarn jest · yarn workspace api test · yarn workspaces foreach -A run test · bun test · bun run lint
      npx vitest run · npx -y jest@29 · ./node_modules/.bin/mocha · npx tsc --noEmit · npx tsc -p . · npx eslint .
      npx biome check . · npx prettier --check . · npx playwright test · npx cypress run · npx turbo run build
      node --test · node --import tsx --test test/ · node --run test · node test.js · node test/add.test.js · node tests/add.mjs
      node node_modules/jest/bin/jest.js · node --check src/a.js · npx tsx scripts/check.ts · deno test · deno task test
      pytest · pytest -q tests/test_a.py::test_b · python -m pytest · python3.12 -W error -m unittest discover
      uv run pytest · uv run --with x python -m pytest · poetry run mypy . · .venv/bin/pytest · pdm run test
      hatch test · tox -e py312 · ruff check . · black --check . · coverage run -m pytest · python manage.py test
      python tests/test_setup.py · python -m py_compile a.py · conda run -n dev pytest · pre-commit run --all-files
      make · make test · make -j 4 -C app check · make clean all · just verify · task lint · cmake --build build · ctest
      go test ./... · go vet ./... · go build ./... · golangci-lint run · cargo test · cargo +nightly clippy · cargo t
      cargo nextest run · cargo fmt --check · mvn -q test · ./mvnw clean install · ./gradlew :app:testDebugUnitTest
      gradle build -x test · sbt test · dotnet test · dotnet build · bundle exec rspec · bin/rails test · rake
      ruby -Itest test/a_test.rb · vendor/bin/phpunit · php artisan test · composer test · swift test · mix test
      xcodebuild test · flutter analyze · zig build test · bazel test //... · shellcheck a.sh · bash -n a.sh · gcc a.c
      ./run_tests.sh · bash scripts/check.sh · scripts/test · sh test/run.sh · docker compose exec -T app pytest
      assay work verify w · npx assay-harness --json work check w · CI=1 timeout 60 npm test · cd app && npm test
      bash -lc 'npm test' · (cd app; go test ./...) · npm test && echo ok · npm test || exit 1 · npm test > out.log 2>&1
      set -e; npm test; echo ok · set -o pipefail; npm test | tail`);
    expect(checks.filter((command) => !verifies(command))).toEqual([]);
  });

  it('are not what only looks like one', () => {
    const lookalikes = lines(`
      echo npm test · echo "pytest passed" · # npm test · git commit -m "npm test" · grep -r pytest . · which pytest
      cat run_tests.sh · test -f a.js · /usr/bin/test -d src · mkdir test · chmod +x test.sh · command -v jest
      npm test || true · npm test || echo failed · npm test; true · npm test & · ! npm test · true || npm test
      npm test | tail · echo $(npm test) · if [ -f x ]; then npm test; fi · f() { npm test; }
      pytest --help · pytest --version · pytest --collect-only · npx jest --listTests · npx tsc --init · npx tsc -v
      npx vitest list · npx vitest --watch · npm run test:watch · go test -list . · make -n test · flake8 --exit-zero
      npm ci · npm install jest · pnpm add -D vitest · yarn · pnpm ci · pip install pytest · uv add pytest
      python -m pip install mypy · cargo install cargo-nextest · composer require phpunit/phpunit · go get x/test
      npx playwright install · npm run · npm start · npm run dev · npm view test · make clean · make install
      npm run generate-test-data · go run . · cargo run · node src/add.js · node -e "console.log('test')"
      python -c "import pytest" · python latest.py · ./deploy.sh · assay work list · constructor · npx toString`);
    expect(lookalikes.filter((command) => acts(passes(command)).some(({ kind }) => kind === 'verified'))).toEqual([]);
  });

  it('are not sought without end', () => {
    expect(acts(passes('yarn '.repeat(20_000)))).toEqual([]);
  });

  it('count for nothing in the background', () => {
    const { call, result } = passes('npm test');
    expect(acts({ call: { ...call, background: true }, result })).toEqual([]);
  });

  it.each([
    ['pytest', 'uv run python -m pytest -q'],
    ['npm test', 'CI=1 npm run test --silent 2>&1'],
    ['npx vitest run', 'pnpm vitest run --reporter=dot'],
  ])('%s is the same as %s', (one, other) => expect(told(passes(other))).toEqual(told(passes(one))));

  it("include the project's own", () => {
    const settings = {
      ...DEFAULT_OBSERVER,
      verify_commands: ['judge all'],
      inspect_commands: ['peek'],
      edit_commands: ['codemod *'],
    };
    expect(told(passes('peek a && codemod b && judge all'), { settings })).toEqual([
      'inspected',
      'changed null',
      'judge all succeeded',
    ]);
    const checks = () => ['npm ci && ./judge.sh fast', 'grep -q ok state'];
    expect(told(passes('./judge.sh fast'), { checks })).toEqual(['judge.sh fast succeeded']);
    expect(told(passes('grep -q ok state'), { checks })).toContain('grep -q ok state succeeded');
    for (const line of ['npm ci', './judge.sh faster', './judge.sh fast || true', 'judge all --help']) {
      expect(told(passes(line), { checks, settings })).toEqual([]);
    }
  });

  it('of the project are not looked up for a command that is known', () => {
    const checks = () => expect.unreachable();
    expect(told(passes('cd app && cat a.js && npm test'), { checks })).toHaveLength(2);
  });
});

describe('a piped check', () => {
  it.each([
    ['node --test', '# pass 3\n# fail 0\n# cancelled 0', '# pass 2\n# fail 1'],
    [
      'npx vitest run',
      ' \x1b[2m Tests \x1b[22m 3 passed (3)',
      'Test Files  1 failed | 1 passed (2)\n Tests  3 passed (3)',
    ],
    ['npx jest', 'Tests:       1 skipped, 3 passed, 4 total', 'Tests:       1 failed, 3 passed, 4 total'],
    ['npx mocha', '  3 passing (4ms)', '  3 passing (4ms)\n  1 failing'],
    ['pytest', '=== 3 passed, 1 xfailed in 0.1s ===', '3 passed, 1 error in 0.12s'],
    ['python -m unittest', 'Ran 3 tests in 0.001s\n\nOK', 'FAILED (failures=1)'],
    ['go test ./...', 'ok  \texample.com/a\t0.002s', 'ok  \texample.com/a\t0.002s\nFAIL'],
    ['cargo test', 'test result: ok. 3 passed; 0 failed;', 'error: could not compile `a`'],
    ['mvn test', '[INFO] BUILD SUCCESS', '[ERROR] Tests run: 3, Failures: 1, Errors: 0'],
    ['dotnet test', 'Passed!  - Failed:     0, Passed:     3', 'Failed!  - Failed:     1, Passed:     2'],
    ['rspec', '3 examples, 0 failures', '3 examples, 1 failure'],
    ['phpunit', 'OK (3 tests, 3 assertions)', 'FAILURES!'],
    ['mypy .', 'Success: no issues found in 3 source files', 'Found 1 error in 1 file'],
  ])('is judged by the summary of %s', (command, good, bad) => {
    const outcomes = (output) => acts(passes(`${command} 2>&1 | tail -5`, output)).map(({ outcome }) => outcome);
    expect([good, bad, 'ok 1 - adds'].map(outcomes)).toEqual([['succeeded'], ['failed'], []]);
  });

  it('has not passed its tests because it compiled', () => {
    expect(told(passes('cargo test | head -1', 'Finished `test` profile target(s) in 0.1s'))).toEqual([]);
  });
});

it.each([
  [passes('sed -i s/a/b/ a.js && npm test'), ['changed a.js', 'npm test succeeded']],
  [passes('npm test && sed -i s/a/b/ a.js'), ['npm test succeeded', 'changed a.js']],
  [passes('npx eslint --fix src'), ['changed src', 'eslint --fix src succeeded']],
  [passes("cat > src/a.js <<'EOF'\nnpm test\nEOF"), ['changed src/a.js']],
  [passes('npm run format:check && make fmt'), ['npm run format:check succeeded', 'changed null']],
  [passes('pnpm lint:fix'), ['changed null', 'pnpm run lint:fix succeeded']],
  [passes('cd src && echo x >> a.js'), ['changed src/a.js']],
  [passes('sed -i s/a/b/ "$(pick)"'), ['changed null']],
  [passes('npm test || true', '# fail 0'), []],
  [passes('npm test || true', '# fail 2'), ['npm test failed']],
  [unknown('npm test', '# fail 2'), ['npm test unknown']],
  [fails('sed -i s/a/b/ missing.js'), []],
  [fails('sed -i s/a/b/ a.js && npm test'), ['changed a.js', 'npm test failed']],
  [fails('npm test && sed -i s/a/b/ a.js'), ['npm test failed']],
  [fails('npm test && git commit -m x', '# fail 0\nnothing to commit'), ['npm test succeeded']],
  [fails('npm test && npm run lint', '# fail 1'), ['npm test failed']],
  [fails('npm test && npm run lint', '# fail 0\nFound 1 error'), ['npm test succeeded', 'npm run lint failed']],
  [fails('npx tsc && npm test', 'a.ts(1,1): error TS2304: x'), ['tsc failed']],
  [fails('npm test', '# fail 0\ncoverage is too low'), ['npm test failed']],
  [fails('npm run lint', 'npm error Missing script: "lint"'), []],
  [fails('pytest', 'bash: pytest: command not found'), []],
  [fails('cat missing.js'), []],
  [fails('grep -rn nothing src'), ['inspected']],
  [read, ['inspected']],
  [edit('src/a.js'), ['changed src/a.js']],
  [{ ...edit('src/a.js'), result: fails('').result }, []],
  [patch('*** Add File: a.js', '*** Update File: b.js'), ['changed a.js', 'changed b.js']],
])('acts keep their order and outcome: %#', (use, expected) => expect(told(use)).toEqual(expected));

it('inspection is reading files, and not the output of a pipe', () => {
  const looks = (command) => told(passes(command)).includes('inspected');
  const reading = lines(`
    cat a.js · sed -n 1,20p a.js · head -n 5 a.js · nl -ba a.js | sed -n 1,9p · rg add · grep -rn add · grep -e x a.js
    ls · find . -name '*.js' · git -C app diff · git show HEAD:a.js · jq .name package.json`);
  const other = lines(`
    echo cat a.js · pwd · date | head -n 1 · env | grep -A 2 PATH · ps | rg node · sed -i s/a/b/ a.js · cat a.js > b.js
    find . -name '*.js' -delete · git commit -m x · rg --version`);
  expect({ missed: reading.filter((it) => !looks(it)), mistaken: other.filter(looks) }).toEqual({
    missed: [],
    mistaken: [],
  });
});

it.each([
  [edit('src/a.js'), [true, true]],
  [edit('build/config.js'), [true, true]],
  [edit('requirements-dev.txt'), [true, true]],
  [edit('test/fixtures/a.md'), [true, true]],
  [edit('docs/guide.md'), [true, false]],
  [patch('*** Add File: src/new.js'), [false, true]],
  [passes('npx prettier --write .'), [false, true]],
  [passes('rm src/build/a.js'), [true, true]],
  [edit('/tmp/scratch.js'), null],
  [edit('/repo-other/a.js'), null],
  [passes('date > run.log'), null],
  [passes('date > "$(mktemp)"'), null],
  [passes('rm -rf node_modules dist packages/a/coverage'), null],
])('a change needs inspection and a check by what it touches: %#', (use, needs) => {
  expect(acts(use).map((act) => [act.needs_inspection, act.needs_check])).toEqual(needs ? [needs] : []);
});

it('a call that touches many files gives a small record, which still needs a check', () => {
  const notes = Array.from({ length: 500 }, (_, n) => `*** Add File: ${n}.md`);
  const all = acts(patch(...notes, '*** Update File: a.js'));
  expect(all.length).toBeLessThan(105);
  expect(all.at(-1)).toEqual({ kind: 'changed', path: null, needs_inspection: true, needs_check: true });
});
