import { baseName, foldersOf, parentOf } from '../tree.ts';
import { MAKEFILES, type Sample, trackedFilesOf } from './repository.ts';

/** What a command line or a script shows of how it starts Python. */

const PYTHON_FILE = /\.py$|(?:^|\/)(?:pyproject\.toml|setup\.cfg)$/;
const PROJECT_FILE = /(?:^|\/)(?:pyproject\.toml|setup\.(?:cfg|py))$/;

/** Each keeps Python from seeing the `PYTHONPATH` that it was given. */
const DROPS_PATH = [
  /\bPYTHONPATH\s*:?=(?![ \t]*(?:"[^"\n]*|\S*)\$[{(]?PYTHONPATH\b)[ \t]?\S*/,
  /(?:\bunset|\bunexport|-u)\s+PYTHONPATH\b/,
  /\benv\s+-i\b/,
  /(?:\bpython[\d.]*|\$[{(]?PYTHON\w*[})]?)["']?(?:\s+(?:-[WX]\s*\S+|-[bBdOPqsuv]+))*\s+-[bBdOPqsuv]*[IE]\w*/,
];

const RECIPES: ReadonlyArray<readonly [runner: RegExp, files: ReadonlyArray<string>]> = [
  [/\bmake\b/, MAKEFILES],
  [/\bjust\b/, ['justfile', 'Justfile']],
  [/\b(?:npm|pnpm|yarn)\b/, ['package.json']],
];

export const holdsPython = (paths: ReadonlyArray<string>): boolean => paths.some((path) => PYTHON_FILE.test(path));

/** The words, if any, with which a script makes Python ignore the `PYTHONPATH` around it. */
export function dropsPythonPath(script: string): string | null {
  const code = script.replace(/^\s*#(?!!).*$/gm, '');
  return DROPS_PATH.map((pattern) => pattern.exec(code)?.[0].trim()).find(Boolean) ?? null;
}

/** Relative paths of the shell scripts and recipe files that a script may run. */
export const scriptsNamedIn = (script: string): ReadonlyArray<string> => [
  ...RECIPES.flatMap(([runner, files]) => (runner.test(script) ? files : [])),
  ...(script.match(/[\w./-]+/g) ?? [])
    .filter((word) => /^(?!\/)(?:.*\.(?:sh|bash|mk)|(?:.*\/)?[\w-]+)$/.test(word))
    .map((word) => word.replace(/^\.\//, '')),
];

/** The interpreters that a script may start, as shell words in which nothing but variables and `~` expands. */
export function interpretersFor(script: string): ReadonlyArray<string> {
  const named = [...script.matchAll(/"([\w ${}./@+-]+\/bin)\/|'([\w ./@+-]+\/bin)\/|([\w~${}./@+-]+\/bin)\//g)].map(
    ([, double, single, bare]) => `${bare ?? `"${double ?? single}"`}/python`,
  );
  return [...new Set(['python3', 'python', '.venv/bin/python', 'venv/bin/python', ...named])];
}

/** As setuptools-scm, hatch-vcs and their kin name the module that they write. */
const NAMED = /^(?!\s*#).*\b(?:version[-_]file|write_to)\s*=\s*["'](?:\.\/)?(\w[\w-]*(?:\/\w[\w.-]*)*\.py)["']/gm;

/** The untracked modules that a Python build writes its version to. The package cannot be imported without them. */
export function versionFilesOf(sample: Sample): ReadonlyArray<string> {
  const { first, text } = trackedFilesOf(sample);
  const named = [...text('pyproject.toml').matchAll(NAMED)].flatMap(([, path]) => path ?? []);
  return [...new Set(named)].filter((path) => !first(path));
}

const MOST_ENTRY_FILES = 64;

/**
 * The tracked files by which an editable install finds a project: each outermost package's `__init__.py`, the modules
 * that may be installed alone, and one file of every other folder, so that the folder exists. The nearest come first.
 */
export function entryFilesAmong(paths: ReadonlyArray<string>): ReadonlyArray<string> {
  const sources = paths.filter((path) => path.endsWith('.py'));
  const packages = new Set(sources.flatMap((path) => (baseName(path) === '__init__.py' ? parentOf(path) : [])));
  const projects = new Set(['', ...paths.filter((path) => PROJECT_FILE.test(path)).map(parentOf)]);
  const holdsModules = (folder: string): boolean =>
    projects.has(folder) || (/^(?:src|lib)$/.test(baseName(folder)) && projects.has(parentOf(folder)));
  const seen = new Set<string>();
  const entries = sources.filter((path) => {
    const folder = parentOf(path);
    if (holdsModules(folder)) return true;
    if (packages.has(folder)) {
      return baseName(path) === '__init__.py' && (!packages.has(parentOf(folder)) || holdsModules(parentOf(folder)));
    }
    return !foldersOf(folder).some((outer) => packages.has(outer)) && !seen.has(folder) && seen.add(folder);
  });
  const rank = (path: string): number => foldersOf(path).length - (baseName(path) === '__init__.py' ? 100 : 0);
  return entries.toSorted((a, b) => rank(a) - rank(b)).slice(0, MOST_ENTRY_FILES);
}
