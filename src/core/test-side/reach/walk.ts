import { nameOf, type Trees } from '../file-view.ts';
import type { Layout } from '../layout.ts';
import * as Tools from '../tools.ts';
import { askFor, askForTests, expectValues, looksExpected, preload, runFile } from './files.ts';
import { followPackageManager, followScriptList, followTaskRunner } from './packages.ts';
import { operands, optionValues, type Reach, type Step, type Walk } from './reach.ts';
import { followRecipes } from './recipes.ts';
import {
  followListedTools,
  followNode,
  followPython,
  followRunner,
  followTox,
  PRELOAD,
  runFirstOperand,
} from './runners.ts';
import { callsIn } from './shell.ts';

const SETTINGS = /^(?:-c|--config(?:-file)?|--rcfile|--ignore-path|-p|--project)$/;
const WRAPPER_VALUE =
  /^(?:-u|-p|--package|-r|--reporter|--with|--extra|--group|--python|--source|--include|--exclude|-x|--rcfile|-e)$/;
const MAX_CALLS = 20_000;

/** Adds all that a command leads to to `reach`. True if it only reads files, and is no test. */
export function follow(command: string, cwd: string, reach: Reach, trees: Trees, layout: Layout): boolean {
  const entered = new Set<string>();
  let [isStatic, calls] = [true, 0];
  const notStatic = (): void => {
    isStatic = false;
  };
  const walk: Walk = {
    ...trees,
    reach,
    layout,
    script: (text, from) => {
      for (const call of callsIn(text, from)) walk.call({ ...from, ...call });
    },
    call: (step) => (calls++ < MAX_CALLS ? followCall(walk, step) : walk.runsCode()),
    enter: (...place) => entered.size < entered.add(place.join('\0')).size,
    runsCode: notStatic,
    notesTest: notStatic,
  };
  const variables = new Map<string, string>();
  walk.script(command, { words: [], cwd, variables, captured: false, inputs: [], asking: true, inScript: false });
  return isStatic;
}

function followCall(walk: Walk, step: Step): void {
  const [program, ...args] = step.words;
  if (program === undefined) return;
  const isInstalled = !program.includes('/') || /(?:^\/usr|^\/bin|\.bin|venv\/bin)\//.test(program);
  const name = nameOf(program)
    .replace(/(?<=.)@.*/, '')
    .replace(/^(?:python|pypy)[\d.]*$/, 'python');
  const tool = isInstalled || /^(?:mvnw|gradlew)$/.test(name) ? name : '';
  walk.reach.tools.add(tool);
  walk.reach.folders.add(step.cwd);
  if (step.asking) askFor(walk, step.cwd, args);
  const options = step.variables.get('NODE_OPTIONS')?.split(/\s+/) ?? [];
  for (const file of optionValues(options, PRELOAD)) preload(walk, step.cwd, file);

  if (tool === '') runFile(walk, step, program, args);
  else if (Tools.WRAPPERS.has(tool)) unwrap(walk, step, args);
  else if (Tools.RUN_WRAPPERS.has(tool) && args.includes('run')) {
    const rest = args.slice(args.indexOf('run') + 1);
    if (tool === 'coverage') followPython(walk, step, rest);
    else unwrap(walk, step, rest);
  } else if (Tools.SHELLS.has(tool) || /^(?:\.|source|eval)$/.test(tool)) followShell(walk, step, tool, args);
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
    walk.runsCode();
    followListedTools(walk, step, 'noxfile.py');
  } else if (Tools.INERT.has(tool)) followComparison(walk, step, tool, args);
  else followBuildTool(walk, tool, args);
}

function unwrap(walk: Walk, step: Step, args: ReadonlyArray<string>): void {
  const start = args.findIndex(
    (arg, at) => !/^-|^\w+=|^\d+[smh]?$/.test(arg) && !WRAPPER_VALUE.test(args[at - 1] ?? ''),
  );
  if (start < 0) return;
  const settings = args.slice(0, start).flatMap((arg) => [...arg.matchAll(/^(\w+)=(.*)/g)]);
  const variables = new Map([
    ...step.variables,
    ...settings.map(([, name = '', value = '']) => [name, value] as const),
  ]);
  const words = args.slice(start);
  if (words.length === 1 && words[0]?.includes(' ')) walk.script(words[0], { ...step, variables });
  else walk.call({ ...step, variables, words: words[0]?.endsWith('.py') ? ['python', ...words] : words });
}

function followShell(walk: Walk, step: Step, tool: string, args: ReadonlyArray<string>): void {
  const [first = step.inputs[0], ...rest] = operands(args, /^-\w*o$/);
  if (tool === 'eval') walk.script(args.join(' '), step);
  else if (first === undefined) walk.runsCode();
  else if (/^-\w*c$/.test(args[args.indexOf(first) - 1] ?? '')) walk.script(first, step);
  else if (args[0] !== '-n') runFile(walk, step, first, rest, true);
}

function followComparison(walk: Walk, step: Step, tool: string, args: ReadonlyArray<string>): void {
  if (/^(?:diff|cmp|comm)$/.test(tool)) expectValues(walk, step, [...operands(args), ...step.inputs]);
  else if (/grep$|^rg$/.test(tool)) expectValues(walk, step, optionValues(args, /^(?:-[a-zA-Z]*f|--file)$/));
  else if (/sum$/.test(tool) && args.some((arg) => /^(?:-c|--check)$/.test(arg)))
    expectValues(walk, step, operands(args));
  else if (tool === 'cat' && step.captured) expectValues(walk, step, operands(args).filter(looksExpected));
}

function followBuildTool(walk: Walk, tool: string, args: ReadonlyArray<string>): void {
  const [verb = ''] = operands(args).filter((word) => !word.startsWith('+'));
  askForTests(
    walk,
    optionValues(args, /^(?:--tests?|-D(?:it\.)?test)$/).flatMap((it) => it.match(/[\w-]{3,}/g) ?? []),
  );
  if (tool === 'cargo' && /^(?:clippy|fmt)$/.test(verb)) walk.reach.tools.add(verb === 'fmt' ? 'rustfmt' : verb);
  if (/^(?:mvn|gradle)w?$/.test(tool) && args.some((arg) => /^(?:check|verify$)/.test(arg)))
    walk.reach.tools.add('checkstyle');
  if (!/^(?:cargo (?:clippy|fmt|check|build|doc)|go (?:vet|build|fmt|mod))$/.test(`${tool} ${verb}`)) walk.runsCode();
}
