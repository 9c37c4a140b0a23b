import * as Effect from 'effect/Effect';
import { some } from '../../core/text.ts';
import { foldersOf, pathsOf, withinAny } from '../../core/tree.ts';
import type { Work } from '../../core/work/state.ts';
import { Git } from '../../services/git.ts';
import { Project } from '../../services/project.ts';
import type { Program } from '../program.ts';
import { ignoredItems, inventoryOf, nestedKey } from './inventory.ts';
import { setFilesAside, setStagedAside } from './set-aside.ts';
import { evidenceTree } from './trees.ts';

export type Removal =
  | { readonly because: string }
  | {
      /** What no commit holds and Setup did not make. It is moved out first. */
      readonly saved: ReadonlyArray<string>;
      /** Gives the folder to which that was moved. */
      readonly remove: Program<string | null>;
    };

/** Whether a worktree that Assay made can go with nothing lost. `loose` are the paths in it that are not the work's. */
export const planRemoval = (work: Work, checkout: string, loose: ReadonlyArray<string>): Program<Removal> =>
  Effect.gen(function* () {
    const git = yield* Git;
    if (checkout === (yield* Project).checkout) return { because: 'you are in it' };
    const { commit, operation } = yield* git.head(checkout);
    if (!commit || operation) return { because: `a git ${operation ?? 'command'} is in progress there` };
    const inventory = yield* inventoryOf(work.id, checkout);
    const apart = [...loose, ...inventory.private];
    const disk = yield* git.snapshot(checkout, apart);
    const committed = yield* evidenceTree(work, yield* git.treeOf(commit));
    if ((yield* evidenceTree(work, disk)) !== committed) return { because: 'it holds uncommitted changes' };

    const changed = yield* git.changes(work.base?.commit ?? commit, commit);
    const links = changed.flatMap(({ after }) => (after?.mode === '160000' ? after : []));
    const nested = (yield* git.nested(checkout, links)).filter((each) => !inventory.nested.includes(nestedKey(each)));
    if (nested.length) return { because: `it holds work in ${some(pathsOf(nested))} that no commit here does` };

    const inDossiers = pathsOf((yield* git.changes(commit, disk)).filter(({ after }) => after));
    const items = yield* ignoredItems(checkout, { more: [...apart, ...inDossiers], most: Number.POSITIVE_INFINITY });
    const isSpare = ({ path, stamp, isCache }: (typeof items)[number]): boolean =>
      isCache || inventory.prepared[path] === stamp;
    const mixed = new Set(pathsOf(items.filter(isSpare)).flatMap(foldersOf));
    const named = new Set(items.flatMap((item) => (isSpare(item) ? [] : mixed.has(item.top) ? item.path : item.top)));
    const isNamed = withinAny(named);
    const saved = [...named].filter((path) => !foldersOf(path).some(isNamed));
    const remove = Effect.gen(function* () {
      yield* setStagedAside(work, checkout);
      const folder = yield* setFilesAside(checkout, saved);
      yield* git.removeCheckout(checkout);
      return folder;
    });
    return { saved, remove: Effect.uninterruptible(remove) };
  });
