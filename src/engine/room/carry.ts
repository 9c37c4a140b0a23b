import { hash } from 'node:crypto';
import * as Effect from 'effect/Effect';
import { fingerprint } from '../../core/digest.ts';
import { failure } from '../../core/errors.ts';
import { redact, tokensIn } from '../../core/redact.ts';
import { joinPath } from '../../core/tree.ts';
import type { Work } from '../../core/work/state.ts';
import { Files } from '../../services/files.ts';
import { Git } from '../../services/git.ts';
import { Project } from '../../services/project.ts';
import { readWorkflow } from '../inputs/settings.ts';
import type { Program } from '../program.ts';
import { tipOf } from '../repository/refs.ts';
import { Secrets } from '../secrets.ts';
import { carriedPaths, fileAt, findPrivateFiles, lessPublic, type Place, type PrivateFiles } from './private-files.ts';

const CARRY_BYTES = 256 * 1024 * 1024;

export interface CarriedFile {
  /** Relative to the top of the checkout. */
  readonly path: string;
  readonly content: Uint8Array;
  readonly hash: string;
  readonly executable: boolean;
  /** Its permission bits, on a disk that has them. */
  readonly mode?: number | undefined;
  /** The file that it leads to, if it is a link. */
  readonly target?: string | undefined;
}

/** What must reach no commit, prompt or report. */
export interface Privacy extends PrivateFiles {
  /** The top of the operator's checkout. */
  readonly source: string;
  /** The values in the private files, and in the environment. */
  readonly secrets: ReadonlyArray<string>;
}

/** The operator's untracked files that checks need, such as `.env`, as they were before any agent ran. */
export interface Carried extends Pick<Privacy, 'source' | 'secrets'> {
  readonly files: ReadonlyArray<CarriedFile>;
  readonly key: string;
  readonly privacy: Privacy;
}

/** The checkout in which Assay was started, unless that is a worktree that was made for the agent. */
export const operatorCheckout = (work: Work): Program<string> =>
  Effect.gen(function* () {
    const { checkout } = yield* Project;
    const checkouts = work.worktree ? yield* (yield* Git).checkouts : [];
    const agents = checkouts.some(({ path, branch }) => path === checkout && branch === work.branch);
    return (agents && checkouts[0]?.path) || checkout;
  });

/** Without a work, it is the project as it stands. */
export const placeOf = (work: Work | null): Program<Place> =>
  Effect.gen(function* () {
    if (work) {
      const { directory, workflow, contract } = work.spec;
      const base = work.base?.commit ?? (yield* tipOf(work.baseBranch));
      return {
        source: yield* operatorCheckout(work),
        directory,
        carry: workflow.carry,
        base,
        workId: work.id,
        mayChange: contract.may_change,
      };
    }
    const { checkout, directory } = yield* Project;
    const { carry } = yield* Effect.orElseSucceed(readWorkflow, () => ({ carry: [] }));
    return { source: checkout, directory, carry, base: (yield* (yield* Git).head(checkout)).commit, workId: null };
  });

/** A link is read as the file that it names. `null` for anything but a file. */
export const readCarriedFile = (top: string, path: string, limitBytes: number): Program<CarriedFile | null> =>
  Effect.gen(function* () {
    const info = yield* fileAt(joinPath(top, path));
    const content = info && (yield* (yield* Files).read(info.target, limitBytes));
    if (!info || !content) return null;
    const target = info.target === joinPath(top, path) ? undefined : info.target;
    return { path, content, hash: hash('sha256', content), executable: info.executable, mode: info.mode, target };
  });

export const carriedFiles = (place: Place): Program<ReadonlyArray<CarriedFile>> =>
  Effect.gen(function* () {
    const paths = yield* carriedPaths(place);
    const found = yield* (yield* Files).inspect(paths.map((path) => joinPath(place.source, path)));
    if (found.reduce((sum, info) => sum + (info?.sizeBytes ?? 0), 0) > CARRY_BYTES) {
      const hint = 'Carry settings only, and have a Setup command fetch or link what is large.';
      return yield* failure('limit_exceeded', 'The files under "## Carry" come to more than 256 MiB.', hint);
    }
    const files = yield* Effect.forEach(paths, (path) => readCarriedFile(place.source, path, CARRY_BYTES));
    return files.filter((file) => file !== null);
  });

export const privacyAt = (place: Place): Program<Privacy> =>
  Effect.gen(function* () {
    const found = yield* findPrivateFiles(place);
    const values = [...new Set([...(yield* Secrets), ...found.origins.keys()])];
    // Output loses a token or a webhook even if the base holds it, and most operators have nothing else to search it for.
    const isAlwaysMasked = (value: string): boolean => /^https?:/.test(value) || tokensIn(value).includes(value);
    const others = yield* lessPublic(
      place.base,
      values.filter((value) => !isAlwaysMasked(value)),
    );
    return { ...found, source: place.source, secrets: [...values.filter(isAlwaysMasked), ...others] };
  });

export const readCarried = (work: Work): Program<Carried> =>
  Effect.gen(function* () {
    const place = yield* placeOf(work);
    const [files, privacy] = [yield* carriedFiles(place), yield* privacyAt(place)];
    const key = fingerprint(files.map(({ path, hash, executable, mode }) => [path, hash, mode ?? executable]));
    return { source: place.source, files, key, secrets: privacy.secrets, privacy };
  });

/** Outside a repository, they are those of the environment. */
export const secretsFor = (work: Work | null): Program<ReadonlyArray<string>> =>
  Effect.flatMap(placeOf(work), privacyAt).pipe(
    Effect.map(({ secrets }) => secrets),
    Effect.orElse(() => Secrets),
  );

/** Masks secrets, and what looks like one, in words that come from outside a run. */
export const maskFor = (work: Work | null): Program<(text: string) => string> =>
  Effect.map(secretsFor(work), (secrets) => (text) => redact(text, secrets));

export const carryInto = (top: string, files: ReadonlyArray<CarriedFile>): Program<void> =>
  Effect.flatMap(Files, (disk) =>
    Effect.forEach(
      files,
      ({ path, content, executable, mode }) => disk.write(joinPath(top, path), content, { executable, mode }),
      { discard: true },
    ),
  );
