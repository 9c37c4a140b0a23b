import { matcher } from '../globs.ts';
import { type Invocation, readLine } from '../shell/invocations.ts';
import { isKnown, within } from '../shell/paths.ts';
import type { SetupCommand } from '../spec/workflow.ts';
import { joinPath, relativeTo } from '../tree.ts';
import {
  isRequirements,
  nodeInstall,
  noteAll,
  noteNamed,
  pathFrom,
  pipInstall,
  pythonSync,
  type Reads,
} from './install-reads.ts';
import { repositoryOf, type Sample } from './repository.ts';
import { SETUP_INPUT_GLOBS } from './setup-inputs.ts';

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
const isManifest = matcher(SETUP_INPUT_GLOBS);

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
    'go mod (?:download|verify)',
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
function leavesSourceAlone(reads: Reads, { program, words, via }: Invocation, folder: string): boolean | null {
  const isModule = /^python[\d.]*$/.test(program) && words[0] === '-m';
  const [name = '', ...args] = isModule ? words.slice(1) : [program.replace(/@.*/, ''), ...words];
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
  const repository = repositoryOf(sample);
  const [files, names] = [new Set(setup.length ? sample.paths.filter(isManifest) : []), new Set<string>()];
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
