// A dossier on disk is Assay's to rewrite, and yet people add files to it and write in its own. None of that is lost.

import * as Effect from 'effect/Effect';
import { digest } from '../../core/digest.ts';
import { isTemporary } from '../../core/places.ts';
import { Strings } from '../../core/primitives.ts';
import { foldersOf, isWithin, joinPath, pathsOf, relativeTo } from '../../core/tree.ts';
import {
  dossierPath,
  dossierPaths,
  EVIDENCE_FOLDER,
  hasDossierRef,
  LEDGER_COPY,
  presetOf,
} from '../../core/work/layout.ts';
import type { Work } from '../../core/work/state.ts';
import { Files } from '../../services/files.ts';
import { Git } from '../../services/git.ts';
import { presentIn, readText } from '../files.ts';
import { type LocalNote, localNote } from '../git/inventory.ts';
import { setFilesAside } from '../git/set-aside.ts';
import { collect, type Program } from '../program.ts';

/** No file that Assay renders is larger, the ledger's copy apart. */
const LARGEST_BYTES = 64 * 1024 * 1024;

const IN_EVERY_DOSSIER = ['.gitattributes', 'Plan.md', 'Policy.md', 'Review.md', LEDGER_COPY];

/** Whether Assay writes the file of this name in a dossier. */
export function isRendered({ spec }: Work, name: string): boolean {
  const { brief, contract, journal, instructions } = presetOf(spec);
  const names = [brief, contract, journal, instructions, ...IN_EVERY_DOSSIER];
  // A write that was killed leaves its draft.
  return names.includes(name) || (isTemporary(name) && !name.includes('/')) || isWithin(name, EVIDENCE_FOLDER);
}

/** The paths of Assay's own files in a work's dossier that are on disk in a checkout. */
export const renderedOnDisk = (work: Work, checkout: string): Program<ReadonlyArray<string>> =>
  collect(dossierPaths(work.spec.directory, work.id), (folder) =>
    Effect.map(Files.list(joinPath(checkout, folder)), (names) =>
      names.filter((name) => isRendered(work, name)).map((name) => joinPath(folder, name)),
    ),
  );

/** The hashes of a dossier that lies in a checkout and in no commit. */
const looseHashes = (id: string): LocalNote<ReadonlyArray<string>> => localNote(id, 'dossier', Strings);

/**
 * To be called before these paths of a dossier are rewritten. Sets aside whatever is at them, unless Assay wrote it or
 * it is kept elsewhere: in one of the commits, as a noticed edit, or among the texts that are about to be written.
 */
export const keepDossierEdits = (
  work: Work,
  checkout: string,
  paths: ReadonlyArray<string>,
  commits: ReadonlyArray<string>,
  texts: ReadonlyArray<string> = [],
): Program<void> =>
  Effect.gen(function* () {
    // The live ledger answers for its copy.
    const copies = dossierPaths(work.spec.directory, work.id, LEDGER_COPY);
    const judged = paths.filter((path) => !copies.includes(path));

    let strange: Array<{ readonly path: string; readonly text: string | null }> = [];
    for (const { path, kind, sizeBytes } of yield* presentIn(checkout, judged)) {
      const isText = kind === 'file' && sizeBytes <= LARGEST_BYTES;
      strange.push({ path, text: isText ? yield* readText(joinPath(checkout, path)) : null });
    }
    for (const commit of commits) {
      if (!strange.length) return;
      const committed = yield* Git.read(commit, pathsOf(strange));
      strange = strange.filter(({ text }, at) => text === null || text !== committed[at]);
    }
    if (!strange.length) return;
    const known = [
      ...((yield* looseHashes(work.id).read) ?? []),
      ...work.drift.map(({ kept }) => kept),
      ...texts.map(digest),
    ];
    const edited = strange.filter(({ text }) => text === null || !known.includes(digest(text)));
    yield* setFilesAside(checkout, pathsOf(edited));
  });

export type Texts = ReadonlyArray<readonly [name: string, text: string]>;

export const writeLooseDossier = (work: Work, checkout: string, files: Texts): Program<void> =>
  Effect.gen(function* () {
    const folder = dossierPath(work.spec.directory, work.id);
    const texts = files.map(([, text]) => text);
    const { commit } = yield* Git.head(checkout);
    const paths = files.map(([name]) => joinPath(folder, name));
    yield* keepDossierEdits(work, checkout, paths, commit ? [commit] : [], texts);
    const note = looseHashes(work.id);
    yield* note.write([...new Set([...((yield* note.read) ?? []), ...texts.map(digest)])]);
    for (const [name, text] of files) yield* Files.write(joinPath(checkout, folder, name), text);
  });

/** A dossier that lives under a ref is on disk too while its work is open. This file in it hides it from git. */
export const IGNORE_FILE = '.gitignore';

/** False if a link or a file lies on the way, through which a write could leave the checkout. */
const isReachable = (checkout: string, folder: string): Program<boolean> =>
  Effect.map(presentIn(checkout, foldersOf(folder)), (found) => found.every(({ kind }) => kind === 'folder'));

/** Files that were added to it stay where they are. The rest is as for `keepDossierEdits`. */
export const removeLooseDossier = (
  work: Work,
  checkout: string,
  commits: ReadonlyArray<string>,
  texts: ReadonlyArray<string> = [],
): Program<void> =>
  Effect.gen(function* () {
    const folder = dossierPath(work.spec.directory, work.id);
    const isHidden = hasDossierRef(work.spec);
    if (isHidden && !(yield* isReachable(checkout, joinPath(folder, IGNORE_FILE)))) return;
    const paths = (yield* renderedOnDisk(work, checkout)).filter((path) => relativeTo(folder, path) !== null);
    yield* keepDossierEdits(work, checkout, paths, commits, texts);
    yield* Files.remove(paths.map((path) => joinPath(checkout, path)));
    const top = joinPath(checkout, folder);
    if ((yield* Files.list(top)).some((name) => !isHidden || name !== IGNORE_FILE)) return;
    yield* Files.remove([top]);
    if (!isHidden) return;
    for (const above of foldersOf(dossierPath('', work.id)).toReversed()) {
      const path = joinPath(checkout, work.spec.directory, above);
      if (!(yield* Files.children(path)).length) yield* Files.remove([path]);
    }
  });

/** Only what differs is written. The ledger stays out, so that no stale copy is ever taken for the work's. */
export const writeHiddenDossier = (work: Work, checkout: string, files: Texts): Program<void> =>
  Effect.gen(function* () {
    const folder = dossierPath(work.spec.directory, work.id);
    if (!(yield* isReachable(checkout, folder))) return;
    const ignore = joinPath(folder, IGNORE_FILE);
    for (const path of [folder, joinPath(folder, EVIDENCE_FOLDER), ignore]) {
      const [found] = yield* presentIn(checkout, [path]);
      if (found && found.kind !== (path === ignore ? 'file' : 'folder')) yield* setFilesAside(checkout, [path]);
    }
    const wanted = new Map([[IGNORE_FILE, '*\n'], ...files.filter(([name]) => name !== LEDGER_COPY)]);
    const same = new Set<string>();
    const paths = [...wanted.keys()].map((name) => joinPath(folder, name));
    for (const { path, kind, sizeBytes } of yield* presentIn(checkout, paths)) {
      const name = relativeTo(folder, path) ?? '';
      const isText = kind === 'file' && sizeBytes <= LARGEST_BYTES;
      if (isText && (yield* readText(joinPath(checkout, path))) === wanted.get(name)) same.add(name);
    }
    const stale = (yield* renderedOnDisk(work, checkout)).filter(
      (path) => isWithin(path, folder) && !paths.includes(path),
    );
    yield* keepDossierEdits(work, checkout, stale, []);
    yield* Files.remove(stale.map((path) => joinPath(checkout, path)));
    const changed = [...wanted].filter(([name]) => !same.has(name));
    if (changed.length) yield* writeLooseDossier(work, checkout, changed);
  });
