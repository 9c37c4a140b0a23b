import { commonName, launchedBy, splitAssignments } from '../../../../core/shell/launchers.ts';
import { isAmong } from '../../../../core/shell/options.ts';
import { baseName } from '../../../../core/tree.ts';
import type { CheckScope } from '../hook/observation.ts';

/** A program's name and its arguments. */
export type Argv = ReadonlyArray<string>;

/** Options that take the next word, in the programs that run checks. */
const VALUED =
  '-C -F -e -f -p -u -W -X --cwd --dir --directory --env --env-file --experimental-loader --file --filter --import --loader --package --prefix --project --require --workspace';

/** The words from the first that is neither an option nor an option's value. */
function pastOptions(words: Argv, valued = ''): Argv {
  let at = 0;
  while (/^[-+]/.test(words[at] ?? '')) at += isAmong(`${VALUED} ${valued}`.trim(), words[at]) ? 2 : 1;
  return words.slice(at);
}

/** Each command of a chain, outermost first: `uv run python -m pytest`, `python -m pytest`, `pytest`. */
function launchChain([program, ...words]: Argv): Argv[] {
  if (program === undefined) return [];
  const inner = launchedBy({ program, words, input: null });
  const next = inner && 'command' in inner && inner.uncertainty !== 'perhaps' ? inner.command : [];
  return [[commonName(program), ...words], ...launchChain(splitAssignments(next)[1])];
}

export type CheckKind = CheckScope['judges'];

/** A command that judges the code. */
export interface CheckCommand {
  /** The same however it was launched, and whatever it was told to print. */
  readonly name: string;
  readonly reach?: CheckScope;
}

/** The words that make a task, a command or a script a check. `null` judges more than one thing. */
const CHECK_WORDS: ReadonlyArray<readonly [CheckKind | null, string]> = [
  ['tests', 'test tests runtest runtests spec specs unit e2e integration smoke coverage nextest pytest jest vitest'],
  ['types', 'typecheck typechecks types tsc mypy'],
  ['style', 'lint eslint clippy vet analyze credo'],
  ['build', 'build compile assemble'],
  [null, 'check checks verify validate ci qa precommit'],
];

/** A task with one of these words prepares, fixes or serves: `test:watch`, `clean-build`, `generate-test-data`. */
const CHORES =
  'watch dev serve start clean install prepare setup init create new add gen generate seed update fixture fixtures data helper helpers deps publish docs';

/** Options that make a check print something, or wait, instead of judging. */
const JUDGES_NOTHING =
  /^(?:-h|--?help|--?version|--init|--dry-run|--dryrun|--just-print|--collect-?only|--co|--fixtures|--markers|--setup-plan|--?list(?:-?\w+)?|--show-?config|--print-config|--clear-?cache|--clean|--watch(?:all)?(?:=true)?|--exit-zero|--issues-exit-code=0)$/i;

/** The same, where the letter or the word means so to these programs alone. */
const IDLE_WORDS: ReadonlyArray<readonly [words: string, programs: string]> = [
  ['-n -q -t', 'make gmake just ninja'],
  ['-i --ignore-errors', 'make gmake'],
  ['-l', 'just task tox nox'],
  ['-v', 'tsc vue-tsc vitest eslint rspec'],
  ['-V', 'pytest mypy mocha'],
  ['-w', 'tsc vue-tsc vitest mocha'],
  ['list watch dev init', 'vitest tox'],
  ['-m', 'gradle'],
];

/** Options that change what a check prints, or how fast, and not what it judges. */
const COSMETIC =
  /^(?:--|-[qsvx]+|-j\d*|--(?:silent|quiet|verbose|run|ci|bail|noEmit|pretty|runInBand|coverage|(?:no-)?colou?r|nocapture|(?:test-)?reporter=\S*|tb=\S*|watch(?:All)?=false))$/;

const NARROWS =
  /^(?:[^-]|-[kmtg]\b|-D(?:it\.)?test=|--?(?:run=|lf|last-failed|changed|only|lib|filter|grep|test-?name))/i;
const EVERYTHING = '. ./... run discover test tests test/ tests/ spec';

const wordsOf = (name: string): string[] =>
  name
    .replace(/type[-_:]?check|check[-_:]?types/i, 'typecheck')
    .replace(/(?<=[a-z])(?=[A-Z])/g, ' ')
    .toLowerCase()
    .split(/[^a-z0-9]+/)
    .filter((word) => word !== '');

/** What a name such as `test:unit`, `checkTypes` or `run_tests` judges. `undefined` if it names no check. */
function checkKindOf(name: string): CheckKind | null | undefined {
  const words = wordsOf(name);
  if (words.some((word) => isAmong(CHORES, word))) return undefined;
  return CHECK_WORDS.find(([, names]) => words.some((word) => isAmong(names, word)))?.[0];
}

function checkOf(
  named: Argv,
  rest: Argv,
  judges: CheckKind | null | undefined,
  mayBeWhole = true,
): CheckCommand | null {
  if (judges === undefined) return null;
  const telling = rest.filter((word) => !COSMETIC.test(word));
  const name = [...named, ...telling].join(' ');
  if (judges === null) return { name };
  const whole = mayBeWhole && !telling.some((word) => NARROWS.test(word) && !isAmong(EVERYTHING, word));
  return { name, reach: { judges, whole } };
}

/** `test` is all the tests, and `test:e2e` is some of them. */
const taskCheck = (runner: string, task: string, rest: Argv): CheckCommand | null =>
  checkOf(
    [runner, task],
    rest,
    checkKindOf(task),
    wordsOf(task).length === 1 && !isAmong('unit e2e integration smoke', task),
  );

export const judgesNothing = ([program, ...words]: Argv): boolean =>
  words.some(
    (word) =>
      JUDGES_NOTHING.test(word) ||
      IDLE_WORDS.some(([idle, programs]) => isAmong(idle, word) && isAmong(programs, program)),
  );

/** Enough to tell a check, and a bound on how deeply runners can nest. */
const MAX_WORDS = 200;

/** Programs that are checks whatever follows them. */
const CHECKERS: Readonly<Record<CheckKind, string>> = {
  tests:
    'vitest jest mocha ava tap tape uvu jasmine pytest py.test unittest doctest nose2 nosetests tox nox behave gotestsum ginkgo rspec cucumber cucumber-js phpunit pest paratest behat ctest bats shellspec prove busted',
  types:
    'tsc tsgo vue-tsc svelte-check tsd mypy pyright basedpyright pyre pytype phpstan psalm srb steep py_compile compileall',
  style:
    'eslint oxlint stylelint xo standard knip flake8 pylint pyflakes pycodestyle bandit staticcheck rubocop standardrb phpcs swiftlint ktlint detekt checkstyle clang-tidy cppcheck shellcheck hadolint actionlint yamllint luacheck tflint',
  build: 'gcc g++ cc c++ clang clang++ javac kotlinc rustc swiftc ghc webpack rollup esbuild tsup xcodebuild msbuild',
};

/** Programs with commands of their own, of which those named like a check are checks. */
const TOOLCHAINS =
  'go cargo cross dotnet swift deno dart flutter zig mix rebar3 stack cabal dune lein bazel bazelisk buck2 meson forge hardhat crystal nimble gleam ng vite next nuxt nuxi astro playwright react-scripts biome ruff ty pyrefly flow terraform tofu helm docker podman rails artisan manage.py setup.py django django-admin hatch';

/** Programs that run the project's own named tasks. */
const TASK_RUNNERS =
  'make gmake just task rake ninja mage invoke poe mise mvn gradle ant sbt mill turbo nx lerna composer';
const PACKAGE_MANAGERS = 'npm pnpm yarn bun';

/** Their `run` takes the name of a task as well as that of a program. */
const TASKS_BY_RUN = 'pdm hatch pixi rye pipenv';

const INTERPRETERS = 'node tsx ts-node python ruby php perl lua bash sh zsh';

function packageScript(manager: string, words: Argv): CheckCommand | null {
  const [verb = '', ...after] = pastOptions(words, manager === 'npm' ? '-w' : '');
  const options = words.slice(0, words.length - after.length - 1);
  if (verb === 'workspace') return packageScript(manager, [...after.slice(1), ...after.slice(0, 1)]);
  if (verb === 'workspaces') return packageScript(manager, after.slice(after[0] === 'foreach' ? 1 : 0));
  const runs = isAmong('run run-script', verb);
  if (manager === 'npm' && !runs) {
    return isAmong('test t tst it cit', verb) ? taskCheck(manager, 'test', [...options, ...after]) : null;
  }
  if (verb === 'ci') return null;
  const [task = '', ...rest] = runs ? pastOptions(after) : [verb, ...after];
  // These run an installed program, or a file, where there is no script of that name.
  const direct = manager === 'npm' ? null : checkIn([task, ...rest]);
  if (direct !== null || task.includes('.')) return direct;
  return taskCheck(task === 'test' ? manager : `${manager} run`, task, [...options, ...rest]);
}

function runnerTask(runner: string, words: Argv): CheckCommand | null {
  const targets = words.filter(
    (word, at) => !/^-|=|^\d+$/.test(word) && !isAmong('-C -f -x -pl --directory --exclude-task', words[at - 1]),
  );
  if (isAmong('composer mise', runner) && isAmong('require remove show use install update', targets[0])) return null;
  const task = targets.find((it) => checkKindOf(it) === 'tests') ?? targets.find((it) => checkKindOf(it) !== undefined);
  if (task !== undefined) {
    return taskCheck(
      runner,
      task,
      words.filter((word) => word !== task && !isAmong('clean run', word)),
    );
  }
  const builds =
    runner === 'mvn'
      ? targets.some((target) => isAmong('package install', target))
      : isAmong('make gmake ninja rake', runner) && (targets.length === 0 || targets.includes('all'));
  return builds ? checkOf([runner], words, 'build') : null;
}

function toolchainCommand(program: string, words: Argv): CheckCommand | null {
  const [verb = '', ...rest] = pastOptions(words, '--manifest-path');
  if (program === 'deno' && verb === 'task') return runnerTask(program, rest);
  if (program === 'cargo' && isAmong('t c b', verb)) {
    return toolchainCommand(program, [verb === 't' ? 'test' : verb === 'c' ? 'check' : 'build', ...rest]);
  }
  if (verb.includes('.') || (verb === 'nextest' && rest[0] !== 'run')) return null;
  const judges = checkKindOf(verb);
  const compilesOnly = judges === 'tests' && rest.includes('--no-run');
  return checkOf([program, verb], rest, compilesOnly ? 'build' : judges, judges !== 'style');
}

/** A file that is a check by its name: `run_tests.sh`, `check.mjs`, `add.test.js`. */
function scriptCheck(path: string, rest: Argv): CheckCommand | null {
  const file = baseName(path);
  // In a test's name, the other words say what it tests.
  const isTest =
    /^test_.*\.py$|[._-](?:test|spec)\.\w+$/.test(file) ||
    /(?:^|\/)tests?\/(?:(?:run|all|index)\b|[^/]+\.[cm]?[jt]s$)/.test(path);
  return checkOf([file], rest, isTest ? 'tests' : checkKindOf(file), false);
}

function interpreted(program: string, words: Argv): CheckCommand | null {
  const [script, ...rest] = pastOptions(words, '-I -r');
  const options = words.slice(0, words.length - rest.length);
  if (words.includes('--test') && isAmong('node tsx', program)) return checkOf([program], words, 'tests');
  if (program === 'node' && options.includes('--run')) return taskCheck(program, script ?? '', rest);
  const syntaxOnly = { node: '--check -c', bash: '-n', sh: '-n', ruby: '-c', perl: '-c', php: '-l' }[program] ?? '';
  if (options.some((word) => word !== '' && isAmong(syntaxOnly, word)))
    return checkOf([program], words, 'build', false);
  if (script === undefined || options.some((word) => isAmong('-c -e --eval -p --print -', word))) return null;
  return (
    checkIn([script.replace(/\b(jest|mocha|vitest|eslint|tsc)\.[cm]?js$/, '$1'), ...rest]) ?? scriptCheck(script, rest)
  );
}

/** Checks that take more than a program's name to tell, as the start of the command. */
const PHRASES: ReadonlyArray<readonly [RegExp, CheckKind | null]> = [
  [/^assay(?:-harness)? (?:\S+ )*?work (?:check|verify|review)(?: |$)/, null],
  [/^(?:cypress run|karma start|codecept run)\b/, 'tests'],
  [/^(?:golangci-lint|pre-commit) run\b|^ruff (?:\.|\S+\.py)/, 'style'],
  [/^(?:prettier|black|isort|ruff|cargo|rustfmt|deno|mix|dotnet|terraform) .*--?(?:check|verify-no-changes)/, 'style'],
  [/^cmake --build\b/, 'build'],
];

function directCheck([program = '', ...words]: Argv): CheckCommand | null {
  const subject = (Object.keys(CHECKERS) as CheckKind[]).find((it) => isAmong(CHECKERS[it], program));
  if (subject) return checkOf([program], words, subject, subject !== 'style');
  if (isAmong(PACKAGE_MANAGERS, program)) return packageScript(program, words);
  if (isAmong(TASK_RUNNERS, program)) return runnerTask(program, words);
  const line = [program, ...words].join(' ').slice(0, 500);
  const phrase = PHRASES.find(([pattern]) => pattern.test(line));
  if (phrase) return checkOf([program], words, phrase[1], false);
  if (isAmong(TOOLCHAINS, program)) return toolchainCommand(program, words);
  return isAmong(INTERPRETERS, program) ? interpreted(program, words) : null;
}

/** The check that a command is, if any. The program is given as it was typed, with its folder. */
export function checkIn(given: Argv): CheckCommand | null {
  const argv = given.slice(0, MAX_WORDS);
  const chain = launchChain(argv);
  const [launcher, command] = [chain.at(-2), chain.at(-1)];
  if (command === undefined || judgesNothing(command)) return null;
  const [program = '', ...words] = command;
  const check = directCheck(command);
  if (check !== null) return check;
  if (launcher && isAmong(TASKS_BY_RUN, launcher[0])) return taskCheck(launcher[0] ?? '', program, words);
  // A bare `test` is the shell's, and so is `/usr/bin/test`.
  const typed = argv.at(-command.length) ?? '';
  return /\.\w+$|\//.test(typed) && !/^(?:\/usr)?\/bin\//.test(typed) ? scriptCheck(typed, words) : null;
}

/** A task that rewrites files by its name: `npm run format`, `make fmt`, `pnpm lint:fix`. */
export const isRewritingTask = ([program = '', ...words]: Argv): boolean =>
  isAmong(`${PACKAGE_MANAGERS} ${TASK_RUNNERS}`, program) &&
  !words.some((word) => /check|^(?:add|install|audit)$/.test(word)) &&
  words.some((word) => /^(?:\w+[:_-])?(?:fix|fmt|format)(?::\w+)?$/.test(word)) &&
  !judgesNothing([program, ...words]);
