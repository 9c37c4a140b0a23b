import * as Effect from 'effect/Effect';
import { renderPolicy } from '../../core/documents/policy.ts';
import { LIMITS } from '../../core/documents/source.ts';
import { renderJournal } from '../../core/dossier/journal.ts';
import { dossierPath, dossierPaths, LEDGER_COPY, type Shelf } from '../../core/dossier/paths.ts';
import { renderPlan } from '../../core/dossier/plan.ts';
import { evidenceFiles, renderReview } from '../../core/dossier/review.ts';
import { executorPrompt } from '../../core/prompts/executor.ts';
import { type Change, joinPath, pathsOf, relativeTo, type TreeEdit } from '../../core/tree.ts';
import { folderOf, presetOf } from '../../core/work/preset.ts';
import type { Work } from '../../core/work/state.ts';
import { Files } from '../../services/files.ts';
import { Git } from '../../services/git.ts';
import { Project } from '../../services/project.ts';
import { readText } from '../inputs/read.ts';
import type { History } from '../ledger/history.ts';
import type { Program } from '../program.ts';
import { maskFor } from '../room/carry.ts';
import { addedToDossier, isRendered, keepDossierEdits, renderedOnDisk, writeLooseDossier } from './dossier-edits.ts';
import { advanceBranch, holderOf, pinRef, tipOf, workTip } from './refs.ts';
import { writeRunFolder } from './run-folder.ts';
import { onlyStaged, setStagedAside } from './set-aside.ts';
import { snapshotText, storedText } from './stored.ts';

/** The ledger's hashes cover every byte, so git must not convert line ends or filter anything here. */
const ATTRIBUTES = '* -text -filter -ident\n';

/** The plan as the agent or the operator last left it. It is the one file that the ledger does not dictate. */
export const planOf = (work: Work, checkout: string | null): Program<string> =>
  Effect.gen(function* () {
    const path = joinPath(work.spec.directory, folderOf(work), 'Plan.md');
    const [found] = checkout ? yield* (yield* Files).inspect([joinPath(checkout, path)]) : [];
    if (found?.kind === 'file' && found.sizeBytes <= LIMITS.documentBytes) {
      const text = (yield* readText(joinPath(checkout, path))) ?? '';
      return text === renderPlan(work.spec) ? text : (yield* maskFor(work))(text);
    }
    const git = yield* Git;
    const tip = work.base && ((yield* tipOf(work.branch)) ?? (yield* git.resolve(pinRef(work.id, 'candidate'))));
    const paths = dossierPaths(work.spec.directory, work.id, 'Plan.md');
    return (tip ? yield* git.read(tip, paths) : []).find((text) => text !== null) ?? renderPlan(work.spec);
  });

/** The files that hold what the operator asked for. */
export const snapshotFiles = (work: Work): Program<Readonly<Record<string, string>>> =>
  Effect.all({
    [presetOf(work.spec).brief]: snapshotText(work, 'brief'),
    [presetOf(work.spec).contract]: snapshotText(work, 'contract'),
    'Policy.md': Effect.succeed(renderPolicy(work.spec.policies)),
  });

/** Every file by its name in the dossier. The ledger's copy comes last: a dossier that has it is whole. */
const dossierFiles = (
  { work, events, text }: History,
  checkout: string | null,
): Program<ReadonlyArray<[string, string]>> =>
  Effect.gen(function* () {
    const files = new Map(Object.entries(yield* snapshotFiles(work)));
    files.set('.gitattributes', ATTRIBUTES);
    files.set('Plan.md', yield* planOf(work, checkout));
    const { journal, instructions } = presetOf(work.spec);
    if (instructions) files.set(instructions, executorPrompt(work, yield* snapshotText(work, 'brief'), [], []));
    files.set(journal, renderJournal(work, events));
    files.set('Review.md', renderReview(work));
    for (const { name, hash } of evidenceFiles(work)) {
      const log = yield* storedText(work, name, hash);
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
  shelf: Shelf = 'active',
): Program<ReadonlyArray<TreeEdit>> =>
  Effect.gen(function* () {
    const { work } = history;
    const { directory } = work.spec;
    const folder = dossierPath(directory, work.id, shelf);
    const files = presetOf(work.spec).lands ? yield* dossierFiles(history, checkout) : [];
    return [
      ...dossierPaths(directory, work.id).map((path): TreeEdit => ({ path, remove: true })),
      ...(yield* addedToDossier(work, commits, folder)),
      ...files.map(([name, content]) => ({ path: joinPath(folder, name), content })),
    ];
  });

/** Commits the dossier, and nothing else, on a branch, and brings the checkout of that branch along. Safe to repeat. */
export const commitDossier = (history: History, branch: string, tip: string, shelf: Shelf): Program<string> =>
  Effect.gen(function* () {
    const git = yield* Git;
    const { work } = history;
    const checkout = yield* holderOf(branch);
    const edits = yield* dossierEdits(history, checkout, [tip], shelf);
    const tree = yield* git.edit(tip, edits);
    const changes = yield* git.changes(tip, tree);
    const message = shelf === 'active' ? `Update the dossier of ${work.id}` : `Archive ${work.id}`;
    const maySign = branch === work.baseBranch;
    const commit = changes.length ? yield* git.commit({ tree, parents: [tip], message, maySign }) : tip;
    // A file that an agent committed in the dossier leaves the commit and stays on disk: it may be the operator's.
    const folder = dossierPath(work.spec.directory, work.id, shelf);
    const isDropped = ({ path, after }: Change): boolean => {
      const name = relativeTo(folder, path);
      return !after && name !== null && !isRendered(work, name);
    };
    const written = pathsOf(edits.filter((edit) => 'content' in edit));
    // An archiving that was killed may have removed these from the disk, and not from the index.
    const active = dossierPath(work.spec.directory, work.id);
    const unshelved = written.map((path) => joinPath(active, relativeTo(folder, path) ?? ''));
    const paths = checkout
      ? [
          ...new Set([
            ...written,
            ...unshelved.filter((path) => isRendered(work, relativeTo(active, path) ?? '')),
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
      yield* git.restore(checkout, commit, paths);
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

/** Brings the dossier up to the ledger: on the work's branch or, before there is one, loose in this checkout. */
export const publish = (history: History): Program<void> =>
  Effect.gen(function* () {
    const { work } = history;
    yield* refreshRunFolder(history);
    if (work.base) {
      const commit = yield* commitDossier(history, work.branch, yield* workTip(work), 'active');
      return yield* (yield* Git).setRef(pinRef(work.id, 'candidate'), commit);
    }
    if (!presetOf(work.spec).lands) return;
    const { checkout } = yield* Project;
    yield* writeLooseDossier(work, checkout, yield* dossierFiles(history, checkout));
  });
