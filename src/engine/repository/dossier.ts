// A dossier is Assay's to rewrite, and yet people add files to it and write in its own. None of that is lost.

import * as Effect from 'effect/Effect';
import { digest } from '../../core/digest.ts';
import { renderPolicy } from '../../core/documents/policy.ts';
import { LIMITS } from '../../core/documents/source.ts';
import { iterationFiles, iterationFolder, renderJournal, renderPlan } from '../../core/dossier/pages.ts';
import { evidenceFiles, renderReview } from '../../core/dossier/review.ts';
import { isTemporary, RUN_FOLDERS } from '../../core/places.ts';
import { type CommitId, Strings } from '../../core/primitives.ts';
import { executorPrompt } from '../../core/prompts/work.ts';
import {
  baseName,
  type Change,
  isWithin,
  joinPath,
  pathsOf,
  relativeTo,
  type TreeEdit,
  type TreeEntry,
} from '../../core/tree.ts';
import {
  commitsDossier,
  type DossierState,
  dossierPath,
  dossierPaths,
  EVIDENCE_FOLDER,
  LEDGER_COPY,
  presetOf,
  runFolder,
  workFolder,
} from '../../core/work/layout.ts';
import { type Iteration, iterationsOf } from '../../core/work/replay.ts';
import type { Work } from '../../core/work/state.ts';
import { Artifacts } from '../../services/artifacts.ts';
import { Files } from '../../services/files.ts';
import { Git } from '../../services/git.ts';
import { Project } from '../../services/project.ts';
import { presentIn, readText } from '../files.ts';
import { type LocalNote, localNote } from '../git/inventory.ts';
import { advanceBranch, holderOf, pinRef, tipOf, workTip } from '../git/refs.ts';
import { onlyStaged, setFilesAside, setStagedAside } from '../git/set-aside.ts';
import type { History } from '../ledger/history.ts';
import { maskedDiff, maskFor } from '../privacy/mask.ts';
import { collect, type Program } from '../program.ts';
import { snapshotText, storedText } from './facts.ts';

/** No file that Assay renders is larger, the ledger's copy apart. */
const LARGEST_BYTES = 64 * 1024 * 1024;

const IN_EVERY_DOSSIER = ['.gitattributes', 'Plan.md', 'Policy.md', 'Review.md', LEDGER_COPY];

/** Whether Assay writes the file of this name in a dossier. */
function isRendered({ spec }: Work, name: string): boolean {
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

/** The operator's files in the dossier of these commits, as entries of `folder`. An agent's would land unjudged. */
const addedToDossier = (
  work: Work,
  commits: ReadonlyArray<string>,
  folder: string,
): Program<ReadonlyArray<TreeEntry>> =>
  Effect.gen(function* () {
    const beforePass =
      work.uncaptured === 'executor' && [(yield* Git.resolve(pinRef(work.id, 'candidate'))) ?? []].flat();
    const folders = dossierPaths(work.spec.directory, work.id);
    const entries = yield* collect(beforePass || commits, (commit) => Git.children(commit, folders));
    return entries.flatMap((entry) => {
      const name = baseName(entry.path);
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

type Texts = ReadonlyArray<readonly [name: string, text: string]>;

const writeLooseDossier = (work: Work, checkout: string, files: Texts): Program<void> =>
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

/** Files that were added to it stay where they are. The rest is as for `keepDossierEdits`. */
export const removeLooseDossier = (
  work: Work,
  checkout: string,
  commits: ReadonlyArray<string>,
  texts: ReadonlyArray<string> = [],
): Program<void> =>
  Effect.gen(function* () {
    const folder = dossierPath(work.spec.directory, work.id);
    const paths = (yield* renderedOnDisk(work, checkout)).filter((path) => relativeTo(folder, path) !== null);
    yield* keepDossierEdits(work, checkout, paths, commits, texts);
    yield* Files.remove(paths.map((path) => joinPath(checkout, path)));
    if (!(yield* Files.children(joinPath(checkout, folder))).length) yield* Files.remove([joinPath(checkout, folder)]);
  });

const iterationTexts = (iteration: Iteration): Program<Texts> =>
  Effect.gen(function* () {
    const { base, candidate } = iteration.work;
    const diff =
      base && candidate
        ? yield* Effect.orElseSucceed(maskedDiff(iteration.work, base.tree, candidate.tree), () => '')
        : '';
    const logs = yield* collect(evidenceFiles(iteration.work), ({ name, hash }) =>
      Effect.map(
        Artifacts.get(hash),
        (log): Texts => (log === null ? [] : [[name.replace(/.*\//, 'validation-'), log]]),
      ),
    );
    return [['diff.patch', diff], ...logs, ...Object.entries(iterationFiles(iteration))];
  });

/** Writes the files of a work that has no dossier, and a folder for each iteration. Git sees none of them. */
const writeRunFolder = ({ work, events }: History, checkout: string, texts: Texts): Program<void> =>
  Effect.gen(function* () {
    const root = joinPath(checkout, work.spec.directory);
    const folder = joinPath(root, runFolder(work.id));
    yield* Files.write(joinPath(root, RUN_FOLDERS, '.gitignore'), '*\n');
    const iterations = iterationsOf(events);
    const written = yield* Files.inspect(
      iterations.map(({ pass }) => joinPath(folder, iterationFolder(pass), 'audit.json')),
    );
    // An iteration was written for the last time when the one after it was written for the first.
    for (const iteration of iterations.filter((_, at) => !written[at] || !written[at + 1])) {
      for (const [name, text] of yield* iterationTexts(iteration)) {
        yield* Files.write(joinPath(folder, iterationFolder(iteration.pass), name), text);
      }
    }
    for (const [name, text] of texts) yield* Files.write(joinPath(folder, name), text);
  });

/** The ledger's hashes cover every byte, so git must not convert line ends or filter anything here. */
const ATTRIBUTES = '* -text -filter -ident\n';

/** The plan as the agent or the operator last left it. It is the one file that the ledger does not dictate. */
export const planOf = (work: Work, checkout: string | null): Program<string> =>
  Effect.gen(function* () {
    const path = joinPath(work.spec.directory, workFolder(work), 'Plan.md');
    const [found] = checkout ? yield* Files.inspect([joinPath(checkout, path)]) : [];
    if (found?.kind === 'file' && found.sizeBytes <= LIMITS.documentBytes) {
      const text = (yield* readText(joinPath(checkout, path))) ?? '';
      return text === renderPlan(work.spec) ? text : (yield* maskFor(work))(text);
    }
    const tip = work.base && ((yield* tipOf(work.branch)) ?? (yield* Git.resolve(pinRef(work.id, 'candidate'))));
    const paths = dossierPaths(work.spec.directory, work.id, 'Plan.md');
    return (tip ? yield* Git.read(tip, paths) : []).find((text) => text !== null) ?? renderPlan(work.spec);
  });

/** The files that hold what the operator asked for. */
export const snapshotFiles = (work: Work): Program<Readonly<Record<string, string>>> =>
  Effect.all({
    [presetOf(work.spec).brief]: snapshotText(work, 'brief'),
    [presetOf(work.spec).contract]: snapshotText(work, 'contract'),
    'Policy.md': Effect.succeed(renderPolicy(work.spec.policies)),
  });

/** Every file by its name in the dossier. The ledger's copy comes last: a dossier that has it is whole. */
export const dossierFiles = ({ work, events, text }: History, checkout: string | null): Program<Texts> =>
  Effect.gen(function* () {
    const files = new Map(Object.entries(yield* snapshotFiles(work)));
    files.set('.gitattributes', ATTRIBUTES);
    files.set('Plan.md', yield* planOf(work, checkout));
    const { journal, instructions } = presetOf(work.spec);
    if (instructions) files.set(instructions, executorPrompt(work, yield* snapshotText(work, 'brief'), [], []));
    files.set(journal, renderJournal(work, events));
    files.set('Review.md', renderReview(work));
    for (const { name, hash } of evidenceFiles(work)) {
      const log = yield* storedText(work, hash);
      if (log !== null) files.set(name, log);
    }
    return [...files.set(LEDGER_COPY, text)];
  });

/**
 * Edits that replace a work's dossier, wherever it is in a tree, by a freshly rendered one. Files that the operator
 * has added to it in these commits come along.
 */
export const dossierEdits = (
  history: History,
  checkout: string | null,
  commits: ReadonlyArray<string> = [],
  state: DossierState = 'active',
): Program<ReadonlyArray<TreeEdit>> =>
  Effect.gen(function* () {
    const { work } = history;
    const { directory } = work.spec;
    const folder = dossierPath(directory, work.id, state);
    const files = commitsDossier(work.spec) ? yield* dossierFiles(history, checkout) : [];
    return [
      ...dossierPaths(directory, work.id).map((path): TreeEdit => ({ path, remove: true })),
      ...(yield* addedToDossier(work, commits, folder)),
      ...files.map(([name, content]) => ({ path: joinPath(folder, name), content })),
    ];
  });

/** Commits the dossier, and nothing else, on a branch, and brings the checkout of that branch along. Safe to repeat. */
export const commitDossier = (history: History, branch: string, tip: CommitId, state: DossierState): Program<string> =>
  Effect.gen(function* () {
    const { work } = history;
    const checkout = yield* holderOf(branch);
    const edits = yield* dossierEdits(history, checkout, [tip], state);
    const tree = yield* Git.edit(tip, edits);
    const changes = yield* Git.changes(tip, tree);
    const message = state === 'active' ? `Update the dossier of ${work.id}` : `Archive ${work.id}`;
    const maySign = branch === work.baseBranch;
    const commit = changes.length ? yield* Git.commit({ tree, parents: [tip], message, maySign }) : tip;
    // A file that an agent committed in the dossier leaves the commit and stays on disk: it may be the operator's.
    const folder = dossierPath(work.spec.directory, work.id, state);
    const isDropped = ({ path, after }: Change): boolean => {
      const name = relativeTo(folder, path);
      return !after && name !== null && !isRendered(work, name);
    };
    const written = pathsOf(edits.filter((edit) => 'content' in edit));
    // An archiving that was killed may have removed these from the disk, and not from the index.
    const active = dossierPath(work.spec.directory, work.id);
    const stillActive = written.map((path) => joinPath(active, relativeTo(folder, path) ?? ''));
    const paths = checkout
      ? [
          ...new Set([
            ...written,
            ...stillActive.filter((path) => isRendered(work, relativeTo(active, path) ?? '')),
            ...pathsOf(changes.filter((change) => !isDropped(change))),
            ...(yield* renderedOnDisk(work, checkout)),
          ]),
        ]
      : [];
    // A capture has seen to the whole index.
    if (checkout && !work.uncaptured) {
      const staged = (yield* onlyStaged(checkout)).filter(({ path }) => paths.includes(path));
      yield* setStagedAside(work, checkout, staged);
    }
    yield* advanceBranch(branch, tip, commit);
    if (checkout) {
      yield* keepDossierEdits(work, checkout, paths, [tip, commit]);
      yield* Git.restore(checkout, commit, paths);
    }
    return commit;
  }).pipe(Effect.uninterruptible);

/** Brings the run folder up to the ledger, if the work has one in place of a dossier. */
export const refreshRunFolder = (history: History): Program<void> =>
  Effect.gen(function* () {
    const { work } = history;
    if (commitsDossier(work.spec)) return;
    const checkout = (yield* holderOf(work.branch)) ?? (work.spec.gated ? null : (yield* Project).checkout);
    if (checkout) yield* writeRunFolder(history, checkout, yield* dossierFiles(history, checkout));
  });

/** Brings the dossier up to the ledger: on the work's branch or, before there is one, loose in this checkout. */
export const publish = (history: History): Program<void> =>
  Effect.gen(function* () {
    const { work } = history;
    yield* refreshRunFolder(history);
    if (work.base) {
      const commit = yield* commitDossier(history, work.branch, yield* workTip(work), 'active');
      return yield* Git.setRef(pinRef(work.id, 'candidate'), commit);
    }
    if (!commitsDossier(work.spec)) return;
    const { checkout } = yield* Project;
    yield* writeLooseDossier(work, checkout, yield* dossierFiles(history, checkout));
  });
