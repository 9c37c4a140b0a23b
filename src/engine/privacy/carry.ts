// What the operator keeps beside the repository's own files, and which of its values are secrets.

import { hash } from 'node:crypto';
import * as Effect from 'effect/Effect';
import { fingerprint } from '../../core/digest.ts';
import { failure } from '../../core/errors.ts';
import { matcher } from '../../core/globs.ts';
import { RUN_FOLDERS } from '../../core/places.ts';
import type { WorkId } from '../../core/primitives.ts';
import { holdsSecrets, isTemplate, isToolMade, TOOL_MARKS } from '../../core/private-files.ts';
import { secretsIn, tokensIn } from '../../core/redact.ts';
import { joinPath, parentOf, pathsOf } from '../../core/tree.ts';
import { inAnyDossier } from '../../core/work/layout.ts';
import type { Work } from '../../core/work/state.ts';
import { type FileInfo, Files } from '../../services/files.ts';
import { Git } from '../../services/git.ts';
import { Project } from '../../services/project.ts';
import { pathsInReach, presentIn } from '../files.ts';
import { inventoryOf } from '../git/inventory.ts';
import { tipOf } from '../git/refs.ts';
import { textsIn } from '../git/trees.ts';
import { collect, type Program } from '../program.ts';
import { Secrets } from '../secrets.ts';
import { readWorkflow } from '../settings.ts';

const SETTINGS_BYTES = 1024 * 1024;
/** Within ignored folders, those nearest the top. */
const MOST_ENTRIES = 5000;

/** Where to look, and on whose behalf. */
export interface PrivacyScope {
  /** The top of the operator's checkout. */
  readonly source: string;
  readonly directory: string;
  readonly carry: ReadonlyArray<string>;
  /** The commit whose files are public. `null` before the first. */
  readonly base: string | null;
  readonly workId: WorkId | null;
  readonly mayChange?: ReadonlyArray<string>;
}

export interface PrivateFile {
  /** Relative to the top of the checkout. */
  readonly path: string;
  readonly sizeBytes: number;
  readonly stamp: string;
}

export interface PrivateFiles {
  readonly files: ReadonlyArray<PrivateFile>;
  /** The file that each secret is from. The base may hold some of them, which are then no secret. */
  readonly origins: ReadonlyMap<string, string>;
}

/** What `Carry` names in a checkout, sorted. Tracked files come with the tree instead. */
export const carriedPaths = ({ source, directory, carry, base }: PrivacyScope): Program<ReadonlyArray<string>> =>
  Effect.gen(function* () {
    if (!carry.length) return [];
    const names = yield* collect(carry, (glob) => pathsInReach(joinPath(source, directory), glob));
    const wanted = [...new Set(names)].filter(matcher(carry)).map((name) => joinPath(directory, name));
    const folders = [...new Set(wanted.map(parentOf))];
    const tracked = new Set(pathsOf(base && wanted.length ? yield* Git.children(base, folders) : []));
    return wanted.filter((path) => !tracked.has(path)).sort();
  });

/** The plain file that a path is or leads to. Reading anything else, such as a pipe, might never end. */
export const fileAt = (path: string): Program<(FileInfo & { readonly target: string }) | null> =>
  Effect.gen(function* () {
    const target = yield* Effect.orElseSucceed(Files.follow(path), () => path);
    const [info] = yield* Files.inspect([target]);
    return info?.kind === 'file' ? { ...info, target } : null;
  });

const isUsers = ({ directory }: PrivacyScope, path: string): boolean =>
  !isToolMade(path) && !inAnyDossier(directory, path) && !path.startsWith(`${joinPath(directory, RUN_FOLDERS)}/`);

const ignoredPaths = (place: PrivacyScope): Program<ReadonlyArray<string>> =>
  Effect.gen(function* () {
    const { source } = place;
    const paths = (yield* Git.ignored(source)).filter((path) => isUsers(place, path));
    let left = MOST_ENTRIES;
    for (const folder of paths) {
      if (!folder.endsWith('/') || left <= 0) continue;
      const names = yield* Effect.orElseSucceed(Files.children(joinPath(source, folder)), () => []);
      if (names.some((name) => TOOL_MARKS.includes(name))) continue;
      const inner = names.map((name) => folder + name).filter((path, at) => at < left || holdsSecrets(path));
      const found = yield* Effect.orElseSucceed(Files.inspect(inner.map((path) => joinPath(source, path))), () => []);
      paths.push(
        ...inner
          .map((path, at) => (found[at]?.kind === 'folder' ? `${path}/` : path))
          .filter((path) => isUsers(place, path)),
      );
      left -= inner.length;
    }
    return paths.filter((path) => !path.endsWith('/') && !isTemplate(path));
  });

const listPrivate = (place: PrivacyScope, carried: ReadonlyArray<string>): Program<ReadonlyArray<PrivateFile>> =>
  Effect.gen(function* () {
    // An agent in the operator's checkout can stop git from ignoring a file, and makes ignored files of its own.
    const inventory = place.workId ? yield* inventoryOf(place.workId, place.source) : null;
    const own = inventory?.private.filter((path) => isUsers(place, path) && !isTemplate(path)) ?? [];
    // The operator gives an ignored file up by naming it. A glob may have been meant for others.
    const named = new Set(place.mayChange?.map((path) => joinPath(place.directory, path)));
    const ignored = [...own, ...(yield* ignoredPaths(place))].filter((path) => !named.has(path) || holdsSecrets(path));
    const files: PrivateFile[] = [];
    for (const { path, ...found } of yield* presentIn(place.source, [...new Set([...carried, ...ignored])])) {
      const info = found.kind === 'link' ? yield* fileAt(joinPath(place.source, path)) : found;
      if (info?.kind !== 'file' || inventory?.made[path] === info.stamp) continue;
      files.push({ path, sizeBytes: info.sizeBytes, stamp: info.stamp });
    }
    return files;
  });

function textOf(bytes: Uint8Array): string | null {
  // PowerShell writes UTF-16.
  if (bytes[0] === 0xff && bytes[1] === 0xfe) return new TextDecoder('utf-16le').decode(bytes);
  return bytes.includes(0) ? null : new TextDecoder().decode(bytes);
}

/** The plain text of each file that the base holds encrypted, as git-crypt does. */
const decryptedTexts = ({ base }: PrivacyScope): Program<ReadonlyArray<readonly [path: string, text: string]>> =>
  Effect.gen(function* () {
    const texts = base ? yield* textsIn(base, yield* Git.encrypted(base)) : {};
    return Object.entries(texts).filter(([, text]) => text.length <= SETTINGS_BYTES && !text.includes('\0'));
  });

/** The carried files, and the ignored ones that no tool made. Encrypted files add their secrets. */
export const findPrivateFiles = (place: PrivacyScope): Program<PrivateFiles> =>
  Effect.gen(function* () {
    const carried = new Set(yield* carriedPaths(place));
    const files = yield* listPrivate(place, [...carried]);
    const texts: Array<readonly [path: string, text: string]> = [];
    for (const { path, sizeBytes } of files) {
      if (sizeBytes > SETTINGS_BYTES || !(holdsSecrets(path) || (carried.has(path) && !isToolMade(path)))) continue;
      const bytes = yield* Effect.orElseSucceed(Files.read(joinPath(place.source, path), SETTINGS_BYTES), () => null);
      texts.push([path, (bytes && textOf(bytes)) ?? '']);
    }
    const origins = new Map<string, string>();
    for (const [path, text] of [...texts, ...(yield* decryptedTexts(place))]) {
      for (const secret of secretsIn(text)) if (!origins.has(secret)) origins.set(secret, path);
    }
    return { files, origins };
  });

/** Git searches for each value in turn, and the first few are those that have a name. */
const MOST_SOUGHT = 100;

/** A value that the base's tracked files hold, as `.env.example` may, is no secret. */
export const lessPublic = (base: string | null, values: ReadonlyArray<string>): Program<ReadonlyArray<string>> =>
  Effect.gen(function* () {
    const sought = values.filter((value) => !/[\n\0]/.test(value)).slice(0, MOST_SOUGHT);
    const held = base && sought.length ? yield* Effect.orElseSucceed(Git.holding(base, sought), () => []) : [];
    const isHeld = new Set(held);
    return values.filter((value) => !isHeld.has(value));
  });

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
    const checkouts = work.worktree ? yield* Git.checkouts : [];
    const agents = checkouts.some(({ path, branch }) => path === checkout && branch === work.branch);
    return (agents && checkouts[0]?.path) || checkout;
  });

/** Without a work, it is the project as it stands. */
export const privacyScopeOf = (work: Work | null): Program<PrivacyScope> =>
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
    return { source: checkout, directory, carry, base: (yield* Git.head(checkout)).commit, workId: null };
  });

/** A link is read as the file that it names. `null` for anything but a file. */
export const readCarriedFile = (top: string, path: string, limitBytes: number): Program<CarriedFile | null> =>
  Effect.gen(function* () {
    const info = yield* fileAt(joinPath(top, path));
    const content = info && (yield* Files.read(info.target, limitBytes));
    if (!info || !content) return null;
    const target = info.target === joinPath(top, path) ? undefined : info.target;
    return { path, content, hash: hash('sha256', content), executable: info.executable, mode: info.mode, target };
  });

export const carriedFiles = (place: PrivacyScope): Program<ReadonlyArray<CarriedFile>> =>
  Effect.gen(function* () {
    const paths = yield* carriedPaths(place);
    if ((yield* presentIn(place.source, paths)).reduce((sum, { sizeBytes }) => sum + sizeBytes, 0) > CARRY_BYTES) {
      const hint = 'Carry settings only, and have a Setup command fetch or link what is large.';
      return yield* failure('limit_exceeded', 'The files under "## Carry" come to more than 256 MiB.', hint);
    }
    const files = yield* Effect.forEach(paths, (path) => readCarriedFile(place.source, path, CARRY_BYTES));
    return files.filter((file) => file !== null);
  });

export const privacyAt = (place: PrivacyScope): Program<Privacy> =>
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
    const place = yield* privacyScopeOf(work);
    const [files, privacy] = [yield* carriedFiles(place), yield* privacyAt(place)];
    const key = fingerprint(files.map(({ path, hash, executable, mode }) => [path, hash, mode ?? executable]));
    return { source: place.source, files, key, secrets: privacy.secrets, privacy };
  });

export const carryInto = (top: string, files: ReadonlyArray<CarriedFile>): Program<void> =>
  Effect.forEach(
    files,
    ({ path, content, executable, mode }) => Files.write(joinPath(top, path), content, { executable, mode }),
    { discard: true },
  );
