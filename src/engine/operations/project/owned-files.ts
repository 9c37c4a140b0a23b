import * as Effect from 'effect/Effect';
import release from '../../../../package.json';
import {
  AGENTS_FILE,
  findBlock,
  type InstallManifest,
  isNewer,
  MANIFEST_FILE,
  manifestText,
  type OwnedState,
  ownedHash,
  ownedStateOf,
  parseManifest,
  withBlock,
} from '../../../core/install/manifest.ts';
import { isScript, ownedFiles } from '../../../core/install/owned-files.ts';
import { type Issue, issue } from '../../../core/issue.ts';
import { joinPath, pathsOf } from '../../../core/tree.ts';
import { Files } from '../../../services/files.ts';
import { fromFeatures } from '../../feature.ts';
import { agentsFileIn, backUp, projectRoot, readProjectSource, readText } from '../../files.ts';
import { orRefuse, type Program } from '../../program.ts';

/** Something that Assay owns in a project, or once did. */
export interface OwnedFile {
  /** As the manifest has it. */
  readonly name: string;
  /** Relative to the project root. It differs from `name` where `AGENTS.md` is a link. */
  readonly path: string;
  readonly standing: OwnedState;
  readonly exists: boolean;
  /** The whole file as it should be, and the hash of Assay's part in it. `null` if it should be gone. */
  readonly wanted: { readonly text: string; readonly hash: string; readonly executable: boolean } | null;
}

/** `null` where `init` never ran. */
export const readInstallManifest: Program<InstallManifest | null> = Effect.flatMap(
  readProjectSource(MANIFEST_FILE),
  (source) => (source ? orRefuse(parseManifest(source)) : Effect.succeed(null)),
);

const surveyFile = (path: string, recorded: string | null, text: string | null): Program<OwnedFile> =>
  Effect.gen(function* () {
    const file = joinPath(yield* projectRoot, path);
    const [info] = yield* Files.inspect([file]);
    const wanted = text === null ? null : { text, hash: ownedHash(text), executable: isScript(path) };
    const owned = { name: path, path, exists: Boolean(info), wanted };
    if (info && info.kind !== 'file') return { ...owned, standing: 'edited' };
    const found = yield* readText(file);
    const standing = ownedStateOf(found === null ? null : ownedHash(found), recorded, wanted?.hash ?? null);
    const cannotStart = standing === 'current' && wanted?.executable && (!info?.executable || found !== text);
    return { ...owned, standing: cannotStart ? 'outdated' : standing };
  });

const surveyBlock = (path: string, recorded: string | null, block: string): Program<OwnedFile> =>
  Effect.gen(function* () {
    const file = joinPath(yield* projectRoot, path);
    const [info] = yield* Files.inspect([file]);
    // The first reading refuses what is not UTF-8. The second keeps the byte order mark.
    const text = (yield* readProjectSource(path)) && (yield* readText(file));
    const around = yield* orRefuse(findBlock({ file: path, text: text ?? '' }));
    const hash = ownedHash(block);
    return {
      name: AGENTS_FILE,
      path,
      standing: ownedStateOf(around.block && ownedHash(around.block), recorded, hash),
      exists: Boolean(info),
      wanted: { text: withBlock(around, block), hash, executable: info?.executable ?? false },
    };
  });

const LINKED_AWAY: Issue = issue(
  'invalid_input',
  `${AGENTS_FILE} is a link that leads to no file of this project, so Assay keeps no block in it.`,
  'Assay works without the block. To have it, link to a file in the project.',
);

/** Compares all that Assay owns, or those of its names that `among` picks, with what this release would write. */
export const surveyOwned = (
  { files, wrappers }: Pick<InstallManifest, 'files' | 'wrappers'>,
  among: (name: string) => boolean = () => true,
): Program<{ readonly owned: ReadonlyArray<OwnedFile>; readonly warnings: ReadonlyArray<Issue> }> =>
  Effect.gen(function* () {
    const texts = ownedFiles(wrappers, (yield* fromFeatures('schemas')).flat());
    const owned: OwnedFile[] = [];
    const warnings: Issue[] = [];
    for (const name of Object.keys({ ...texts, ...files }).filter(among)) {
      const [recorded, text] = [files[name] ?? null, texts[name] ?? null];
      if (name === AGENTS_FILE && text) {
        const path = yield* agentsFileIn(yield* projectRoot);
        if (path) owned.push(yield* surveyBlock(path, recorded, text));
        else warnings.push(LINKED_AWAY);
      } else owned.push(yield* surveyFile(name, recorded, text));
    }
    return { owned, warnings };
  });

/** What is wrong with it, if anything, and what to do. */
export function ownedIssues({ name, path, standing }: OwnedFile): ReadonlyArray<Issue> {
  const [what, removal] =
    name === AGENTS_FILE
      ? [`Assay's block in ${path}`, 'Move your text outside the block, delete the block with its markers']
      : [path, 'Move the file away or delete it'];
  const upgrade = 'Run `assay upgrade`.';
  switch (standing) {
    case 'current':
      return [];
    case 'missing':
      return [issue('not_found', `${what} is missing.`, upgrade)];
    case 'outdated':
      return [issue('invalid_input', `${what} is not as this release writes it.`, upgrade)];
    case 'obsolete':
      return [issue('invalid_input', `${what} is no longer in use.`, upgrade)];
    case 'edited':
      return [issue('invalid_input', `${what} has a local edit.`, `${removal}, then run \`assay upgrade\`.`)];
  }
}

export const RELEASE: string = release.version;

/** Paths are relative to the project root. In a dry run, they say what would happen. */
export interface AppliedFiles {
  readonly created: ReadonlyArray<string>;
  readonly updated: ReadonlyArray<string>;
  readonly removed: ReadonlyArray<string>;
  /** The folder that holds the updated and removed files as they were. */
  readonly backup: string | null;
}

function manifestAfter(
  before: InstallManifest | null,
  wrappers: boolean,
  taken: ReadonlyArray<OwnedFile>,
): InstallManifest {
  const files = { ...before?.files };
  for (const { name, wanted } of taken) {
    if (wanted) files[name] = wanted.hash;
    else delete files[name];
  }
  const keepsVersion = before && (isNewer(before.version, RELEASE) || taken.every((it) => it.standing === 'current'));
  return { version: keepsVersion ? before.version : RELEASE, wrappers, files };
}

/** Makes these what this release would write, after a backup, and notes them in the manifest. */
export const applyOwned = (
  before: InstallManifest | null,
  taken: ReadonlyArray<OwnedFile>,
  { wrappers, dryRun }: { readonly wrappers: boolean; readonly dryRun: boolean },
): Program<AppliedFiles> =>
  Effect.gen(function* () {
    const root = yield* projectRoot;
    const text = manifestText(manifestAfter(before, wrappers, taken));
    const manifest = { path: MANIFEST_FILE, exists: before !== null, wanted: { text, executable: false } };
    // The manifest goes last: cut short before it, the next try finds the files current and only notes them.
    const changes = [
      ...taken.filter(({ standing }) => standing !== 'current'),
      ...(before && manifestText(before) === text ? [] : [manifest]),
    ];
    const backup = yield* backUp(pathsOf(changes), { dryRun });
    for (const { path, wanted } of dryRun ? [] : changes) {
      const file = joinPath(root, path);
      yield* wanted ? Files.write(file, wanted.text, { executable: wanted.executable }) : Files.remove([file]);
    }
    return {
      created: pathsOf(changes.filter(({ exists }) => !exists)),
      updated: pathsOf(changes.filter(({ exists, wanted }) => exists && wanted)),
      removed: pathsOf(changes.filter(({ wanted }) => !wanted)),
      backup,
    };
  });
