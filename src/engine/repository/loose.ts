import * as Effect from 'effect/Effect';
import { inAnyDossier } from '../../core/dossier/paths.ts';
import { differsOnlyInBlock } from '../../core/install/manifest.ts';
import { joinPath, pathsOf } from '../../core/tree.ts';
import type { Work } from '../../core/work/state.ts';
import { Git } from '../../services/git.ts';
import { isSetting } from '../inputs/settings.ts';
import { agentsFileIn } from '../install/agents-file.ts';
import { readableWorks } from '../ledger/history.ts';
import type { Program } from '../program.ts';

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
