import { createHash, randomUUID } from 'node:crypto';
import { tmpdir } from 'node:os';
import { basename, join, resolve } from 'node:path';
import * as Effect from 'effect/Effect';
import * as Either from 'effect/Either';
import { failure } from '../../../core/errors.ts';
import { oneLine, plural, some } from '../../../core/text.ts';
import type { Program, Scoped } from '../../../engine/program.ts';
import { masked, Secrets } from '../../../engine/secrets.ts';
import { Files } from '../../../services/files.ts';
import { Project } from '../../../services/project.ts';
import { Runner, type RunResult } from '../../../services/runner.ts';
import { SKILLS, seedId, substanceOf } from '../model/skill/decide.ts';
import { type Skill, type SkillStatus, statusOf } from '../model/skill/ledger.ts';
import {
  foldersAbove,
  isInCategory,
  isLicenseFile,
  isMarkdown,
  licenseIn,
  readSeed,
  type SeedContent,
  type Skipped,
  type SkipReason,
  skipsAmong,
} from '../model/skill/parse.ts';
import { change } from './collection.ts';
import { readTextFile, yamlReader } from './skill-import.ts';

const DEFAULT_SEED_SOURCE = 'https://github.com/msitarzewski/agency-agents';

const GIT_TIMEOUT_MS = 5 * 60_000;
const LISTING_BYTES = 32 * 2 ** 20;

const GIT_ENVIRONMENT = {
  GIT_ALLOW_PROTOCOL: 'https:http:ssh:git:file',
  GIT_TERMINAL_PROMPT: '0',
  GIT_LFS_SKIP_SMUDGE: '1',
};

const GIT_SETTINGS = ['core.hooksPath=/dev/null', 'core.fsmonitor=false', 'core.quotePath=false'];

export interface SeedSource {
  /** The folder, or the URL without its credentials. */
  readonly name: string;
  readonly folder: string;
  /** The commit that holds these very bytes at this path, if the one that is checked out does. */
  readonly commitOf: (path: string, bytes: Uint8Array) => string | null;
}

const isGitUrl = (source: string): boolean => /^(?:[a-z][a-z+]*:\/\/|[\w.-]+@[\w.-]+:)/i.test(source);

/** One name for the spellings of one repository. A token can stand before the host, or in the query. */
export const publicUrl = (url: string): string =>
  url
    .replace(/^((?!file:)[a-z+]+:\/\/)[^/]*@/i, '$1')
    .replace(/[?#].*/s, '')
    .replace(/(?:\/?\.git)?\/*$/, '');

const git = (cwd: string, ...args: ReadonlyArray<string>): Program<RunResult> =>
  Effect.flatMap(Runner, (runner) =>
    runner.run({
      argv: ['git', ...GIT_SETTINGS.flatMap((setting) => ['-c', setting]), ...args],
      cwd,
      env: GIT_ENVIRONMENT,
      owner: 'skills-seed',
      timeoutMs: GIT_TIMEOUT_MS,
      keepBytes: LISTING_BYTES,
    }),
  );

const headOf = (folder: string): Program<string | null> =>
  Effect.map(
    git(folder, 'rev-parse', '--verify', '--quiet', 'HEAD'),
    ({ output }) => /^[0-9a-f]{40,64}$/m.exec(output)?.[0] ?? null,
  );

/** The clone goes when the scope closes. */
const cloned = (url: string): Scoped<SeedSource> =>
  Effect.gen(function* () {
    const [files, name] = [yield* Files, yield* masked(publicUrl(url))];
    const folder = yield* Effect.acquireRelease(Effect.succeed(join(tmpdir(), `assay-seeds-${randomUUID()}`)), (made) =>
      Effect.ignore(files.remove([made])),
    );
    const { exitCode, ending, output } = yield* git(tmpdir(), 'clone', '--quiet', '--depth=1', '--', url, folder);
    if (exitCode !== 0) {
      const reason = oneLine(yield* masked(output.replace(/\b[a-z+]+:\/\/[^\s']+/gi, publicUrl))) || ending;
      const hint = 'Check the URL, or clone it yourself and give the folder to --source.';
      return yield* failure('git_failed', `${name} could not be cloned: ${reason}`, hint);
    }
    const commit = yield* headOf(folder);
    return { name, folder, commitOf: () => commit };
  });

/** Compares blob IDs itself, since `git status` would run the repository's filters and write its index. */
const onDisk = (folder: string): Program<SeedSource> =>
  Effect.gen(function* () {
    const [info] = yield* (yield* Files).inspect([`${folder}/`]);
    if (info?.kind !== 'folder')
      return yield* failure('not_found', `There is no folder ${folder}.`, 'Give --source a folder or a git URL.');
    const commit = yield* headOf(folder);
    const listing = commit ? (yield* git(folder, 'ls-tree', '-r', commit)).output : '';
    const blobs = new Map([...listing.matchAll(/^\d+ blob (\w+)\t(.+)$/gm)].map(([, id, path]) => [path, id]));
    const blobId = (bytes: Uint8Array): string =>
      createHash(commit?.length === 64 ? 'sha256' : 'sha1')
        .update(`blob ${bytes.length}\0`)
        .update(bytes)
        .digest('hex');
    const name = yield* masked(folder);
    return { name, folder, commitOf: (path, bytes) => (blobs.get(path) === blobId(bytes) ? commit : null) };
  });

const MOST_SEED_FILES = 5000;

export interface SeedChoice {
  /** A folder of the source, at any depth. */
  readonly category?: string | undefined;
  /** The first so many, by path. */
  readonly limit?: number | undefined;
}

/** Finds the licence of a file in the nearest folder above it that has one. */
const licensesIn = (top: string, paths: ReadonlyArray<string>): Program<(path: string) => string | null> =>
  Effect.gen(function* () {
    const found = paths.filter((path) => isLicenseFile(basename(path)));
    const infos = yield* (yield* Files).inspect(found.map((path) => join(top, path)));
    const byFolder = new Map<string | undefined, string>();
    for (const [at, path] of found.entries()) {
      const file = Either.getOrNull(yield* readTextFile(join(top, path), infos[at]));
      byFolder.set(foldersAbove(path)[0], licenseIn(path, file?.text ?? ''));
    }
    return (path) => foldersAbove(path).flatMap((folder) => byFolder.get(folder) ?? [])[0] ?? null;
  });

/** Reads a source, and writes nothing. */
const surveySeeds = (
  { name: source, folder, commitOf }: SeedSource,
  { category, limit = Number.POSITIVE_INFINITY }: SeedChoice,
): Program<{ readonly seeds: ReadonlyArray<SeedContent> } & Pick<Seeded, 'skipped'>> =>
  Effect.gen(function* () {
    const [files, secrets, readYaml] = [yield* Files, yield* Secrets, yield* yamlReader];
    const all = yield* files.list(folder);
    const paths = all.filter((path) => !category || isInCategory(path, category));
    if (Math.min(paths.filter(isMarkdown).length, limit) > MOST_SEED_FILES) {
      const message = `${source} has more than ${plural(MOST_SEED_FILES, 'Markdown file')}.`;
      return yield* failure('limit_exceeded', message, 'Choose some with --category or --limit.');
    }
    const [licenseOf, skipOf] = [yield* licensesIn(folder, all), skipsAmong(all)];
    const infos = yield* files.inspect(paths.map((path) => join(folder, path)));
    const [seeds, skipped] = [new Map<string | null, SeedContent>(), [] as Skipped[]];

    for (const [at, path] of paths.entries()) {
      if (seeds.size >= limit) break;
      if (!isMarkdown(path) && infos[at]?.kind !== 'link') continue;
      const early = skipOf(path);
      const file: Either.Either<{ bytes: Uint8Array; text: string }, SkipReason> = early
        ? Either.left(early)
        : yield* readTextFile(join(folder, path), infos[at]);
      const seed = Either.flatMap(file, ({ bytes, text }) =>
        readSeed({ text, source, path, commit: commitOf(path, bytes), license: licenseOf(path) }, readYaml, secrets),
      );
      if (Either.isLeft(seed)) skipped.push({ path, reason: seed.left });
      else if (seeds.has(substanceOf(seed.right))) skipped.push({ path, reason: 'duplicate' });
      else seeds.set(substanceOf(seed.right), seed.right);
    }
    return { seeds: [...seeds.values()], skipped };
  });

export interface SeedOptions extends SeedChoice {
  /** A folder or a git URL. Without it, the agency-agents repository is cloned. */
  readonly source?: string | undefined;
  /** Where a relative folder starts. By default, the checkout. */
  readonly cwd?: string;
  readonly activate?: boolean;
  readonly dryRun?: boolean;
}

export interface SeededSkill {
  readonly id: string;
  readonly name: string;
  readonly path: string;
  /** `withheld`: it was taken out of use, and stays as it is whatever its file says now. */
  readonly change: 'added' | 'updated' | 'activated' | 'unchanged' | 'withheld';
  readonly status: SkillStatus;
  /** A version of it waits for a person. */
  readonly waiting: boolean;
}

function changeBetween(before: Skill | undefined, after: Skill): SeededSkill['change'] {
  if (!before) return 'added';
  if (before.withdrawn) return 'withheld';
  if (after.versions.length > before.versions.length) return 'updated';
  return after.candidate === before.candidate ? 'unchanged' : 'activated';
}

export interface Seeded {
  readonly source: string;
  readonly skills: ReadonlyArray<SeededSkill>;
  readonly skipped: ReadonlyArray<Skipped>;
}

export const seedSkills = (options: SeedOptions = {}): Program<Seeded> =>
  Effect.gen(function* () {
    const { source = DEFAULT_SEED_SOURCE, cwd, category, activate = false, dryRun = false } = options;
    const opened = yield* isGitUrl(source) ? cloned(source) : onDisk(resolve(cwd ?? (yield* Project).checkout, source));
    const { seeds, skipped } = yield* surveySeeds(opened, options);
    if (!seeds.length) {
      const reasons = skipped.length
        ? ` Skipped: ${some(skipped.map(({ path, reason }) => `${path} (${reason})`))}.`
        : '';
      return yield* failure(
        'not_found',
        `There is no skill in ${opened.name}${category ? ` under a folder called ${category}` : ''}.${reasons}`,
        'A skill is a Markdown file with `name` and `description` in its front matter.',
      );
    }
    const { before, state } = yield* change(SKILLS, { kind: 'seed', seeds, activate }, { dryRun });
    const skills = seeds.flatMap((seed): SeededSkill[] => {
      const [id, { name, provenance }] = [seedId(seed), seed];
      const skill = state.byId.get(id);
      if (!skill) return [];
      const [change, status] = [changeBetween(before.state.byId.get(id), skill), statusOf(skill)];
      return [
        { id, name, path: provenance.path, change, status, waiting: skill.candidate !== null && !skill.withdrawn },
      ];
    });
    return { source: opened.name, skills, skipped };
  }).pipe(Effect.scoped);
