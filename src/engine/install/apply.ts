import * as Effect from 'effect/Effect';
import release from '../../../package.json';
import { type InstallManifest, isNewer, MANIFEST_FILE, manifestText } from '../../core/install/manifest.ts';
import { joinPath, pathsOf } from '../../core/tree.ts';
import { Files } from '../../services/files.ts';
import { backUp } from '../backup.ts';
import type { Program } from '../program.ts';
import { type Owned, projectRoot } from './survey.ts';

export const RELEASE: string = release.version;

/** Paths are relative to the project root. In a dry run, they say what would happen. */
export interface Applied {
  readonly created: ReadonlyArray<string>;
  readonly updated: ReadonlyArray<string>;
  readonly removed: ReadonlyArray<string>;
  /** The folder that holds the updated and removed files as they were. */
  readonly backup: string | null;
}

function manifestAfter(
  before: InstallManifest | null,
  wrappers: boolean,
  taken: ReadonlyArray<Owned>,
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
  taken: ReadonlyArray<Owned>,
  { wrappers, dryRun }: { readonly wrappers: boolean; readonly dryRun: boolean },
): Program<Applied> =>
  Effect.gen(function* () {
    const disk = yield* Files;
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
      yield* wanted ? disk.write(file, wanted.text, { executable: wanted.executable }) : disk.remove([file]);
    }
    return {
      created: pathsOf(changes.filter(({ exists }) => !exists)),
      updated: pathsOf(changes.filter(({ exists, wanted }) => exists && wanted)),
      removed: pathsOf(changes.filter(({ wanted }) => !wanted)),
      backup,
    };
  });
