// A dossier is Assay's to rewrite, and yet people add files to it and write in its own. None of that is lost.

import * as Effect from 'effect/Effect';
import { digest } from '../../core/digest.ts';
import { dossierPath, dossierPaths, EVIDENCE_FOLDER, LEDGER_COPY } from '../../core/dossier/paths.ts';
import { isTemporary } from '../../core/places.ts';
import { Strings } from '../../core/primitives.ts';
import { joinPath, relativeTo, type TreeEntry } from '../../core/tree.ts';
import { presetOf } from '../../core/work/preset.ts';
import type { Work } from '../../core/work/state.ts';
import { Files } from '../../services/files.ts';
import { Git } from '../../services/git.ts';
import { readText } from '../inputs/read.ts';
import type { Program } from '../program.ts';
import { type LocalNote, localNote } from './local.ts';
import { pinRef } from './refs.ts';
import { setFilesAside } from './set-aside.ts';

/** No file that Assay renders is larger, the ledger's copy apart. */
const LARGEST_BYTES = 64 * 1024 * 1024;

/** Whether Assay writes the file of this name in a dossier. */
export function isRendered({ spec }: Work, name: string): boolean {
  const { brief, contract, journal, instructions } = presetOf(spec);
  const names = [
    brief,
    contract,
    journal,
    instructions,
    '.gitattributes',
    'Plan.md',
    'Policy.md',
    'Review.md',
    LEDGER_COPY,
  ];
  // A write that was killed leaves its draft.
  return (
    names.includes(name) ||
    (isTemporary(name) && !name.includes('/')) ||
    name === EVIDENCE_FOLDER ||
    name.startsWith(`${EVIDENCE_FOLDER}/`)
  );
}

/** The paths of Assay's own files in a work's dossier that are on disk in a checkout. */
export const renderedOnDisk = (work: Work, checkout: string): Program<ReadonlyArray<string>> =>
  Effect.gen(function* () {
    const files = yield* Files;
    const paths = yield* Effect.forEach(dossierPaths(work.spec.directory, work.id), (folder) =>
      Effect.map(files.list(joinPath(checkout, folder)), (names) =>
        names.filter((name) => isRendered(work, name)).map((name) => joinPath(folder, name)),
      ),
    );
    return paths.flat();
  });

/** The operator's files in the dossier of these commits, as entries of `folder`. An agent's would land unjudged. */
export const addedToDossier = (
  work: Work,
  commits: ReadonlyArray<string>,
  folder: string,
): Program<ReadonlyArray<TreeEntry>> =>
  Effect.gen(function* () {
    const git = yield* Git;
    const beforePass =
      work.uncaptured === 'executor' && [(yield* git.resolve(pinRef(work.id, 'candidate'))) ?? []].flat();
    const shelves = dossierPaths(work.spec.directory, work.id);
    const entries = yield* Effect.forEach(beforePass || commits, (commit) => git.children(commit, shelves));
    return entries.flat().flatMap((entry) => {
      const name = entry.path.slice(entry.path.lastIndexOf('/') + 1);
      return isRendered(work, name) ? [] : [{ ...entry, path: joinPath(folder, name) }];
    });
  });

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
    const git = yield* Git;
    // The live ledger answers for its copy.
    const copies = dossierPaths(work.spec.directory, work.id, LEDGER_COPY);
    const judged = paths.filter((path) => !copies.includes(path));
    const found = yield* (yield* Files).inspect(judged.map((path) => joinPath(checkout, path)));
    let strange: Array<{ readonly path: string; readonly text: string | null }> = [];
    for (const [at, path] of judged.entries()) {
      const info = found[at];
      const isText = info?.kind === 'file' && info.sizeBytes <= LARGEST_BYTES;
      if (info) strange.push({ path, text: isText ? yield* readText(joinPath(checkout, path)) : null });
    }
    for (const commit of commits) {
      if (!strange.length) return;
      const committed = yield* git.read(
        commit,
        strange.map(({ path }) => path),
      );
      strange = strange.filter(({ text }, at) => text === null || text !== committed[at]);
    }
    if (!strange.length) return;
    const known = [
      ...((yield* looseHashes(work.id).read) ?? []),
      ...work.drift.map(({ kept }) => kept),
      ...texts.map(digest),
    ];
    const edited = strange.filter(({ text }) => text === null || !known.includes(digest(text)));
    yield* setFilesAside(
      checkout,
      edited.map(({ path }) => path),
    );
  });

/** `files` are by name. */
export const writeLooseDossier = (
  work: Work,
  checkout: string,
  files: ReadonlyArray<readonly [string, string]>,
): Program<void> =>
  Effect.gen(function* () {
    const folder = dossierPath(work.spec.directory, work.id);
    const texts = files.map(([, text]) => text);
    const { commit } = yield* (yield* Git).head(checkout);
    const paths = files.map(([name]) => joinPath(folder, name));
    yield* keepDossierEdits(work, checkout, paths, commit ? [commit] : [], texts);
    const note = looseHashes(work.id);
    yield* note.write([...new Set([...((yield* note.read) ?? []), ...texts.map(digest)])]);
    for (const [name, text] of files) yield* (yield* Files).write(joinPath(checkout, folder, name), text);
  });

/** Files that were added to it stay where they are. The rest is as for `keepDossierEdits`. */
export const removeLooseDossier = (
  work: Work,
  checkout: string,
  commits: ReadonlyArray<string>,
  texts: ReadonlyArray<string> = [],
): Program<void> =>
  Effect.gen(function* () {
    const files = yield* Files;
    const folder = dossierPath(work.spec.directory, work.id);
    const paths = (yield* renderedOnDisk(work, checkout)).filter((path) => relativeTo(folder, path) !== null);
    yield* keepDossierEdits(work, checkout, paths, commits, texts);
    yield* files.remove(paths.map((path) => joinPath(checkout, path)));
    if (!(yield* files.children(joinPath(checkout, folder))).length) yield* files.remove([joinPath(checkout, folder)]);
  });
