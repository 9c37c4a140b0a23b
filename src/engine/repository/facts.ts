import * as Effect from 'effect/Effect';
import { digest } from '../../core/digest.ts';
import { evidenceFiles } from '../../core/dossier/review.ts';
import { failure } from '../../core/errors.ts';
import { differsOnlyInBlock } from '../../core/install/manifest.ts';
import { joinPath, pathsOf } from '../../core/tree.ts';
import type { GateFacts } from '../../core/work/gate.ts';
import { dossierPath, dossierPaths, inAnyDossier, presetOf } from '../../core/work/layout.ts';
import type { Work } from '../../core/work/state.ts';
import { Artifacts } from '../../services/artifacts.ts';
import { Git } from '../../services/git.ts';
import { Project } from '../../services/project.ts';
import { readText } from '../files.ts';
import { holderOf, tipOf } from '../git/refs.ts';
import { pointAt } from '../git/trees.ts';
import { readableWorks } from '../ledger/history.ts';
import type { Program } from '../program.ts';
import { agentsFileIn, isSetting } from '../settings.ts';

/** A text by its hash. Where the artifact store lacks it, as in a clone, the dossier's file `name` will do. */
export const storedText = (work: Work, name: string, hash: string): Program<string | null> =>
  Effect.gen(function* () {
    const stored = yield* (yield* Artifacts).get(hash);
    if (stored !== null) return stored;
    const { checkout } = yield* Project;
    const paths = dossierPaths(work.spec.directory, work.id, name);
    const tip = yield* tipOf(work.merged ? work.baseBranch : work.branch);
    const copies = [
      ...(tip ? yield* (yield* Git).read(tip, paths) : []),
      ...(yield* Effect.forEach(paths, (path) => readText(joinPath(checkout, path)))),
    ];
    return copies.find((text) => text !== null && digest(text) === hash) ?? null;
  });

export const snapshotText = (work: Work, which: 'brief' | 'contract'): Program<string> =>
  Effect.filterOrFail(
    storedText(work, presetOf(work.spec)[which], work.spec.texts[which]),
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
    const git = yield* Git;
    const name = yield* agentsFileIn(root);
    if (!name) return null;
    const path = joinPath(directory, name);
    const [[was], [is]] = [yield* git.read(head, [path]), yield* git.read(disk, [path])];
    return differsOnlyInBlock(was ?? '', is ?? '') ? path : null;
  });

export const uncommittedIn = ({ spec }: Work, checkout: string, head: string): Program<Uncommitted> =>
  Effect.gen(function* () {
    const git = yield* Git;
    const disk = yield* git.snapshot(checkout, []);
    const differing = pathsOf([...(yield* git.changes(head, disk)), ...(yield* git.staged(checkout))]);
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

export const editedSinceCommit = (work: Work, tip: string): Program<ReadonlyArray<string>> =>
  Effect.gen(function* () {
    const checkout = yield* holderOf(work.branch);
    if (!checkout) return [];
    const git = yield* Git;
    // Only tracked files count here, so `status` is spared the reading of the inventory.
    const apart = [...(work.checkout?.loose ?? []), dossierPath(work.spec.directory, work.id)];
    const changes = yield* git.changes(tip, yield* git.snapshot(checkout, apart));
    const edited = pathsOf(changes.filter(({ path, before }) => before && !inAnyDossier(work.spec.directory, path)));
    const { loose } = edited.length ? yield* uncommittedIn(work, checkout, tip) : { loose: edited };
    return edited.filter((path) => !loose.includes(path));
  });

export const gateFacts = (work: Work): Program<GateFacts> =>
  Effect.gen(function* () {
    const tip = work.base && (yield* tipOf(work.branch));
    const missing = yield* Effect.filter(evidenceFiles(work), ({ name, hash }) =>
      Effect.map(storedText(work, name, hash), (text) => text === null),
    );
    const [tipTree, uncommitted] = tip
      ? yield* Effect.all([Effect.map(pointAt(work, tip), ({ tree }) => tree), editedSinceCommit(work, tip)], {
          concurrency: 2,
        })
      : [null, []];
    return { tipTree, uncommitted, missingArtifacts: missing.map(({ name }) => name) };
  });
