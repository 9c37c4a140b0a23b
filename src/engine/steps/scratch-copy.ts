import { resolve } from 'node:path';
import * as Effect from 'effect/Effect';
import { errorOf } from '../../core/errors.ts';
import { isInstructionName } from '../../core/instructions.ts';
import { isWithin, joinPath, pathsOf, relativeTo, revert, tidyPath } from '../../core/tree.ts';
import type { Work } from '../../core/work/state.ts';
import type { AgentChoice } from '../../services/agent.ts';
import { Files } from '../../services/files.ts';
import { Git } from '../../services/git.ts';
import { Lock } from '../../services/lock.ts';
import { Project } from '../../services/project.ts';
import type { Program, Scoped } from '../program.ts';
import { instructionsIn } from '../repository/instructions.ts';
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
    const paths = [...(yield* files.list(folder)), '.git/HEAD'];
    const found = yield* files.inspect(paths.map((path) => joinPath(folder, path)));
    return new Map(paths.map((path, at) => [path, found[at]?.stamp]));
  });

/** The words of a profile's command line that name files, such as its script, each with its absolute path. */
const filesNamedBy = ({ profile, cwd }: AgentChoice): Program<ReadonlyMap<string, string>> =>
  Effect.gen(function* () {
    const files = yield* Files;
    const isFile = (word: string): Effect.Effect<boolean> =>
      files.inspect([resolve(cwd, word)]).pipe(
        Effect.map(([info]) => info?.kind === 'file' || info?.kind === 'link'),
        Effect.orElseSucceed(() => false),
      );
    const args = yield* Effect.filter(profile?.args ?? [], (word) =>
      Effect.map(isFile(word), (is) => is && /[./]/.test(word)),
    );
    const words = profile?.command.includes('/') ? [profile.command, ...args] : args;
    return new Map(words.map((word) => [word, resolve(cwd, word)]));
  });

/** A tree with what instructs agents, and the agent's own files, as the base has them. Gives what that put back. */
const withInstructionsOf = (
  base: string,
  tree: string,
  own: ReadonlyArray<string | null>,
): Program<{
  readonly tree: string;
  readonly fromBase: ReadonlyArray<string>;
  readonly submodules: ReadonlyArray<string>;
}> =>
  Effect.gen(function* () {
    const git = yield* Git;
    const instructs = yield* instructionsIn(base, (yield* Project).directory);
    const changes = yield* git.changes(base, tree);
    const undone = changes.filter(({ path, before }) => instructs(path) || (before && own.includes(path)));
    // Removals go first, since a folder may have taken the place of a file.
    const edits = [...undone.filter(({ before }) => !before), ...undone.filter(({ before }) => before)].map(revert);
    const submodules = pathsOf(changes.filter(({ path, after }) => after?.mode === '160000' && !instructs(path)));
    return { tree: yield* git.edit(tree, edits), fromBase: pathsOf(undone), submodules };
  });

export interface ScratchCopy {
  /** The agent, as it is started in the copy. */
  readonly choice: AgentChoice & { readonly top?: string };
  /** An empty folder beside the copy. */
  readonly exchange: string;
  /** The changed paths that it holds as the base has them. */
  readonly fromBase: ReadonlyArray<string>;
  /** The paths that have been written, added or removed since it was made. New files that git ignores do not count. */
  readonly changed: Program<ReadonlyArray<string>>;
}

/**
 * A copy for an agent to read, which lasts as long as the scope. It lacks ignored files and takes its instructions from
 * `base`, so whoever changed the files has no say in how they are judged. The original is not touched.
 */
export const scratchCopy = (view: View, choice: AgentChoice, base: string | null): Scoped<ScratchCopy> =>
  Effect.gen(function* () {
    const [git, files] = [yield* Git, yield* Files];
    const folder = yield* claimFolder();
    const top = joinPath(folder, 'tree');
    const inRepository = (path: string): string | null =>
      path === view.checkout ? '' : relativeTo(view.checkout, path);
    const named = yield* filesNamedBy(choice);
    const { tree, fromBase, submodules } = yield* base
      ? withInstructionsOf(base, view.tree, [...named.values()].map(inRepository))
      : Effect.succeed({ tree: view.tree, fromBase: [] as ReadonlyArray<string>, submodules: [] });
    yield* git.materialize(folder, tree, view.parent);
    for (const submodule of submodules) {
      const inside = yield* files.list(joinPath(top, submodule));
      yield* files.remove(
        inside.filter((path) => isInstructionName('', path)).map((path) => joinPath(top, submodule, path)),
      );
    }

    // A script runs where it lies, beside the ignored packages that it needs, unless the change has rewritten it.
    const place = (word: string): string => {
      const path = named.get(word);
      const inside = path ? inRepository(path) : null;
      return inside && fromBase.includes(inside) ? joinPath(top, inside) : (path ?? word);
    };
    const profile = choice.profile && {
      ...choice.profile,
      command: place(choice.profile.command),
      args: choice.profile.args.map(place),
    };
    const start = inRepository(choice.cwd);

    const before = yield* stampsIn(top);
    const changed = Effect.gen(function* () {
      const after = yield* stampsIn(top);
      const added = [...after.keys()].filter((path) => !before.has(path));
      // Running the tests leaves caches.
      const ignored = added.length ? yield* git.ignored(top) : [];
      const isIgnored = (path: string): boolean => ignored.some((each) => isWithin(path, tidyPath(each)));
      const rewritten = [...before.keys()].filter((path) => before.get(path) !== after.get(path));
      return [...rewritten, ...added.filter((path) => !isIgnored(path))];
    });
    return {
      choice: { ...choice, profile, ...(start !== null && { cwd: joinPath(top, start), top }) },
      exchange: joinPath(folder, 'exchange'),
      fromBase,
      changed,
    };
  });
