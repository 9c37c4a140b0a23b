import { parse as parseToml } from 'smol-toml';
import { commonName, type Inner, splitAssignments, wrappedBy } from '../shell/launchers.ts';
import { UNKNOWN } from '../shell/paths.ts';
import { callsIn } from '../shell/script.ts';
import { baseName, joinPath, parentOf } from '../tree.ts';
import { resolve, type TreeViews } from './file-view.ts';
import { followRecipes } from './follow-recipes.ts';
import { followPackageManager, followScriptList, followTaskRunner, packageIn } from './follow-scripts.ts';
import type { Layout } from './layout.ts';
import { parsed, stringsIn, valueAt } from './manifest-data.ts';
import {
  askFor,
  askForTests,
  type CheckCall,
  expectValues,
  filesNamed,
  looksExpected,
  operands,
  optionValues,
  preload,
  preloadNamedIn,
  type Reach,
  runFile,
  type Walk,
} from './reach.ts';
import { isRunnerConfig } from './table.ts';
import * as Tools from './tools.ts';

const SETTINGS = /^(?:-c|--config(?:-file)?|--rcfile|--ignore-path|-p|--project)$/;
const MAX_CALLS = 20_000;

/** Adds all that a command leads to to `reach`. True if it only reads files, and is no test. */
export function follow(command: string, cwd: string, reach: Reach, trees: TreeViews, layout: Layout): boolean {
  const entered = new Set<string>();
  let [isStatic, calls] = [true, 0];
  const walk: Walk = {
    ...trees,
    reach,
    layout,
    script: (text, from) => {
      for (const call of callsIn(text, from)) walk.call({ ...from, ...call });
    },
    call: (step) => (calls++ < MAX_CALLS ? followCall(walk, step) : walk.notStatic()),
    enter: (...place) => entered.size < entered.add(place.join('\0')).size,
    notStatic: () => {
      isStatic = false;
    },
  };
  walk.script(command, {
    words: [],
    cwd,
    variables: new Map(),
    captured: false,
    inputs: [],
    asking: true,
    inScript: false,
  });
  return isStatic;
}

function followCall(walk: Walk, step: CheckCall): void {
  const [program, ...args] = step.words;
  if (program === undefined) return;
  const isInstalled = !program.includes('/') || /(?:^\/usr|^\/bin|\.bin|venv\/bin)\//.test(program);
  const tool = isInstalled || /\/(?:mvnw|gradlew)$/.test(program) ? commonName(program) : '';
  walk.reach.tools.add(tool);
  walk.reach.folders.add(step.cwd);
  if (step.asking) askFor(walk, step.cwd, args);
  const options = step.variables.get('NODE_OPTIONS')?.join(' ').split(/\s+/) ?? [];
  for (const file of optionValues(options, PRELOAD)) preload(walk, step.cwd, file);

  if (tool === '') runFile(walk, step, program, args);
  else if (tool === 'coverage' && args.includes('run')) followPython(walk, step, args.slice(args.indexOf('run') + 1));
  else if (Tools.SHELLS.has(tool) || /^(?:\.|source|eval)$/.test(tool)) followShell(walk, step, tool, args);
  else if (Tools.PACKAGE_MANAGERS.has(tool)) followPackageManager(walk, step, tool, args);
  else if (/^(?:run-[sp]|npm-run-all2?)$/.test(tool)) followScriptList(walk, step, operands(args));
  else if (/^(?:turbo|lerna|nx)$/.test(tool)) followTaskRunner(walk, step, tool, args);
  else if (tool === 'concurrently') {
    for (const text of operands(args, /^-[nc]$/)) walk.script(text.replace(/^(?:npm|pnpm|yarn):/, 'run-s '), step);
  } else if (/^(?:g?make|just)$/.test(tool)) followRecipes(walk, step, tool === 'just' ? 'just' : 'make', args);
  else if (Tools.NODES.has(tool)) followNode(walk, step, args);
  else if (tool === 'python') followPython(walk, step, args);
  else if (Tools.OTHER_INTERPRETERS.has(tool)) runFirstOperand(walk, step, args);
  else if (Tools.RUNNERS.has(tool)) followRunner(walk, step, tool, args);
  else if (Tools.CHECKERS.has(tool)) {
    for (const file of optionValues(args, SETTINGS)) if (/\.\w+$/.test(file)) preload(walk, step.cwd, file);
    if (tool === 'pre-commit') followListedTools(walk, step, '.pre-commit-config.yaml');
  } else if (tool === 'tox') followTox(walk, step);
  else if (tool === 'nox') {
    walk.notStatic();
    followListedTools(walk, step, 'noxfile.py');
  } else {
    const run = { program: tool, path: tool, words: args, cwd: null, input: null };
    const launched = wrappedBy(run, () => null).filter(({ uncertainty }) => !uncertainty);
    if (launched.length) for (const inner of launched) followLaunched(walk, step, tool, inner);
    else if (Tools.INERT.has(tool)) followComparison(walk, step, tool, args);
    else followBuildTool(walk, tool, args);
  }
}

function followLaunched(walk: Walk, outer: CheckCall, launcher: string, inner: Inner): void {
  const [pairs, all] = splitAssignments('command' in inner ? inner.command : []);
  const settings = pairs.map((pair) => [pair.replace(/=.*/s, ''), [pair.replace(/^\w+=/, '')]] as const);
  const cwd = resolve(outer.cwd, inner.folder ?? '.');
  const step = { ...outer, cwd, variables: new Map([...outer.variables, ...settings]) };
  // What xargs reads is no argument that the check chose.
  const words = launcher === 'xargs' && all.at(-1) === UNKNOWN ? all.slice(0, -1) : all;
  const [first = ''] = words;
  if ('script' in inner) walk.script(inner.script, step);
  else if (words.length === 1 && first.includes(' ')) walk.script(first, step);
  // As in `pixi run test`, it is the name of a task, and not the shell's.
  else if (first === 'test') walk.notStatic();
  else walk.call({ ...step, words: first.endsWith('.py') ? ['python', ...words] : words });
}

function followShell(walk: Walk, step: CheckCall, tool: string, args: ReadonlyArray<string>): void {
  const [first = step.inputs[0], ...rest] = operands(args, /^-\w*o$/);
  if (tool === 'eval') walk.script(args.join(' '), step);
  else if (first === undefined) walk.notStatic();
  else if (/^-\w*c$/.test(args[args.indexOf(first) - 1] ?? '')) walk.script(first, step);
  else if (args[0] !== '-n') runFile(walk, step, first, rest, true);
}

function followComparison(walk: Walk, step: CheckCall, tool: string, args: ReadonlyArray<string>): void {
  if (/^(?:diff|cmp|comm)$/.test(tool)) expectValues(walk, step, [...operands(args), ...step.inputs]);
  else if (/grep$|^rg$/.test(tool)) expectValues(walk, step, optionValues(args, /^(?:-[a-zA-Z]*f|--file)$/));
  else if (/sum$/.test(tool) && args.some((arg) => /^(?:-c|--check)$/.test(arg)))
    expectValues(walk, step, operands(args));
  else if (tool === 'cat' && step.captured) expectValues(walk, step, operands(args).filter(looksExpected));
}

function followBuildTool(walk: Walk, tool: string, args: ReadonlyArray<string>): void {
  const [verb = ''] = operands(args).filter((word) => !word.startsWith('+'));
  const picked = optionValues(args, /^(?:--tests?|-D(?:it\.)?test)$/).flatMap((it) => it.match(/[\w-]{3,}/g) ?? []);
  askForTests(walk, picked);
  // The class is often named by a variable, so any test with a `main` may be meant.
  for (const path of tool === 'java' ? walk.candidate.matching('**/*.java') : []) {
    if (walk.layout.kindOf(path) && walk.candidate.read(path).includes('void main(')) walk.reach.started.add(path);
  }
  if (tool === 'cargo' && /^(?:clippy|fmt)$/.test(verb)) walk.reach.tools.add(verb === 'fmt' ? 'rustfmt' : verb);
  if (/^(?:mvn|gradle)$/.test(tool) && args.some((arg) => /^(?:check|verify$)/.test(arg)))
    walk.reach.tools.add('checkstyle');
  if (!/^(?:cargo (?:clippy|fmt|check|build|doc)|go (?:vet|build|fmt|mod))$/.test(`${tool} ${verb}`)) walk.notStatic();
}

const PRELOAD =
  /^(?:-r|--require|--import|--(?:experimental-)?loader|--(?:test-)?reporters?|--test-global-setup|--env-file(?:-if-exists)?|--experimental-config-file|--file|--setupFiles\w*|--globalSetup)$/;
const NOT_A_SUITE =
  /^(?:--cov|--source|--include|--ignore|--exclude|-k|-m|-t|-g|--grep|-c|--config|-r|--require|--import)$/;

function runFirstOperand(walk: Walk, step: CheckCall, args: ReadonlyArray<string>, valued?: RegExp): void {
  const [file = UNKNOWN] = operands(args, valued);
  runFile(walk, step, file, args.slice(args.indexOf(file) + 1));
}

function followNode(walk: Walk, step: CheckCall, args: ReadonlyArray<string>): void {
  const [script] = optionValues(args, /^--run$/);
  const [file = ''] = operands(args, PRELOAD);
  const installed = /node_modules\/(?:\.bin\/)?([\w-]+)/.exec(file)?.[1];
  for (const loaded of optionValues(args, PRELOAD)) preload(walk, step.cwd, loaded);
  if (script) followPackageManager(walk, step, 'npm', ['run', script]);
  else if (args.includes('--test')) followRunner(walk, step, 'node', args);
  else if (installed) walk.call({ ...step, words: [installed, ...args.slice(args.indexOf(file) + 1)] });
  else if (!/^(?:-c|--check)$/.test(args[0] ?? '')) runFirstOperand(walk, step, args, PRELOAD);
}

function followPython(walk: Walk, step: CheckCall, args: ReadonlyArray<string>): void {
  const at = args.indexOf('-m');
  const [module, ...rest] = at < 0 || args.slice(0, at).some((it) => it.endsWith('.py')) ? [] : args.slice(at + 1);
  const path = module?.replaceAll('.', '/') ?? '';
  if (module === undefined) runFirstOperand(walk, step, args, /^(?:-W|-X|--source|--rcfile)$/);
  else if (Tools.isKnownTool(module) || filesNamed(walk, step.cwd, path).length === 0) {
    walk.call({ ...step, words: [module, ...rest] });
  } else runFile(walk, step, path, rest);
}

function followRunner(walk: Walk, step: CheckCall, tool: string, args: ReadonlyArray<string>): void {
  const { cwd } = step;
  walk.notStatic();
  walk.reach.runsDocuments ||= tool === 'doctest' || args.some((arg) => arg.startsWith('--doctest-glob'));
  const asPath = (word: string): string =>
    tool === 'unittest' || tool === 'pytest' ? word.replaceAll('.', '/') : word;
  const suites = operands(args, NOT_A_SUITE).flatMap((word) =>
    tool === 'unittest' && /^[\w.]+(?<!\.py)$/.test(word)
      ? [word, ...filesNamed(walk, cwd, asPath(word)).map((it) => `/${it}`)]
      : [word],
  );
  askFor(walk, cwd, suites);
  const names = suites.filter((it) => it !== 'run');
  if (step.asking && /^(?:jest|vitest|playwright)$/.test(tool)) askForTests(walk, names);
  for (const suite of suites) walk.reach.suites.add(resolve(cwd, suite.replace(/::.*/, '')));
  for (const file of optionValues(args, PRELOAD)) preload(walk, cwd, file);
  if (tool === 'pytest') for (const plugin of optionValues(args, /^-p$/)) preload(walk, cwd, asPath(plugin));
  const named = optionValues(args, /^(?:-c|--config(?:-file)?)$/).flatMap((file) => preload(walk, cwd, file));
  if (!walk.enter('settings', cwd, tool, ...named)) return;

  const isSettings = (path: string): boolean =>
    (isRunnerConfig(path) && baseName(path).includes(tool)) ||
    (tool === 'vitest' && /(?:^|\/)vite\.config\./.test(path));
  for (const file of [...named, ...walk.base.paths.filter((path) => path.startsWith(cwd) && isSettings(path))]) {
    preloadNamedIn(walk, parentOf(file), walk.base.read(file));
  }
  if (/^(?:jest|mocha|ava|tap)$/.test(tool))
    preloadNamedIn(walk, cwd, JSON.stringify(packageIn(walk.base, cwd)[tool] ?? {}));
}

/** Tox's settings are test side as a whole. This finds the tools and scripts that they call. */
function followTox(walk: Walk, step: CheckCall): void {
  walk.notStatic();
  if (!walk.enter('tox', step.cwd)) return;
  const read = (name: string): string => walk.base.read(joinPath(step.cwd, name));
  const tables = [
    valueAt(parsed(read('pyproject.toml'), parseToml), ['tool', 'tox']),
    parsed(read('tox.toml'), parseToml),
  ];
  for (const word of stringsIn(tables)) if (Tools.CHECKERS.has(word)) walk.reach.tools.add(word);
  const settings = [read('tox.ini'), read('setup.cfg'), ...stringsIn(tables)].join('\n');
  for (const [, commands = ''] of settings.matchAll(/^commands(?:_pre|_post)?\s*=(.*(?:\r?\n[ \t]+.*)*)/gm)) {
    const text = commands
      .replace(/\{(?:toxinidir|tox_root)\}/g, '.')
      .replace(/\{env_?python\}/g, 'python')
      .replace(/\{posargs:?([^}]*)\}/g, '$1')
      .replace(/^\s*(?:[\w,!-]+:\s|-\s)?/gm, '');
    walk.script(text, { ...step, asking: false });
  }
}

function followListedTools(walk: Walk, step: CheckCall, name: string): void {
  const text = walk.base.read(joinPath(step.cwd, name));
  for (const word of text.match(/\w+/g) ?? []) if (Tools.CHECKERS.has(word)) walk.reach.tools.add(word);
  if (/test/.test(text)) walk.notStatic();
}
