import * as Option from 'effect/Option';
import * as Schema from 'effect/Schema';
import { shellWord } from '../shell/quote.ts';
import type { Validation } from '../spec/work-spec.ts';
import { managerOf, packageAt, scriptOf } from './node-package.ts';
import { type Sample, type TrackedFiles, trackedFilesOf } from './repository.ts';

/** The check that a repository makes before each commit. Assay's own commits skip it. */
export interface PreCommit {
  /** The file that sets it up. */
  readonly source: string;
  /** What makes the same check in the clean room. `null` if nothing does. */
  readonly command: string | null;
  /** A sentence on how the command differs from the hook, or on why there is none. */
  readonly caveat: string | null;
}

/** The hook that git would run. The path is relative to the project if it is tracked, and else absolute. */
export interface InstalledHook {
  readonly path: string;
  readonly text: string;
}

export const PRE_COMMIT_ID = 'PRE-COMMIT';

const HOOK_SCRIPTS = ['.husky/pre-commit', '.githooks/pre-commit'];
const LEFTHOOK_FILES = ['lefthook', '.lefthook', '.config/lefthook'].flatMap((stem) =>
  ['yml', 'yaml', 'toml', 'json'].map((extension) => `${stem}.${extension}`),
);
const SIMPLE_HOOK_FILES = ['.simple-git-hooks.json', 'simple-git-hooks.json'];

export const HOOK_MANIFESTS: ReadonlyArray<string> = [
  ...HOOK_SCRIPTS,
  ...LEFTHOOK_FILES,
  ...SIMPLE_HOOK_FILES,
  'pnpm-workspace.yaml',
];

const STAGED_ONLY = /\b(?:lint-staged|nano-staged|pretty-quick)\b|--staged\b|\bdiff\b.*--cached\b/;
/** Comments, and the line with which husky 8 loads a file that git ignores. */
const PREAMBLE = /^(?:#.*|\. .*husky\.sh"?|set -e\w*)?$/;
const PLAIN_COMMAND = /^(?!(?:if|for|while|case|set|exec|exit|source)\b)\w[\w ./:=@&-]*$/;
const WITH_NODE_BIN = 'export PATH="$PWD/node_modules/.bin:$PATH"; ';

const Hooks = Schema.Struct({ 'pre-commit': Schema.String });
const decodeHooks = Schema.decodeUnknownOption(Schema.Union(Hooks, Schema.parseJson(Hooks)));

/** A hook that reads the index would pass without looking at anything, so it is never offered as it is. */
function offer(repository: TrackedFiles, source: string, script: string, command: string): PreCommit {
  const manifest = packageAt(repository, 'package.json');
  const called = (script.match(/[\w:-]+/g) ?? []).map((name) => scriptOf(manifest, name));
  if (![script, ...called].some((text) => STAGED_ONLY.test(text))) return { source, command, caveat: null };
  const lint = scriptOf(manifest, 'lint');
  const blind = 'It reads staged files, and the clean room has none';
  return lint && !STAGED_ONLY.test(lint)
    ? { source, command: `${managerOf(repository).name} run lint`, caveat: `${blind}, so the lint script stands in.` }
    : { source, command: null, caveat: `${blind}: add a validation ${PRE_COMMIT_ID} that checks every file.` };
}

/** A script of a few plain commands is offered as those commands, which work on any machine. */
function fromScript(repository: TrackedFiles, { path, text }: InstalledHook): PreCommit | null {
  const lines = text.split('\n').flatMap((line) => (PREAMBLE.test(line.trim()) ? [] : line.trim()));
  if (!lines.length) return null;
  const isHusky = path.startsWith('.husky/');
  const isPlain = !/^#!(?!.*sh\b)/.test(text) && lines.length <= 5 && lines.every((line) => PLAIN_COMMAND.test(line));
  const whole = isHusky ? `sh -e ${path}` : shellWord(path.includes('/') ? path : `./${path}`);
  const needsBin = isHusky && !lines.every((line) => /^(?:npm|npx|pnpm|yarn) /.test(line));
  const command = (needsBin ? WITH_NODE_BIN : '') + (isPlain ? lines.join(' && ') : whole);
  const found = offer(repository, path, lines.join('\n'), command);
  const isLocal = !isPlain && path.startsWith('/') && !found.caveat;
  return isLocal ? { ...found, caveat: 'The script is not tracked, so a clone cannot run it.' } : found;
}

function fromManager(repository: TrackedFiles): PreCommit | null {
  const { first, text } = repository;
  const config = first('.pre-commit-config.yaml');
  if (config) return { source: config, command: 'pre-commit run --all-files', caveat: null };

  const lefthook = first(...LEFTHOOK_FILES);
  if (lefthook && text(lefthook).includes('pre-commit')) {
    const program = /"(?:@evilmartians\/)?lefthook"\s*:/.test(text('package.json')) ? 'npx lefthook' : 'lefthook';
    return offer(repository, lefthook, text(lefthook), `${program} run pre-commit --all-files`);
  }

  const file = first(...SIMPLE_HOOK_FILES);
  const hooks = file ? text(file).trim() : packageAt(repository, 'package.json')?.['simple-git-hooks'];
  const line = Option.getOrNull(decodeHooks(hooks))?.['pre-commit'].trim();
  return line ? offer(repository, file ?? 'package.json', line, line) : null;
}

/** What is tracked comes first, since a hook manager installs only a stub that calls it. */
export function detectPreCommit(sample: Sample, installed: InstalledHook | null): PreCommit | null {
  const repository = trackedFilesOf(sample);
  const path = repository.first(...HOOK_SCRIPTS);
  const script = path ? { path, text: repository.text(path) } : installed;
  return (
    fromManager(repository) ?? (script && !script.path.includes('.husky/_/') ? fromScript(repository, script) : null)
  );
}

export const isCovered = ({ command }: PreCommit, validations: ReadonlyArray<Validation>): boolean =>
  validations.some((each) => each.command === command || each.id.toUpperCase() === PRE_COMMIT_ID);
