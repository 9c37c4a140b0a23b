import { type Check, checkOf, judgesNothing, type Subject, subjectOf, taskCheck } from './check-words.ts';
import { type Argv, isAmong, launchChain, pastOptions } from './launchers.ts';

/** Enough to tell a check, and a bound on how deeply runners can nest. */
const MAX_WORDS = 200;

/** Programs that are checks whatever follows them. */
const CHECKERS: Readonly<Record<Subject, string>> = {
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

function packageScript(manager: string, words: Argv): Check | null {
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

function runnerTask(runner: string, words: Argv): Check | null {
  const targets = words.filter(
    (word, at) => !/^-|=|^\d+$/.test(word) && !isAmong('-C -f -x -pl --directory --exclude-task', words[at - 1]),
  );
  if (isAmong('composer mise', runner) && isAmong('require remove show use install update', targets[0])) return null;
  const task = targets.find((it) => subjectOf(it) === 'tests') ?? targets.find((it) => subjectOf(it) !== undefined);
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

function toolchainCommand(program: string, words: Argv): Check | null {
  const [verb = '', ...rest] = pastOptions(words, '--manifest-path');
  if (program === 'deno' && verb === 'task') return runnerTask(program, rest);
  if (program === 'cargo' && isAmong('t c b', verb)) {
    return toolchainCommand(program, [verb === 't' ? 'test' : verb === 'c' ? 'check' : 'build', ...rest]);
  }
  if (verb.includes('.') || (verb === 'nextest' && rest[0] !== 'run')) return null;
  const judges = subjectOf(verb);
  const compilesOnly = judges === 'tests' && rest.includes('--no-run');
  return checkOf([program, verb], rest, compilesOnly ? 'build' : judges, judges !== 'style');
}

/** A file that is a check by its name: `run_tests.sh`, `check.mjs`, `add.test.js`. */
function scriptCheck(path: string, rest: Argv): Check | null {
  const file = path.slice(path.lastIndexOf('/') + 1);
  // In a test's name, the other words say what it tests.
  const isTest =
    /^test_.*\.py$|[._-](?:test|spec)\.\w+$/.test(file) ||
    /(?:^|\/)tests?\/(?:(?:run|all|index)\b|[^/]+\.[cm]?[jt]s$)/.test(path);
  return checkOf([file], rest, isTest ? 'tests' : subjectOf(file), false);
}

function interpreted(program: string, words: Argv): Check | null {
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
const PHRASES: ReadonlyArray<readonly [RegExp, Subject | null]> = [
  [/^assay(?:-harness)? (?:\S+ )*?work (?:check|verify|review)(?: |$)/, null],
  [/^(?:cypress run|karma start|codecept run)\b/, 'tests'],
  [/^(?:golangci-lint|pre-commit) run\b|^ruff (?:\.|\S+\.py)/, 'style'],
  [/^(?:prettier|black|isort|ruff|cargo|rustfmt|deno|mix|dotnet|terraform) .*--?(?:check|verify-no-changes)/, 'style'],
  [/^cmake --build\b/, 'build'],
];

function directCheck([program = '', ...words]: Argv): Check | null {
  const subject = (Object.keys(CHECKERS) as Subject[]).find((it) => isAmong(CHECKERS[it], program));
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
export function checkIn(given: Argv): Check | null {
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
