import picomatch from 'picomatch/posix.js';
import { pnpmPackages } from '../detect/node-package.ts';
import { matcher } from '../globs.ts';
import { shellWord } from '../shell/quote.ts';
import { baseName, foldersDownTo, joinPath, parentOf, relativeTo } from '../tree.ts';
import { type FileView, resolve } from './file-view.ts';
import { type Data, keysAt, parsed, stringsIn, valueAt } from './manifest-data.ts';
import { type CheckCall, operands, optionValues, type Walk } from './reach.ts';
import { isKnownTool } from './tools.ts';

const FOLDER_OPTION = /^(?:--prefix|-C|--dir|--cwd)$/;
const WORKSPACE_OPTION = /^(?:-w|--workspace|-F|--filter|--scope)$/;
const VALUED = /^(?:--prefix|-C|--dir|--cwd|-w|--workspace|-F|--filter|--scope|--loglevel|--reporter)$/;
const EVERY_WORKSPACE = /^(?:-ws|--ws|--workspaces(?:=true)?|-r|--recursive)$/;
const INSTALL = /^(?:ci|i|install|clean-install|rebuild|it|cit|install-test)$/;
const LIFECYCLE = ['preinstall', 'install', 'postinstall', 'prepublish', 'preprepare', 'prepare', 'postprepare'];

const manifestIn = (folder: string): string => joinPath(folder, 'package.json');
export const packageIn = (view: FileView, folder: string): Data =>
  parsed(view.read(manifestIn(folder)), JSON.parse) ?? {};

function packageAbove(walk: Walk, cwd: string): string {
  if (!walk.base.hasFolder(cwd) && walk.candidate.has(manifestIn(cwd))) return cwd;
  return foldersDownTo(cwd).findLast((folder) => walk.base.has(manifestIn(folder))) ?? cwd;
}

/** The folders of the workspaces on either side, narrowed by names or paths. */
function workspacesOf(walk: Walk, root: string, selectors: ReadonlyArray<string>): ReadonlyArray<string> {
  const folders = [walk.base, walk.candidate].flatMap((view) => {
    const listed = pnpmPackages(view.read(joinPath(root, 'pnpm-workspace.yaml')));
    const isMember = matcher([...stringsIn(packageIn(view, root).workspaces), ...listed]);
    const packages = view.paths.filter((path) => baseName(path) === 'package.json').map(parentOf);
    return packages.filter((it) => isMember(relativeTo(root, it) || '..') && !/\/(?:node_modules|fixtures)\//.test(it));
  });
  const isSelected = matcher(selectors.map((selector) => selector.replace(/^\.{3}|\.{3}$/g, '')));
  return [...new Set(folders)].filter((folder) => {
    const view = walk.base.has(manifestIn(folder)) ? walk.base : walk.candidate;
    const names = (): ReadonlyArray<string> => [
      relativeTo(root, folder) ?? '',
      ...stringsIn(packageIn(view, folder).name),
    ];
    return selectors.length === 0 || names().some(isSelected);
  });
}

/** False if there is no such script. */
function runScript(
  walk: Walk,
  step: CheckCall,
  folder: string,
  name: string,
  args: ReadonlyArray<string> = [],
): boolean {
  const scriptIn = (view: FileView, key: string): string | undefined =>
    stringsIn(valueAt(packageIn(view, folder), ['scripts', key]))[0];
  const isNew = scriptIn(walk.base, name) === undefined;
  const view = isNew ? walk.candidate : walk.base;
  const names = [`pre${name}`, name, `post${name}`];
  walk.reach.hold(manifestIn(folder), ...(isNew ? [] : names));
  if (scriptIn(view, name) === undefined) return false;
  if (!walk.enter('script', folder, name)) return true;
  for (const key of names) {
    const more = key === name ? args.map((arg) => ` ${shellWord(arg)}`).join('') : '';
    const text = scriptIn(view, key);
    const asking = isNew && step.asking;
    if (text) walk.script(text + more, { ...step, cwd: folder, asking, captured: false, inScript: false });
  }
  return true;
}

/** Holds the scripts that an install runs, but does not follow them: they build and do not check. */
function install(walk: Walk, root: string): void {
  for (const folder of [root, ...workspacesOf(walk, root, [])]) walk.reach.hold(manifestIn(folder), ...LIFECYCLE);
}

export function followPackageManager(walk: Walk, step: CheckCall, tool: string, args: ReadonlyArray<string>): void {
  const own = args.includes('--') ? args.slice(0, args.indexOf('--')) : args;
  const cwd = resolve(step.cwd, optionValues(own, FOLDER_OPTION)[0] ?? '.');
  const root = packageAbove(walk, cwd);
  let words = operands(own, VALUED);
  let selectors = optionValues(own, WORKSPACE_OPTION);
  let isEverywhere = own.some((arg) => EVERY_WORKSPACE.test(arg));
  if (words[0] === 'workspace') [selectors, words] = [words.slice(1, 2), words.slice(2)];
  if (words[0] === 'workspaces') [isEverywhere, words] = [true, words.slice(words[1] === 'foreach' ? 2 : 1)];
  const [verb = 'install', ...rest] = words;
  const inWorkspaces = isEverywhere || selectors.length > 0;
  if (inWorkspaces) walk.reach.hold(manifestIn(root), WORKSPACES);
  const folders = inWorkspaces ? workspacesOf(walk, root, selectors) : [root];
  const after = (word: string): ReadonlyArray<string> => args.slice(args.indexOf(word) + 1).filter((it) => it !== '--');

  if (INSTALL.test(verb)) install(walk, root);
  else if (/^(?:exec|x|dlx)$/.test(verb)) walk.call({ ...step, cwd, words: ['npx', ...after(verb)] });
  else if (tool === 'bun' && verb === 'test') walk.notStatic();
  else {
    const written = /^run(?:-script)?$/.test(verb) ? (rest[0] ?? '') : verb;
    const name = /^(?:t|tst)$/.test(verb) ? 'test' : written;
    if (own.includes('--include-workspace-root')) runScript(walk, step, root, name);
    const passed = tool === 'npm' ? args.slice(own.length + 1) : after(written);
    const isAtBase = (folder: string): boolean =>
      valueAt(packageIn(walk.base, folder), ['scripts', name]) !== undefined;
    // Where the command worked without it, a new script would slip in, or take the place of a program.
    const isOptional = folders.some(isAtBase) || isKnownTool(name) || own.includes('--if-present');
    const found = folders.filter((folder) => {
      if (isAtBase(folder) || !isOptional || !walk.base.hasFolder(folder))
        return runScript(walk, step, folder, name, passed);
      walk.reach.hold(manifestIn(folder), name);
      return false;
    });
    if (found.length > 0) return;
    if (tool === 'npm' || name === 'test') walk.notStatic();
    else walk.call({ ...step, cwd, words: [name, ...passed] });
  }
}

/** Held like a script's name, to say that the checks run in each workspace. No script is called so. */
export const WORKSPACES = '\0workspaces';

/** `run-s`, `run-p` and `npm-run-all`, whose patterns treat `:` as globs treat `/`. */
export function followScriptList(walk: Walk, step: CheckCall, patterns: ReadonlyArray<string>): void {
  const folder = packageAbove(walk, step.cwd);
  for (const pattern of patterns.map((it) => it.split(' ')[0] ?? '').filter(Boolean)) {
    const isMatch = picomatch(pattern.replaceAll(':', '/'));
    const [old = [], now = []] = [walk.base, walk.candidate].map((view) =>
      keysAt(['scripts'], packageIn(view, folder)).filter((name) => isMatch(name.replaceAll(':', '/'))),
    );
    if (old.length > 0) walk.reach.hold(manifestIn(folder), ...now);
    for (const name of old.length > 0 ? old : now) runScript(walk, step, folder, name);
  }
}

/** `turbo`, `lerna` and `nx` run a script of the same name in each workspace. */
export function followTaskRunner(walk: Walk, step: CheckCall, tool: string, args: ReadonlyArray<string>): void {
  const root = packageAbove(walk, step.cwd);
  walk.reach.hold(manifestIn(root), WORKSPACES);
  walk.reach.files.set(joinPath(root, `${tool}.json`), 'config');
  walk.notStatic();
  for (const folder of workspacesOf(walk, root, [])) {
    for (const name of [...operands(args), ...optionValues(args, /^--targets?$/)]) runScript(walk, step, folder, name);
  }
}
