import { matcher } from '../globs.ts';
import { foldersOf, joinPath, relativeTo, tidyPath } from '../tree.ts';
import { packageAt, scriptOf, workspaceGlobs } from './node-package.ts';
import type { Repository } from './repository.ts';

/**
 * What installing a project's own packages reads of the tree, beside manifests and lockfiles. Each function notes
 * that, and answers false if the install may build or copy the source.
 */

export interface Reads {
  readonly repository: Repository;
  /** Files whose content matters. */
  readonly files: Set<string>;
  /** Files of which it matters only that they exist. */
  readonly names: Set<string>;
  /** Judges a script that the install runs, in the same way. */
  readonly script: (text: string, folder: string) => boolean;
}

export const pathFrom = (folder: string, path: string): string => tidyPath(joinPath(folder, path));

const folderOf = (path: string): string => foldersOf(path).at(-1) ?? '';
const upFrom = (folder: string): ReadonlyArray<string> => ['', ...foldersOf(folder && `${folder}/`)];

/** Notes a file, all in a folder, or the matches of a glob. */
export function noteAll({ repository, files }: Reads, glob: string): void {
  for (const path of repository.paths.filter(matcher([glob]))) files.add(path);
}

/** Notes each tracked file that a text names. */
export function noteNamed({ repository, files }: Reads, text: string, folder: string): void {
  for (const word of text.split(/[\s"'`<>=;&|(),]+|\$\{?PWD\}?/)) {
    const path = word && repository.first(pathFrom(folder, word));
    if (path && !/(?:^|\/)(?:README|LICEN[CS]E|CHANGE)[^/]*$/i.test(path)) files.add(path);
  }
}

function membersOf({ paths }: Repository, folder: string, globs: ReadonlyArray<string>, manifest: string): string[] {
  const isMember = matcher(globs.map((glob) => `${glob.replace(/\/$/, '')}/${manifest}`));
  return globs.length ? paths.filter((path) => isMember(relativeTo(folder, path) ?? '..')).map(folderOf) : [];
}

const INSTALL_SCRIPTS = [
  ...['pnpm:devPreinstall', 'preinstall', 'install', 'postinstall', 'dependencies'],
  ...['prepublish', 'preprepare', 'prepare', 'postprepare'],
];
const COPIES_MEMBERS = /"injected":\s*true|inject-?workspace-?packages\s*[:=]\s*true/i;

export function nodeInstall(reads: Reads, start: string, runsScripts: boolean): boolean {
  const { repository } = reads;
  // A set visits what is added to it on the way.
  const folders = new Set(upFrom(start));
  for (const folder of folders) {
    const text = (name: string): string => repository.text(joinPath(folder, name));
    const manifest = packageAt({ text }, 'package.json');
    if (repository.first(...['json5', 'yaml'].map((ending) => joinPath(folder, `package.${ending}`)))) return false;
    if (!manifest && text('package.json')) return false;
    const settings = ['package.json', 'pnpm-workspace.yaml', '.npmrc'].map(text).join('\n');
    if (COPIES_MEMBERS.test(settings)) return false;
    for (const member of membersOf(repository, folder, workspaceGlobs({ text }, manifest ?? {}), 'package.json')) {
      folders.add(member);
    }
    const needs = JSON.stringify([manifest?.dependencies, manifest?.devDependencies, manifest?.optionalDependencies]);
    const locals = [...settings.matchAll(/\b(file|link|portal):([^"'\n]+)/g), ...needs.matchAll(/:"()(\.\.?\/[^"]*)/g)];
    for (const [, protocol, target = ''] of locals) {
      folders.add(pathFrom(folder, target));
      // Most managers copy such a package.
      if (protocol !== 'link' && protocol !== 'portal') noteAll(reads, pathFrom(folder, target));
    }
    if (!runsScripts || !manifest) continue;
    if (repository.first(joinPath(folder, 'binding.gyp'))) return false;
    if (!INSTALL_SCRIPTS.every((name) => reads.script(scriptOf(manifest, name), folder))) return false;
  }
  return true;
}

const LINKING_BACKENDS = /^(?:setuptools|hatchling|flit_core|poetry|pdm|uv_build)\b/;
/** Compiled modules, build hooks, and files that even an editable install copies. */
const PYTHON_BUILDS = new RegExp(
  [
    'ext[-_]modules|cffi_modules|[cC]ython|setuptools[-_]rust|cmdclass|backend-path|force-include|shared-(?:data|scripts)',
    'script[-_]files|data[-_]files|hatch\\.build\\S*\\.hooks(?!\\.(?:vcs|version)\\b)|poetry\\.build\\b|^build\\s*=\\s*["\']',
    'editable\\s*=\\s*false|no-editable|dev-mode\\s*=\\s*false',
  ].join('|'),
  'm',
);
const SETUP_PY_BUILDS = /\bscripts\s*=|\.write|subprocess|os\.system|shutil|Extension\(/;
const VERSION_FILE = /^(?:[^/]+\/){0,2}(?:__init__|__about__|_*version_*)\.py$/;

export const isPythonProject = ({ first }: Repository, folder: string): boolean =>
  first(joinPath(folder, 'pyproject.toml'), joinPath(folder, 'setup.py')) !== undefined;

/** An editable install only points at the source, unless the project has something to build. */
export function editableInstall(reads: Reads, folder: string): boolean {
  const { repository } = reads;
  const text = (name: string): string => repository.text(joinPath(folder, name));
  const settings = ['pyproject.toml', 'hatch.toml', 'setup.cfg', 'setup.py'].map(text).join('\n');
  const backend = /^\s*build-backend\s*=\s*["']([^"']+)/m.exec(settings)?.[1] ?? 'setuptools';
  if (!LINKING_BACKENDS.test(backend) || PYTHON_BUILDS.test(settings)) return false;
  if (SETUP_PY_BUILDS.test(text('setup.py') + text('setup.cfg'))) return false;
  if (repository.first(joinPath(folder, 'pdm_build.py'))) return false;
  noteNamed(reads, settings, folder);
  const readsVersion = text('setup.py') || /\battr\s*[:=]|flit_core/.test(settings);
  for (const path of repository.paths) {
    const inner = relativeTo(folder, path) ?? '';
    if (readsVersion && VERSION_FILE.test(inner)) reads.files.add(path);
    // The install lists the top-level modules.
    if (/^(?:(?:src|lib)\/)?[^/]+(?:\/__init__)?\.py$/.test(inner)) reads.names.add(path);
  }
  return true;
}

/** uv, Poetry, PDM and Pipenv install the project, its workspace and the folders that it depends on. */
export function pythonSync(reads: Reads, start: string): boolean {
  const { repository } = reads;
  const folders = new Set(upFrom(start));
  for (const folder of folders) {
    const settings = ['pyproject.toml', 'Pipfile'].map((name) => repository.text(joinPath(folder, name))).join('\n');
    const members = /^members\s*=\s*\[([^\]]*)/m.exec(settings)?.[1]?.match(/(?<=["'])[^"',\s]+(?=["'])/g) ?? [];
    for (const member of membersOf(repository, folder, members, 'pyproject.toml')) folders.add(member);
    for (const [entry, target = ''] of settings.matchAll(/^.*?\b(?:path|file)\s*=\s*["']([^"']+).*/gm)) {
      if (!isPythonProject(repository, pathFrom(folder, target))) continue;
      if (!/\b(?:editable|develop)\s*=\s*true/.test(entry)) return false;
      folders.add(pathFrom(folder, target));
    }
    if (/\bfile:\//.test(settings) || (isPythonProject(repository, folder) && !editableInstall(reads, folder)))
      return false;
  }
  return true;
}

export const isRequirements = (path: string): boolean =>
  /(?:req|constraints)[^/]*(?:\/[^/]*)?\.(?:txt|in|lock)$/.test(path);

const NAMES_A_PLACE = /^(?:-t|--target|--prefix|--root|--cache-dir|-p|--python|-f|--find-links)$/;

/** Pip's arguments, or the words of a requirements file. */
export function pipInstall(reads: Reads, words: ReadonlyArray<string>, folder: string, base = folder): boolean {
  const { repository, files } = reads;
  const all = words.flatMap((word) => /^(-[erc]|--[a-z-]+(?==))=?(.+)/.exec(word)?.slice(1) ?? [word]);
  return all.every((word, at) => {
    const flag = all[at - 1] ?? '';
    if (/file:|editable[-_]mode|\$/.test(word) && !/https?:/.test(word)) return false;
    if (word.startsWith('-') || NAMES_A_PLACE.test(flag)) return true;
    const file = repository.first(pathFrom(base, word));
    if (file) {
      if (files.has(file)) return true;
      files.add(file);
      if (file.endsWith('.toml')) return pythonSync(reads, folderOf(file));
      if (!isRequirements(file)) return /\.(?:whl|gz|zip)$/.test(file);
      return pipInstall(
        reads,
        repository
          .text(file)
          .replace(/(?:^|\s)#.*/g, '')
          .match(/\S+/g) ?? [],
        folder,
        folderOf(file),
      );
    }
    const target = pathFrom(folder, word.replace(/\[.*\]$/, ''));
    if (/^(?:-e|--editable)$/.test(flag)) return word.includes('://') || editableInstall(reads, target);
    return !/^\.|@ ?\.|^[^:]*\/(?!\/)/.test(word) && !isPythonProject(repository, target);
  });
}
