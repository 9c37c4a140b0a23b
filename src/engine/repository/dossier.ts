// A dossier is rendered from the ledger, and committed on the work's branch or kept under a ref of its own.

import * as Effect from 'effect/Effect';
import { renderPolicy } from '../../core/documents/policy.ts';
import { LIMITS } from '../../core/documents/source.ts';
import { iterationFiles, iterationFolder, renderJournal, renderPlan } from '../../core/dossier/pages.ts';
import { evidenceFiles, renderReview } from '../../core/dossier/review.ts';
import { RUN_FOLDERS } from '../../core/places.ts';
import type { CommitId } from '../../core/primitives.ts';
import { executorPrompt } from '../../core/prompts/work.ts';
import {
  baseName,
  type Change,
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
  hasDossierRef,
  LEDGER_COPY,
  presetOf,
  runFolder,
  workFolder,
} from '../../core/work/layout.ts';
import { type Iteration, iterationsOf } from '../../core/work/replay.ts';
import { isFinished, type Work } from '../../core/work/state.ts';
import { Artifacts } from '../../services/artifacts.ts';
import { Files } from '../../services/files.ts';
import { Git } from '../../services/git.ts';
import { Project } from '../../services/project.ts';
import { readText } from '../files.ts';
import { advanceBranch, dossierRef, headCommit, holderOf, pinRef, tipOf, workTip } from '../git/refs.ts';
import { onlyStaged, setStagedAside } from '../git/set-aside.ts';
import type { History } from '../ledger/history.ts';
import { maskedDiff, maskFor } from '../privacy/mask.ts';
import { collect, type Program } from '../program.ts';
import { dossierText, snapshotText, storedText } from './facts.ts';
import {
  IGNORE_FILE,
  isRendered,
  keepDossierEdits,
  removeLooseDossier,
  renderedOnDisk,
  type Texts,
  writeHiddenDossier,
  writeLooseDossier,
} from './loose-dossier.ts';
import { dossierMessage } from './wording.ts';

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
    return (yield* dossierText(work, commitsDossier(work.spec) ? tip : null, 'Plan.md')) ?? renderPlan(work.spec);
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
      ...(hasDossierRef(work.spec) ? [] : yield* addedToDossier(work, commits, folder)),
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
    const maySign = branch === work.baseBranch;
    const commit = changes.length
      ? yield* Git.commit({ tree, parents: [tip], message: yield* dossierMessage(work, branch, tip, state), maySign })
      : tip;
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
    if (presetOf(work.spec).lands) return;
    const checkout = (yield* holderOf(work.branch)) ?? (yield* Project).checkout;
    yield* writeRunFolder(history, checkout, yield* dossierFiles(history, checkout));
  });

/** Where the dossier of a work that commits none is on disk. It stays in a checkout that has left the branch. */
export const hiddenDossierIn = (work: Work): Program<string | null> =>
  Effect.gen(function* () {
    const holder = work.base && (yield* holderOf(work.branch));
    if (holder) return holder;
    const { checkout } = yield* Project;
    const [found] = yield* Files.inspect([joinPath(checkout, dossierPath(work.spec.directory, work.id), IGNORE_FILE)]);
    return found || !(work.base || work.spec.gated) ? checkout : null;
  });

/** Each commit has the one before as its parent, so a plan or a ledger that is replaced is not lost. */
const commitUnderRef = (work: Work, files: Texts): Program<void> =>
  Effect.gen(function* () {
    const folder = dossierPath(work.spec.directory, work.id);
    const last = yield* Git.resolve(dossierRef(work.id));
    // A work can be created before git knows who its user is.
    if (!last && !(yield* Git.hasIdentity)) return;
    const start = last ?? (yield* headCommit);
    const old = last ? [folder] : pathsOf(yield* Git.children(start, ['']));
    const tree = yield* Git.edit(start, [
      ...old.map((path): TreeEdit => ({ path, remove: true })),
      ...files.map(([name, content]) => ({ path: joinPath(folder, name), content })),
    ]);
    if (last && tree === (yield* Git.treeOf(last))) return;
    const commit = yield* Git.commit({ tree, parents: last ? [last] : [], message: `Dossier of ${work.id}` });
    yield* Git.moveRef(dossierRef(work.id), last, commit);
  });

/**
 * Brings a dossier's ref up to the ledger, if the work has one. The files on disk follow, and go when the work ends.
 * With `keepEdits`, those of an open work are left as they are.
 */
export const refreshDossierRef = (history: History, { keepEdits = false } = {}): Program<void> =>
  Effect.gen(function* () {
    const { work } = history;
    if (!hasDossierRef(work.spec)) return;
    const checkout = yield* hiddenDossierIn(work);
    const files = yield* dossierFiles(history, checkout);
    yield* commitUnderRef(work, files);
    if (!checkout) return;
    const texts = files.map(([, text]) => text);
    if (isFinished(work)) yield* removeLooseDossier(work, checkout, [], texts);
    else if (!keepEdits) yield* writeHiddenDossier(work, checkout, files);
  }).pipe(Effect.uninterruptible);

/** Brings the dossier up to the ledger: under its ref, on the work's branch or, before there is one, loose in this checkout. */
export const publish = (history: History): Program<void> =>
  Effect.gen(function* () {
    const { work } = history;
    yield* refreshRunFolder(history);
    yield* refreshDossierRef(history);
    if (work.base) {
      const tip = yield* workTip(work);
      const commit = hasDossierRef(work.spec) ? tip : yield* commitDossier(history, work.branch, tip, 'active');
      const pin = pinRef(work.id, 'candidate');
      if (commit !== (yield* Git.resolve(pin))) yield* Git.setRef(pin, commit);
    } else if (commitsDossier(work.spec)) {
      const { checkout } = yield* Project;
      yield* writeLooseDossier(work, checkout, yield* dossierFiles(history, checkout));
    }
  });
