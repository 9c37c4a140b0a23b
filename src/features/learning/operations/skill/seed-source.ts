import { createHash, randomUUID } from 'node:crypto';
import { tmpdir } from 'node:os';
import { join } from 'node:path';
import * as Effect from 'effect/Effect';
import { failure } from '../../../../core/errors.ts';
import { oneLine } from '../../../../core/text.ts';
import type { Program, Scoped } from '../../../../engine/program.ts';
import { masked } from '../../../../engine/secrets.ts';
import { Files } from '../../../../services/files.ts';
import { Runner, type RunResult } from '../../../../services/runner.ts';

export const DEFAULT_SEED_SOURCE = 'https://github.com/msitarzewski/agency-agents';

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

export const isGitUrl = (source: string): boolean => /^(?:[a-z][a-z+]*:\/\/|[\w.-]+@[\w.-]+:)/i.test(source);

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

/** A clone goes when the scope closes. */
export const openSeedSource = (source: string): Scoped<SeedSource> =>
  isGitUrl(source) ? cloned(source) : onDisk(source);
