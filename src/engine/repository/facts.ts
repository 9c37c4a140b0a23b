import * as Effect from 'effect/Effect';
import { digest } from '../../core/digest.ts';
import { evidenceFiles } from '../../core/dossier/review.ts';
import { failure } from '../../core/errors.ts';
import { differsOnlyInBlock } from '../../core/install/manifest.ts';
import { type Issue, issue } from '../../core/issue.ts';
import type { CommitId } from '../../core/primitives.ts';
import type { WorkSpec } from '../../core/spec/work-spec.ts';
import { shortId } from '../../core/text.ts';
import { joinPath, pathsOf } from '../../core/tree.ts';
import { evolve } from '../../core/work/evolve.ts';
import type { GateFacts } from '../../core/work/gate.ts';
import { gateCommand, holdsRepair } from '../../core/work/gated.ts';
import { dossierPath, dossierPaths, hasDossierRef, inAnyDossier, presetOf } from '../../core/work/layout.ts';
import { isFinished, type Work } from '../../core/work/state.ts';
import { Artifacts } from '../../services/artifacts.ts';
import { Git } from '../../services/git.ts';
import { Project } from '../../services/project.ts';
import { agentsFileIn, isSetting, readText } from '../files.ts';
import { branchRef, dossierRef, holderOf, pinRef, presentTip, tipOf } from '../git/refs.ts';
import { pointAt } from '../git/trees.ts';
import { readableWorks } from '../ledger/history.ts';
import { collect, type Program } from '../program.ts';
import {
  hasDossier,
  hasLostPart,
  lacksChange,
  landedElsewhere,
  REVERTS,
  wasLandedAnew,
  wasSuperseded,
} from './landed.ts';

type NamedText = { readonly name: string; readonly hash: string };

export const snapshotTexts = (spec: WorkSpec): ReadonlyArray<NamedText> =>
  (['brief', 'contract'] as const).map((which) => ({ name: presetOf(spec)[which], hash: spec.texts[which] }));

/** The artifacts that a dossier also holds, by their names in it. */
export const dossierTexts = (work: Work): ReadonlyArray<NamedText> => [
  ...snapshotTexts(work.spec),
  ...evidenceFiles(work),
];

/** The refs that may hold the dossier of a work that commits none. A clone has only the evidence. */
const pinsOf = ({ id, spec }: Work): ReadonlyArray<string> =>
  hasDossierRef(spec) ? [dossierRef(id), pinRef(id, 'evidence')] : [];

export const dossierText = (work: Work, commit: CommitId | null, name: string): Program<string | null> =>
  Effect.gen(function* () {
    const paths = dossierPaths(work.spec.directory, work.id, name);
    for (const ref of [commit, ...pinsOf(work)]) {
      const place = ref === commit ? commit : ref && (yield* Git.resolve(ref));
      const text = place && (yield* Git.read(place, paths)).find((each) => each !== null);
      if (typeof text === 'string') return text;
    }
    return null;
  });

/** A text by its hash. Where the artifact store lacks it, as in a clone, the dossier's copy will do. */
export const storedText = (work: Work, hash: string): Program<string | null> =>
  Effect.gen(function* () {
    const stored = yield* Artifacts.get(hash);
    if (stored !== null) return stored;
    const { checkout } = yield* Project;
    const paths = dossierTexts(work).flatMap((each) =>
      each.hash === hash ? dossierPaths(work.spec.directory, work.id, each.name) : [],
    );
    const refs = hasDossierRef(work.spec) ? pinsOf(work) : [branchRef(work.merged ? work.baseBranch : work.branch)];
    const tips = paths.length ? (yield* Git.resolveAll(refs)).filter((tip) => tip !== null) : [];
    const copies = [
      ...(yield* collect(tips, (tip) => Git.read(tip, paths))),
      ...(yield* Effect.forEach(paths, (path) => readText(joinPath(checkout, path)))),
    ];
    return copies.find((text) => text !== null && digest(text) === hash) ?? null;
  });

export const snapshotText = (work: Work, which: 'brief' | 'contract'): Program<string> =>
  Effect.filterOrFail(
    storedText(work, work.spec.texts[which]),
    (text) => text !== null,
    () =>
      failure(
        'artifact_missing',
        `The ${which} of ${work.id} is in neither the artifact store nor the dossier.`,
        `Hand it in again with \`assay work amend ${work.id} --${which} FILE\`.`,
      ),
  );

/** A checkout's uncommitted files, dossiers aside. */
export interface Uncommitted {
  /** Assay's settings, its block in `AGENTS.md`, and files that were handed to `work create`. They stay the operator's. */
  readonly loose: ReadonlyArray<string>;
  readonly dirty: ReadonlyArray<string>;
}

/** The file behind `AGENTS.md`, if it differs from `head` in nothing but Assay's block. */
const patchedByInit = (root: string, directory: string, head: string, disk: string): Program<string | null> =>
  Effect.gen(function* () {
    const name = yield* agentsFileIn(root);
    if (!name) return null;
    const path = joinPath(directory, name);
    const [[was], [is]] = [yield* Git.read(head, [path]), yield* Git.read(disk, [path])];
    return differsOnlyInBlock(was ?? '', is ?? '') ? path : null;
  });

export const uncommittedIn = ({ spec }: Work, checkout: string, head: string): Program<Uncommitted> =>
  Effect.gen(function* () {
    const disk = yield* Git.snapshot(checkout, []);
    const differing = pathsOf([...(yield* Git.changes(head, disk)), ...(yield* Git.staged(checkout))]);
    const changed = [...new Set(differing)].filter((path) => !inAnyDossier(spec.directory, path));
    const root = joinPath(checkout, spec.directory);
    const patched = changed.length ? yield* patchedByInit(root, spec.directory, head, disk) : null;
    const isOwn = (path: string): boolean =>
      path === patched || spec.handed.includes(path) || isSetting(spec.directory, path);
    const works = changed.every(isOwn) ? [] : yield* readableWorks;
    const handed = new Set(works.flatMap((work) => work.spec.handed));
    const isLoose = (path: string): boolean => isOwn(path) || handed.has(path);
    return { loose: changed.filter(isLoose), dirty: changed.filter((path) => !isLoose(path)) };
  });

export const editedSinceCommit = (work: Work, tip: CommitId): Program<ReadonlyArray<string>> =>
  Effect.gen(function* () {
    const checkout = yield* holderOf(work.branch);
    if (!checkout) return [];
    // Only tracked files count here, so `status` is spared the reading of the inventory.
    const apart = [...(work.checkout?.loose ?? []), dossierPath(work.spec.directory, work.id)];
    const changes = yield* Git.changes(tip, yield* Git.snapshot(checkout, apart));
    const edited = pathsOf(changes.filter(({ path, before }) => before && !inAnyDossier(work.spec.directory, path)));
    const { loose } = edited.length ? yield* uncommittedIn(work, checkout, tip) : { loose: edited };
    return edited.filter((path) => !loose.includes(path));
  });

export const gateFacts = (work: Work): Program<GateFacts> =>
  Effect.gen(function* () {
    const tip = yield* presentTip(work);
    const missing = yield* Effect.filter(evidenceFiles(work), ({ hash }) =>
      Effect.map(storedText(work, hash), (text) => text === null),
    );
    const [tipTree, uncommitted] = tip
      ? yield* Effect.all([Effect.map(pointAt(work, tip), ({ tree }) => tree), editedSinceCommit(work, tip)], {
          concurrency: 2,
        })
      : [null, []];
    return { tipTree, uncommitted, missingArtifacts: missing.map(({ name }) => name) };
  });

export interface BranchStanding {
  /** The verdict is on commits that the branch has left behind. */
  readonly moved: ReadonlyArray<Issue>;
  /** The verdict is on a repair that the branch lacks. */
  readonly unrepaired: ReadonlyArray<Issue>;
}

/** Whether the verdict on a gated work is one on its user's branch. */
export const branchStanding = (work: Work): Program<BranchStanding> =>
  Effect.gen(function* () {
    const { gated } = work.spec;
    const tip = gated?.branch && work.candidate && !isFinished(work) && (yield* tipOf(gated.branch));
    if (!gated || !tip || (yield* pointAt(work, tip)).tree === work.candidate?.tree)
      return { moved: [], unrepaired: [] };
    const hint = `Run \`${gateCommand(gated, holdsRepair(work))}\`.`;
    if (holdsRepair(work)) {
      const message = `The evidence is for the agent's repair, which ${gated.branch} does not hold.`;
      return { moved: [], unrepaired: [issue('evidence_stale', message, hint)] };
    }
    if (tip === gated.commit) return { moved: [], unrepaired: [] };
    const message = `${gated.branch} has moved on since ${shortId(work.candidate?.commit ?? '')} was judged.`;
    return { moved: [issue('evidence_stale', message, hint)], unrepaired: [] };
  });

/** "Merged" means that the base holds the work now, whoever put it there and whatever has happened to the base since. */
export const isStillMerged = (work: Work): Program<boolean> =>
  Effect.gen(function* () {
    const { merged, candidate, spec } = work;
    // A campaign answers for its features, and its branch's name may be used again. A forge answers for its merges.
    const tip = merged && !merged.pull && !spec.campaign?.feature && (yield* tipOf(work.baseBranch));
    if (!merged || !tip || tip === merged.commit || !candidate || !(yield* Git.resolve(candidate.commit))) return true;
    if (yield* hasLostPart(work, merged.commit, tip)) return false;
    if (yield* Git.isAncestor(merged.commit, tip)) {
      const since = yield* Git.commitsSince(merged.commit, tip);
      const revert = since.findLast(({ message }) => message.includes(REVERTS + merged.commit));
      if (yield* lacksChange(work, tip)) return !revert && (yield* wasSuperseded(work, since, tip));
      // Later changes to the same files can hide that the work's is gone.
      if (!revert || since.some(({ message }) => message.includes(REVERTS + revert.id))) return true;
      return yield* wasLandedAnew(work, revert.id, tip);
    }
    if (yield* lacksChange(work, tip)) return false;
    if ((yield* hasDossier(work)) || (yield* landedElsewhere(work, { isClaimed: true }))) return true;
    return (yield* Git.resolve(merged.commit)) !== null && (yield* wasLandedAnew(work, merged.commit, tip));
  });

/** The work as the next command that writes will find it, if the base has lost it to a reset, a rebase or a revert. */
export const asOfNow = (work: Work): Program<Work> =>
  Effect.map(isStillMerged(work), (holds) => {
    const undone = { type: 'merge_undone', data: { commit: work.merged?.commit ?? '' } } as const;
    return holds ? work : (evolve(work, { ...undone, seq: 0, at: work.updatedAt }) ?? work);
  });
