import { parse as parseToml } from 'smol-toml';
import { joinPath } from '../../tree.ts';
import { folderOf, nameOf, resolve } from '../file-view.ts';
import { parsed, stringsIn, valueAt } from '../manifests/data.ts';
import { isRunnerConfig } from '../table.ts';
import * as Tools from '../tools.ts';
import { askFor, askForTests, filesNamed, preload, preloadNamedIn, runFile } from './files.ts';
import { followPackageManager, packageIn } from './packages.ts';
import { operands, optionValues, type Step, type Walk } from './reach.ts';
import { UNKNOWN } from './shell.ts';

export const PRELOAD =
  /^(?:-r|--require|--import|--(?:experimental-)?loader|--(?:test-)?reporters?|--test-global-setup|--env-file(?:-if-exists)?|--experimental-config-file|--file|--setupFiles\w*|--globalSetup)$/;
const NOT_A_SUITE =
  /^(?:--cov|--source|--include|--ignore|--exclude|-k|-m|-t|-g|--grep|-c|--config|-r|--require|--import)$/;

export function runFirstOperand(walk: Walk, step: Step, args: ReadonlyArray<string>, valued?: RegExp): void {
  const [file = UNKNOWN] = operands(args, valued);
  runFile(walk, step, file, args.slice(args.indexOf(file) + 1));
}

export function followNode(walk: Walk, step: Step, args: ReadonlyArray<string>): void {
  const [script] = optionValues(args, /^--run$/);
  const [file = ''] = operands(args, PRELOAD);
  const installed = /node_modules\/(?:\.bin\/)?([\w-]+)/.exec(file)?.[1];
  for (const loaded of optionValues(args, PRELOAD)) preload(walk, step.cwd, loaded);
  if (script) followPackageManager(walk, step, 'npm', ['run', script]);
  else if (args.includes('--test')) followRunner(walk, step, 'node', args);
  else if (installed) walk.call({ ...step, words: [installed, ...args.slice(args.indexOf(file) + 1)] });
  else if (!/^(?:-c|--check)$/.test(args[0] ?? '')) runFirstOperand(walk, step, args, PRELOAD);
}

export function followPython(walk: Walk, step: Step, args: ReadonlyArray<string>): void {
  const at = args.indexOf('-m');
  const [module, ...rest] = at < 0 || args.slice(0, at).some((it) => it.endsWith('.py')) ? [] : args.slice(at + 1);
  const path = module?.replaceAll('.', '/') ?? '';
  if (module === undefined) runFirstOperand(walk, step, args, /^(?:-W|-X|--source|--rcfile)$/);
  else if (Tools.isKnownTool(module) || filesNamed(walk, step.cwd, path).length === 0) {
    walk.call({ ...step, words: [module, ...rest] });
  } else runFile(walk, step, path, rest);
}

export function followRunner(walk: Walk, step: Step, tool: string, args: ReadonlyArray<string>): void {
  const { cwd } = step;
  walk.runsCode();
  walk.reach.runsDocuments ||= tool === 'doctest' || args.some((arg) => arg.startsWith('--doctest-glob'));
  const asPath = (word: string): string =>
    tool === 'unittest' || tool === 'pytest' ? word.replaceAll('.', '/') : word;
  const suites = operands(args, NOT_A_SUITE).flatMap((word) =>
    tool === 'unittest' && /^[\w.]+(?<!\.py)$/.test(word)
      ? [word, ...filesNamed(walk, cwd, asPath(word)).map((it) => `/${it}`)]
      : [word],
  );
  askFor(walk, cwd, suites);
  if (step.asking && /^(?:jest|vitest|playwright)$/.test(tool))
    askForTests(
      walk,
      suites.filter((it) => it !== 'run'),
    );
  for (const suite of suites) walk.reach.suites.add(resolve(cwd, suite.replace(/::.*/, '')));
  for (const file of optionValues(args, PRELOAD)) preload(walk, cwd, file);
  if (tool === 'pytest') for (const plugin of optionValues(args, /^-p$/)) preload(walk, cwd, asPath(plugin));
  const named = optionValues(args, /^(?:-c|--config(?:-file)?)$/).flatMap((file) => preload(walk, cwd, file));
  if (!walk.enter('settings', cwd, tool, ...named)) return;

  const isSettings = (path: string): boolean =>
    (isRunnerConfig(path) && nameOf(path).includes(tool)) || (tool === 'vitest' && /(?:^|\/)vite\.config\./.test(path));
  for (const file of [...named, ...walk.base.paths.filter((path) => path.startsWith(cwd) && isSettings(path))]) {
    preloadNamedIn(walk, folderOf(file), walk.base.read(file));
  }
  if (/^(?:jest|mocha|ava|tap)$/.test(tool))
    preloadNamedIn(walk, cwd, JSON.stringify(packageIn(walk.base, cwd)[tool] ?? {}));
}

/** Tox's settings are test side as a whole. This finds the tools and scripts that they call. */
export function followTox(walk: Walk, step: Step): void {
  walk.runsCode();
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

export function followListedTools(walk: Walk, step: Step, name: string): void {
  const text = walk.base.read(joinPath(step.cwd, name));
  for (const word of text.match(/\w+/g) ?? []) if (Tools.CHECKERS.has(word)) walk.reach.tools.add(word);
  if (/test/.test(text)) walk.runsCode();
}
