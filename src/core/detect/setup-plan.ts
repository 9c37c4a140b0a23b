import { matcher } from '../globs.ts';
import type { Invocation } from '../shell/invocation.ts';
import { readLine } from '../shell/invocations.ts';
import { isKnown, within } from '../shell/paths.ts';
import type { SetupCommand } from '../spec/work-spec.ts';
import { foldersDownTo, joinPath, parentOf, relativeTo, tidyPath } from '../tree.ts';
import { packageAt, scriptOf, workspaceGlobs } from './node-package.ts';
import { MAKEFILES, membersOf, type Sample, type TrackedFiles, trackedFilesOf } from './repository.ts';

const NODE = [
  ...['package.json', 'package.{json5,yaml}', 'package-lock.json', 'npm-shrinkwrap.json', '.npmrc', '*.prisma'],
  ...['pnpm-lock.yaml', 'pnpm-workspace.yaml', '.pnpmfile.*', 'yarn.lock', '.yarnrc', '.yarnrc.yml', '.yarn/**'],
  ...['bun.lock', 'bun.lockb', 'bunfig.toml', 'deno.{json,jsonc,lock}', 'import_map.json'],
];
const PYTHON = [
  ...['pyproject.toml', 'setup.py', 'setup.cfg', 'uv.{lock,toml}', 'poetry.{lock,toml}', 'pdm.{lock,toml}'],
  ...['*{requirements,constraints}*.{txt,in,lock}', 'requirements/**', 'pylock*.toml', 'pip.conf'],
  ...['Pipfile', 'Pipfile.lock', 'environment*.{yml,yaml}', 'conda-lock.yml', '.condarc', 'pixi.{toml,lock}'],
];
const JVM = [
  ...['pom.xml', '.mvn/**', '*.gradle', '*.gradle.kts', 'gradle.properties', '*.lockfile', 'gradle/**'],
  ...['*.versions.toml', '*.sbt', 'project/build.properties', 'deps.edn', 'project.clj'],
];
const OTHERS = [
  ...['Cargo.{toml,lock}', '.cargo/config*', 'rust-toolchain*', 'go.{mod,sum,work,work.sum}'],
  ...['Gemfile*', 'gems.{rb,locked}', '*.gemfile*', '*.gemspec', '.bundle/config', 'lib/**/version.rb'],
  ...['composer.{json,lock}', 'symfony.lock', 'mix.{exs,lock}', 'rebar.{config,lock}', 'gleam.toml', 'manifest.toml'],
  ...['*.{cs,fs,vb}proj', '*.{sln,slnx,props,targets}', 'packages.{config,lock.json}', '{nuget,NuGet}.{config,Config}'],
  ...['global.json', 'dotnet-tools.json', 'paket.{dependencies,lock}', 'pubspec*.{yaml,lock}'],
  ...['Package.{swift,resolved}', 'Podfile*', '*.cabal', 'cabal.project*', 'stack.yaml*', '{Project,Manifest}.toml'],
  ...['conanfile.*', 'conan.lock', 'vcpkg*.json', 'renv.lock', 'cpanfile*', 'flake.{nix,lock}', 'Brewfile*'],
];
const TOOLS = [
  '.tool-versions',
  '{.,}mise*.{toml,lock}',
  '.nvmrc',
  '.{node,python,ruby,java,go,bun}-version',
  '.sdkmanrc',
];
const VENDORED = ['patches/**', '*.patch', '*.{tgz,whl,gem}'];

/** Manifests, lockfiles, patches and the settings of installers, at any depth. When one changes, Setup runs again. */
export const SETUP_INPUT_GLOBS: ReadonlyArray<string> = [NODE, PYTHON, JVM, OTHERS, TOOLS, VENDORED, MAKEFILES]
  .flat()
  .map((file) => `**/${file}`);

/** Which Setup commands can serve another tree. One that is not known to leave the source alone cannot. */
export interface SetupPlan {
  /** The commands at the start whose results hold for as long as `files` and `names` stay the same. */
  readonly installs: ReadonlyArray<SetupCommand>;
  /** The rest, which run on each tree. */
  readonly builds: ReadonlyArray<SetupCommand>;
  readonly files: ReadonlySet<string>;
  readonly names: ReadonlySet<string>;
}

const TOP = '/top';
export const isSetupInput = matcher(SETUP_INPUT_GLOBS);

/** The files whose text a plan needs. */
export const planTextsAmong = (paths: ReadonlyArray<string>): ReadonlyArray<string> =>
  paths.filter(
    (path) =>
      /(?:^|\/)(?:(?:package|composer)\.json|pnpm-workspace\.yaml|\.npmrc|(?:pyproject|hatch)\.toml|setup\.(?:py|cfg)|Pipfile)$/.test(
        path,
      ) || isRequirements(path),
  );

const anyOf = (...starts: ReadonlyArray<string>): RegExp => new RegExp(`^(?:${starts.join('|')})(?: |$)`);

/** These read nothing of the tree but manifests, lockfiles, patches and the files that they name. */
const FETCHES = anyOf(
  ...['|:|true|false|exit|cd|pushd|popd|export|unset|set|test|\\[|pwd|echo|printf|date|sleep|mkdir|touch|tee'],
  ...['(?:source|\\.) \\S*bin/activate', 'venv|virtualenv|uv (?:venv|python)', 'corepack (?:enable|prepare|install)'],
  ...['husky|is-ci|lefthook install|simple-git-hooks|pre-commit install|patch-package|only-allow|git config'],
  ...[
    'playwright install',
    'apt(?:-get)? (?:-\\S+ )*(?:update|install)',
    'rustup (?!run)\\S+',
    '(?:mise|asdf) install',
  ],
  ...[
    'go (?:version|mod download|mod verify)',
    'go install \\S+@\\S+',
    'cargo fetch',
    'pnpm fetch',
    'mix (?:deps\\.get|local\\.\\w+)',
  ],
  ...['bundle(?: install| config|$)', 'dotnet (?:tool )?restore', '(?:dart|flutter) pub get', 'swift package resolve'],
  ...['mvnw?(?: -\\S+| dependency:(?:go-offline|resolve\\S*))+$', 'gradlew?(?: -\\S+| dependencies)+$'],
);
/** These read what they name, be it a folder or a glob. */
const COPIES = anyOf('cp|ln|cat');
const NODE_INSTALL = /^(?:(?:npm|pnpm|yarn|bun) (?:ci|i|install|clean-install|workspaces focus)(?: |$)|yarn$)/;
const TAKES_VALUE = /^(?:--prefix|-C|--dir|--cwd|--directory|--project|--filter|-F|-w|--workspace)$/;
const PYTHON_SYNC = anyOf('(?:uv|poetry|pdm|pipenv) (?:sync|install)');
const COMPOSER_BUILDS = /classmap|optimize-autoloader|"(?:pre|post)-[a-z-]+"|"path"| -[oa]\b/;

/** `null` for a program of which nothing is known. */
function leavesSourceAlone(
  reads: Reads,
  { program: name, words: args, via }: Invocation,
  folder: string,
): boolean | null {
  const line = [name, ...args].join(' ');
  const verbs = [name, ...args.filter((word, at) => !word.startsWith('-') && !TAKES_VALUE.test(args[at - 1] ?? ''))];
  // A folder among the arguments may be where it works, or a package to install.
  const places = [folder, ...args.map((word) => pathFrom(folder, word.replace(/^-[^=]*=?/, '')))];

  if (via.some((outer) => outer[0] === 'uv' && outer[1] === 'run') && !pythonSync(reads, folder)) return false;
  if (FETCHES.test(line)) {
    for (const word of args) if (word.includes('*')) noteAll(reads, pathFrom(folder, word));
    return true;
  }
  if (!isKnown(line)) return null;
  if (COPIES.test(line)) {
    const sources =
      name === 'cp' && !args.some((word) => /^-(?:t|-target)/.test(word)) ? verbs.slice(1, -1) : verbs.slice(1);
    for (const word of sources)
      if (!word.startsWith('/') || within(TOP, word) !== null)
        noteAll(reads, within(TOP, word) ?? pathFrom(folder, word));
    return true;
  }
  if (NODE_INSTALL.test(verbs.join(' '))) {
    if (verbs.slice(2).some((word) => /^\.|^file:/.test(word))) return false;
    const runsScripts = !args.some((word) => /^--ignore-scripts(?:=true)?$/.test(word));
    return [...new Set(places)].every((place) => nodeInstall(reads, place, runsScripts));
  }
  if (line === 'deno install' || line === 'deno install --frozen') return nodeInstall(reads, folder, true);
  if (PYTHON_SYNC.test(verbs.join(' '))) {
    return !args.includes('--no-editable') && [...new Set(places)].every((place) => pythonSync(reads, place));
  }
  if (/^(?:uv )?pip[\d.]* (?:install|sync)\b/.test(verbs.join(' '))) {
    return pipInstall(reads, args.slice(args.findIndex((word) => /^(?:install|sync)$/.test(word)) + 1), folder);
  }
  if (verbs.join(' ') === 'composer install') {
    return !COMPOSER_BUILDS.test(line + reads.repository.text(joinPath(folder, 'composer.json')));
  }
  return null;
}

/** `trusted`: the user has listed the inputs of whatever programs are not known. */
function isInstall(reads: Reads, script: string, start: string, trusted: boolean): boolean {
  const { invocations, whole } = readLine(script, { cwd: joinPath(TOP, start), home: null, checkout: TOP });
  const plain = invocations.every((invocation) => {
    const folder = invocation.cwd === null ? null : within(TOP, invocation.cwd);
    if (folder === null) return trusted;
    const known = leavesSourceAlone(reads, invocation, folder);
    noteNamed(reads, script, folder);
    return known ?? trusted;
  });
  return whole && plain;
}

/** `sample` is the whole tree, and `directory` the project's folder in it. */
export function planSetup(setup: ReadonlyArray<SetupCommand>, directory: string, sample: Sample): SetupPlan {
  const repository = trackedFilesOf(sample);
  const [files, names] = [new Set(setup.length ? sample.paths.filter(isSetupInput) : []), new Set<string>()];
  let count = 0;
  for (const { command, inputs } of setup) {
    const judged = new Set<string>();
    const reads: Reads = {
      repository,
      files: new Set(),
      names: new Set(),
      // A package's script may start an install that leads back to it.
      script: (text, folder) =>
        !text || judged.size === judged.add(`${folder}\n${text}`).size || isInstall(reads, text, folder, false),
    };
    if (!isInstall(reads, command, directory, inputs.length > 0)) break;
    const isListed = matcher(inputs);
    for (const path of sample.paths) {
      if (reads.files.has(path) || (inputs.length && isListed(relativeTo(directory, path) ?? '..'))) files.add(path);
    }
    for (const name of reads.names) names.add(name);
    count++;
  }
  return { installs: setup.slice(0, count), builds: setup.slice(count), files: count ? files : new Set(), names };
}

/**
 * What installing a project's own packages reads of the tree, beside manifests and lockfiles. Each function notes
 * that, and answers false if the install may build or copy the source.
 */

export interface Reads {
  readonly repository: TrackedFiles;
  /** Files whose content matters. */
  readonly files: Set<string>;
  /** Files of which it matters only that they exist. */
  readonly names: Set<string>;
  /** Judges a script that the install runs, in the same way. */
  readonly script: (text: string, folder: string) => boolean;
}

const pathFrom = (folder: string, path: string): string => tidyPath(joinPath(folder, path));

/** Notes a file, all in a folder, or the matches of a glob. */
function noteAll({ repository, files }: Reads, glob: string): void {
  for (const path of repository.paths.filter(matcher([glob]))) files.add(path);
}

/** Notes each tracked file that a text names. */
function noteNamed({ repository, files }: Reads, text: string, folder: string): void {
  for (const word of text.split(/[\s"'`<>=;&|(),]+|\$\{?PWD\}?/)) {
    const path = word && repository.first(pathFrom(folder, word));
    if (path && !/(?:^|\/)(?:README|LICEN[CS]E|CHANGE)[^/]*$/i.test(path)) files.add(path);
  }
}

const INSTALL_SCRIPTS = [
  ...['pnpm:devPreinstall', 'preinstall', 'install', 'postinstall', 'dependencies'],
  ...['prepublish', 'preprepare', 'prepare', 'postprepare'],
];
const COPIES_MEMBERS = /"injected":\s*true|inject-?workspace-?packages\s*[:=]\s*true/i;

function nodeInstall(reads: Reads, start: string, runsScripts: boolean): boolean {
  const { repository } = reads;
  // A set visits what is added to it on the way.
  const folders = new Set(foldersDownTo(start));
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

const isPythonProject = ({ first }: TrackedFiles, folder: string): boolean =>
  first(joinPath(folder, 'pyproject.toml'), joinPath(folder, 'setup.py')) !== undefined;

/** An editable install only points at the source, unless the project has something to build. */
function editableInstall(reads: Reads, folder: string): boolean {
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
function pythonSync(reads: Reads, start: string): boolean {
  const { repository } = reads;
  const folders = new Set(foldersDownTo(start));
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

const isRequirements = (path: string): boolean => /(?:req|constraints)[^/]*(?:\/[^/]*)?\.(?:txt|in|lock)$/.test(path);

const NAMES_A_PLACE = /^(?:-t|--target|--prefix|--root|--cache-dir|-p|--python|-f|--find-links)$/;

/** Pip's arguments, or the words of a requirements file. */
function pipInstall(reads: Reads, words: ReadonlyArray<string>, folder: string, base = folder): boolean {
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
      if (file.endsWith('.toml')) return pythonSync(reads, parentOf(file));
      if (!isRequirements(file)) return /\.(?:whl|gz|zip)$/.test(file);
      const listed = repository.text(file).replace(/(?:^|\s)#.*/g, '');
      return pipInstall(reads, listed.match(/\S+/g) ?? [], folder, parentOf(file));
    }
    const target = pathFrom(folder, word.replace(/\[.*\]$/, ''));
    if (/^(?:-e|--editable)$/.test(flag)) return word.includes('://') || editableInstall(reads, target);
    return !/^\.|@ ?\.|^[^:]*\/(?!\/)/.test(word) && !isPythonProject(repository, target);
  });
}
