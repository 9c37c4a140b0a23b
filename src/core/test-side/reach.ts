import { UNKNOWN } from '../shell/paths.ts';
import type { ScriptCall } from '../shell/script.ts';
import { baseName, foldersDownTo, foldersOf, joinPath, parentOf } from '../tree.ts';
import { isGlob, resolve, stemOf, type TreeViews } from './file-view.ts';
import type { Layout } from './layout.ts';
import { parsed, stringsIn } from './manifest-data.ts';
import type { HeldRecipes } from './recipe-file.ts';
import { isCode, isTestPath } from './table.ts';
import type { TestFileKind } from './test-side.ts';
import { ENTRY_NAME, HARNESS_FOLDER, HARNESS_NAME, HELPER_NAME } from './tools.ts';

/** What the validations lead to. Paths are relative to the top of the repository. */
export class Reach {
  /** Harness scripts, settings and expected values, and the paths at which a new file would take their place. */
  readonly files = new Map<string, TestFileKind>();
  /** By package.json, the scripts that must stay as at base, also where that is absent. */
  readonly scripts = new Map<string, Set<string>>();
  readonly recipes = new Map<string, HeldRecipes>();
  /** The names of the programs that are called. */
  readonly tools = new Set<string>();
  /** The folders in which they are called. */
  readonly folders = new Set<string>();
  /** The paths and globs in which a runner is told to find tests. */
  readonly suites = new Set<string>();
  /** New files without which a validation could not run. */
  readonly asked = new Set<string>();
  /** The harness scripts that are run or sourced. */
  readonly started = new Set<string>();
  runsDocuments = false;

  hold(manifest: string, ...scripts: ReadonlyArray<string>): void {
    this.scripts.set(manifest, new Set([...(this.scripts.get(manifest) ?? []), ...scripts]));
  }
}

/** A call of a check, and how the walk came to it. */
export interface CheckCall extends ScriptCall {
  /** A validation's own command, or part of a script that it asks for and that the base does not have. */
  readonly asking: boolean;
  /** Written in a shell script, whose callees are more often what it tests than its harness. */
  readonly inScript: boolean;
}

/** What the reader of one tool may do. */
export interface Walk extends TreeViews {
  readonly reach: Reach;
  readonly layout: Layout;
  readonly script: (text: string, from: CheckCall) => void;
  readonly call: (step: CheckCall) => void;
  /** False if this validation has been there before. */
  readonly enter: (...place: ReadonlyArray<string>) => boolean;
  /** Notes that the validation may run the project's code, or that a test script or an expected value decides it. */
  readonly notStatic: () => void;
}

/** The values of options, written as `--name value` or `--name=value`. */
export const optionValues = (args: ReadonlyArray<string>, names: RegExp): ReadonlyArray<string> =>
  args.flatMap((arg, index) => {
    const [name = '', ...value] = arg.split('=');
    if (!names.test(name)) return [];
    return value.length > 0 ? [value.join('=')] : args.slice(index + 1, index + 2);
  });

/** The arguments that are neither options nor the values of those in `valued`. */
export const operands = (args: ReadonlyArray<string>, valued?: RegExp): ReadonlyArray<string> =>
  args.filter((arg, index) => !arg.startsWith('-') && !valued?.test(args[index - 1] ?? ''));

const EXTENSIONS = ['', '.js', '.cjs', '.mjs', '.ts', '.py', '/index.js', '/index.ts', '/__init__.py', '/__main__.py'];

/** The files that a word names, as at base if it names any there. A loop's variable holds several. */
export function filesNamed(walk: Walk, cwd: string, word: string): ReadonlyArray<string> {
  const find = (name: string): ReadonlyArray<string> => {
    if (name.includes(UNKNOWN)) return [];
    const path = resolve(cwd, name);
    const found = [walk.base, walk.candidate].map((view) =>
      isGlob(path)
        ? view.matching(path)
        : EXTENSIONS.map((end) => path + end)
            .filter((it) => view.has(it))
            .slice(0, 1),
    );
    return found.find((files) => files.length > 0) ?? [];
  };
  const whole = find(word);
  return whole.length > 0 || !word.includes(' ') ? whole : word.split(' ').flatMap(find);
}

/** Lets new files stand where the words name something that the base does not have. */
export function askFor(walk: Walk, cwd: string, words: ReadonlyArray<string>): void {
  for (const word of words) {
    const path = resolve(cwd, word.replace(/^--?[\w-]+=|::.*|\/\.\.\.$/g, ''));
    if (path === '' || path.includes(UNKNOWN) || walk.base.matching(path).length > 0) continue;
    for (const file of walk.candidate.matching(path)) walk.reach.asked.add(file);
  }
}

/** The same for runners that pick test files by a part of their path. */
export function askForTests(walk: Walk, names: ReadonlyArray<string>): void {
  for (const name of names) {
    const isPicked = (path: string): boolean => path.includes(name) && isTestPath(path) && isCode(path);
    if (walk.base.paths.some(isPicked)) continue;
    for (const path of walk.candidate.paths.filter(isPicked))
      if (walk.layout.kindOf(path) === 'test') walk.reach.asked.add(path);
  }
}

function isPackageEntry(walk: Walk, path: string): boolean {
  return foldersDownTo(parentOf(path)).some((folder) => {
    const manifest = parsed(walk.base.read(joinPath(folder, 'package.json')), JSON.parse) ?? {};
    return stringsIn([manifest.bin, manifest.main, manifest.exports]).some((it) => resolve(folder, it) === path);
  });
}

/** Whether a file that a check runs does the checking, or is what is checked. */
function isHarness(walk: Walk, path: string, step: CheckCall, args: ReadonlyArray<string>): boolean {
  if (walk.layout.kindOf(path) !== null) return true;
  if (isPackageEntry(walk, path)) return false;
  const [stem, folder] = [stemOf(path), baseName(parentOf(path))];
  if (walk.layout.isInProductFolder(path)) {
    return /^(?:run[-_]?)?(?:tests?|ci)$/.test(stem) || (folder === 'bin' && /^(?:check|lint|verify)$/.test(stem));
  }
  const hasArguments = operands(args).length > 0;
  const isInHarnessFolder = foldersOf(path).some((above) => HARNESS_FOLDER.test(baseName(above)));
  if (step.captured) return /tests?\b/.test(stem) || (HARNESS_NAME.test(stem) && !step.inScript && !hasArguments);
  if (HARNESS_NAME.test(stem) || HELPER_NAME.test(stem) || isInHarnessFolder) return true;
  return !step.inScript && !hasArguments && step.inputs.length === 0 && !ENTRY_NAME.test(stem);
}

/** Follows a file that is run or sourced, with the arguments that come after it. */
export function runFile(walk: Walk, step: CheckCall, word: string, args: ReadonlyArray<string>, isShell = false): void {
  const files = filesNamed(walk, step.cwd, word);
  if (files.length === 0) walk.notStatic();
  for (const path of files) {
    const isNew = !walk.base.has(path);
    if (isNew && step.asking) walk.reach.asked.add(path);
    if (!isHarness(walk, path, step, args)) {
      walk.notStatic();
      continue;
    }
    const kind = walk.layout.kindOf(path) ?? (walk.layout.holdsTests(path) ? 'test' : 'config');
    for (const file of isGlob(word) ? walk.candidate.matching(resolve(step.cwd, word)) : []) {
      walk.reach.files.set(file, kind);
    }
    walk.reach.files.set(path, kind);
    walk.reach.started.add(path);
    if (kind !== 'config') walk.notStatic();
    if (!walk.enter('file', path, step.cwd)) continue;
    const text = walk.layout.textOf(path);
    if (isShell || /\.(?:sh|bash)$/.test(path) || /^#!.*\b(?:ba|da|z|k)?sh\b/.test(text)) {
      const variables = new Map([...step.variables, ['0', [`/${path}`]], ['BASH_SOURCE', [`/${path}`]], ['@', args]]);
      const inner = { ...step, variables, captured: false, asking: isNew && step.asking, inScript: true };
      walk.script(text.replaceAll('\r\n', '\n'), inner);
    } else {
      walk.notStatic();
      followImports(walk, path);
    }
  }
}

/** A harness in JavaScript or Python may keep its parts in other files. */
function followImports(walk: Walk, path: string): void {
  const imports = /(?:from|import|require)\s*\(?\s*['"](\.[^'"]+)['"]|^(?:from|import) \.?([\w.]+)/gm;
  for (const [, relative, module = ''] of walk.layout.textOf(path).matchAll(imports)) {
    for (const file of filesNamed(walk, parentOf(path), relative ?? module.replaceAll('.', '/'))) {
      const isBeside = parentOf(file) === parentOf(path) && HARNESS_FOLDER.test(baseName(parentOf(file)));
      const isTested = stemOf(path).includes(stemOf(file)) || walk.layout.isInProductFolder(file);
      if (isTested || !(isBeside || /^(?:test|assert|harness)/.test(stemOf(file))) || !walk.enter('import', file))
        continue;
      if (walk.layout.kindOf(path) === 'test') continue;
      walk.reach.files.set(file, 'config');
      followImports(walk, file);
    }
  }
}

/** Marks what a runner loads before the tests: settings, setup files, reporters. */
export function preload(walk: Walk, cwd: string, word: string): ReadonlyArray<string> {
  const files = filesNamed(walk, cwd, word.replace(/^<rootDir>/, '.')).filter(
    (file) => !walk.layout.isInProductFolder(file) || /test|spec|jest|mocha|mock/i.test(file.slice(cwd.length)),
  );
  for (const file of files) walk.reach.files.set(file, 'config');
  return files;
}

const SETUP_SETTING =
  /\b(?:setupFiles\w*|global(?:Setup|Teardown)|test(?:Environment|Runner|Sequencer|ResultsProcessor)|snapshotSerializers|reporters?|runner|preset|require|import|file|before|helpers)["']?\s*[:=]\s*(\[[^\]]*\]|(?:\s+- .*)+|[^,\n]+)/g;

/** Marks the setup files that a runner's settings name. */
export function preloadNamedIn(walk: Walk, folder: string, settings: string): void {
  for (const [, value = ''] of settings.matchAll(SETUP_SETTING)) {
    for (const word of value.match(/[^\s'"`,()[\]]*[./][^\s'"`,()[\]]*\w/g) ?? []) preload(walk, folder, word);
  }
}

const EXPECTED = /expect|golden|want|baseline|reference|answer|correct|\.(?:out|ok|ref|exp)$/i;
/** The other names may as well be those of a result. */
const SURELY_EXPECTED = /expect|golden|want|\.exp$/i;

/** Marks the files with which `diff`, `cmp` and their like compare a result. */
export function expectValues(walk: Walk, step: CheckCall, words: ReadonlyArray<string>): void {
  const sides = words
    .map((word) => resolve(step.cwd, word.replaceAll(UNKNOWN, '*')))
    .filter((it) => !/^[*/]*$/.test(it));
  const kept = sides.filter((side) => walk.base.matching(side).length > 0);
  // Of two files that are both in the tree, one is the work. Only its name can tell which is not.
  const isDoubtful = kept.length > 1 || words.some((word) => word.includes(UNKNOWN) && word !== UNKNOWN);
  const telling = kept.some((it) => SURELY_EXPECTED.test(it)) ? SURELY_EXPECTED : EXPECTED;
  for (const side of kept.filter((it) => !isDoubtful || telling.test(it))) {
    for (const file of [...walk.base.matching(side), ...walk.candidate.matching(side)]) {
      const isWork =
        walk.layout.isInProductFolder(file) || /\.md$/.test(file) || /^(?:out|actual|result)/.test(baseName(file));
      if (isWork && !EXPECTED.test(file)) continue;
      walk.reach.files.set(file, 'support');
      // If no code runs, some file that is read is the work, and putting that back would undo it.
      if (SURELY_EXPECTED.test(file) || isTestPath(file)) walk.notStatic();
    }
  }
}

export const looksExpected = (word: string): boolean => EXPECTED.test(word);
