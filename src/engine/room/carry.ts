import * as Effect from 'effect/Effect';
import { digest, fingerprint } from '../../core/digest.ts';
import { failure } from '../../core/errors.ts';
import { matcher, reachOf } from '../../core/globs.ts';
import { redact, secretsIn } from '../../core/redact.ts';
import { joinPath } from '../../core/tree.ts';
import type { Work } from '../../core/work/state.ts';
import { Files } from '../../services/files.ts';
import { Git } from '../../services/git.ts';
import { Project } from '../../services/project.ts';
import type { Program } from '../program.ts';
import { Secrets } from '../secrets.ts';

const CARRY_BYTES = 256 * 1024 * 1024;
const SETTINGS_BYTES = 64 * 1024;

export interface CarriedFile {
  /** Relative to the top of the checkout. */
  readonly path: string;
  readonly content: Uint8Array;
  readonly hash: string;
  readonly executable: boolean;
}

/** The operator's untracked files that checks need, such as `.env`, as they were before any agent ran. */
export interface Carried {
  readonly source: string;
  readonly files: ReadonlyArray<CarriedFile>;
  readonly key: string;
  /** Values in them, and in the environment, that must not reach a dossier. */
  readonly secrets: ReadonlyArray<string>;
}

const candidatesFor = (root: string, glob: string): Program<ReadonlyArray<string>> =>
  Effect.gen(function* () {
    const files = yield* Files;
    const { base, deep } = reachOf(glob);
    const folder = joinPath(root, base);
    const [found] = yield* files.inspect([folder]);
    if (found?.kind !== 'folder') return found ? [base] : [];
    return (yield* deep ? files.list(folder) : files.children(folder)).map((name) => joinPath(base, name));
  });

/** The files that `Carry` names in a checkout. Tracked ones come with the tree instead. */
export const carriedIn = (work: Work, source: string, largestBytes = CARRY_BYTES): Program<Carried> =>
  Effect.gen(function* () {
    const disk = yield* Files;
    const git = yield* Git;
    const { directory, workflow } = work.spec;
    const names = yield* Effect.forEach(workflow.carry, (glob) => candidatesFor(joinPath(source, directory), glob));
    const wanted = [...new Set(names.flat())].filter(matcher(workflow.carry)).map((name) => joinPath(directory, name));
    const commit = wanted.length ? (work.base?.commit ?? (yield* git.head(source)).commit) : null;
    const tracked = new Set((commit ? yield* git.files(commit) : []).map(({ path }) => path));
    const paths = wanted.filter((path) => !tracked.has(path)).sort();
    const found = yield* disk.inspect(paths.map((path) => joinPath(source, path)));
    if (found.reduce((sum, info) => sum + (info?.sizeBytes ?? 0), 0) > CARRY_BYTES) {
      const hint = 'Carry settings only, and have a Setup command fetch or link what is large.';
      return yield* failure('limit_exceeded', 'The files under "## Carry" come to more than 256 MiB.', hint);
    }
    const files: CarriedFile[] = [];
    for (const [at, path] of paths.entries()) {
      const { kind, executable = false, sizeBytes = 0 } = found[at] ?? {};
      if (sizeBytes > largestBytes) continue;
      const read = disk.read(joinPath(source, path), CARRY_BYTES);
      // A link is carried as the file that it names, which may be a program. One to a folder is left out.
      const content =
        kind === 'link' ? yield* Effect.orElseSucceed(read, () => null) : kind === 'file' && (yield* read);
      if (content) files.push({ path, content, hash: digest(content), executable: executable || kind === 'link' });
    }
    const settings = files.filter(({ content }) => content.length <= SETTINGS_BYTES);
    return {
      source,
      files,
      key: fingerprint(files.map(({ path, hash, executable }) => [path, hash, executable])),
      secrets: [
        ...secretsIn(settings.map(({ content }) => new TextDecoder().decode(content)).join('\n')),
        ...(yield* Secrets),
      ],
    };
  });

/** The checkout in which Assay was started, unless that is a worktree that was made for the agent. */
export const operatorCheckout = (work: Work): Program<string> =>
  Effect.gen(function* () {
    const { checkout } = yield* Project;
    const checkouts = work.worktree ? yield* (yield* Git).checkouts : [];
    const agents = checkouts.some(({ path, branch }) => path === checkout && branch === work.branch);
    return (agents && checkouts[0]?.path) || checkout;
  });

export const readCarried = (work: Work, largestBytes = CARRY_BYTES): Program<Carried> =>
  Effect.gen(function* () {
    const source = work.spec.workflow.carry.length ? yield* operatorCheckout(work) : (yield* Project).checkout;
    return yield* carriedIn(work, source, largestBytes);
  });

/** Masks secrets, a work's carried ones too, in text that is recorded from outside a run. */
export const maskFor = (work: Work | null): Program<(text: string) => string> =>
  Effect.gen(function* () {
    const carried = work && (yield* Effect.orElseSucceed(readCarried(work, SETTINGS_BYTES), () => null));
    const secrets = carried?.secrets ?? (yield* Secrets);
    return (text) => redact(text, secrets);
  });

export const carryInto = (top: string, files: ReadonlyArray<CarriedFile>): Program<void> =>
  Effect.flatMap(Files, (disk) =>
    Effect.forEach(files, ({ path, content, executable }) => disk.write(joinPath(top, path), content, { executable }), {
      discard: true,
    }),
  );
