import * as Effect from 'effect/Effect';
import { errorOf } from '../../core/errors.ts';
import { joinPath } from '../../core/tree.ts';
import type { Work } from '../../core/work/state.ts';
import { Files } from '../../services/files.ts';
import { Git } from '../../services/git.ts';
import { Lock } from '../../services/lock.ts';
import { Project } from '../../services/project.ts';
import type { Program, Scoped } from '../program.ts';
import { NO_COMMITS } from '../repository/readiness.ts';
import { holderOf, tipOf } from '../repository/refs.ts';

/** A repository's files at one moment, uncommitted ones included. */
export interface View {
  readonly tree: string;
  readonly parent: string;
  /** Where they are on disk or, for a branch that is not checked out, where Assay was started. */
  readonly checkout: string;
}

/** A work's files as they are now. With no work, or one without a branch, those of the checkout at hand. */
export const viewOf = (work: Work | null): Program<View> =>
  Effect.gen(function* () {
    const git = yield* Git;
    const holder = work?.base && (yield* holderOf(work.branch));
    const checkout = holder || (yield* Project).checkout;
    const tip = work?.base && !holder && (yield* tipOf(work.branch));
    if (tip) return { tree: yield* git.treeOf(tip), parent: tip, checkout };
    const { commit } = yield* git.head(checkout);
    if (!commit) return yield* errorOf([NO_COMMITS]);
    return { tree: yield* git.snapshot(checkout, []), parent: commit, checkout };
  });

/** The first free folder. Whatever a killed process left in it goes first. */
const claimFolder = (number = 1): Scoped<string> =>
  Effect.gen(function* () {
    const files = yield* Files;
    const folder = joinPath((yield* Project).workspace, 'consultations', String(number));
    const held = yield* Effect.either((yield* Lock).hold(folder, 'a consultation'));
    if (held._tag === 'Left') return yield* held.left.code === 'checkout_busy' ? claimFolder(number + 1) : held.left;
    yield* Effect.acquireRelease(files.remove([folder]), () => Effect.ignore(files.remove([folder])));
    return folder;
  });

const stampsIn = (folder: string): Program<ReadonlyMap<string, string | undefined>> =>
  Effect.gen(function* () {
    const files = yield* Files;
    const paths = yield* files.list(folder);
    const found = yield* files.inspect(paths.map((path) => joinPath(folder, path)));
    return new Map(paths.map((path, at) => [path, found[at]?.stamp]));
  });

export interface ScratchCopy {
  readonly top: string;
  /** An empty folder beside it. */
  readonly exchange: string;
  /** The paths that have been written, added or removed since it was made. */
  readonly changed: Program<ReadonlyArray<string>>;
}

/** A copy to read, which lasts as long as the scope. The operator can go on editing the original meanwhile. */
export const scratchCopy = ({ tree, parent }: View): Scoped<ScratchCopy> =>
  Effect.gen(function* () {
    const folder = yield* claimFolder();
    const top = joinPath(folder, 'tree');
    yield* (yield* Git).materialize(folder, tree, parent);
    const before = yield* stampsIn(top);
    const changed = Effect.map(stampsIn(top), (after) =>
      [...new Set([...before.keys(), ...after.keys()])].filter((path) => before.get(path) !== after.get(path)),
    );
    return { top, exchange: joinPath(folder, 'exchange'), changed };
  });
