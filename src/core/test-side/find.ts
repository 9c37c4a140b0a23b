import { matcher } from '../globs.ts';
import type { Validation } from '../spec/work-spec.ts';
import {
  baseName,
  type Change,
  isWithin,
  joinPath,
  parentOf,
  pathsOf,
  relativeTo,
  revert,
  type TreeEdit,
} from '../tree.ts';
import { resolve, stemOf, type TreeViews } from './file-view.ts';
import { follow } from './follow-command.ts';
import { inlineChanges } from './inline-tests.ts';
import { Layout } from './layout.ts';
import { type Restorer, restorerOf } from './manifests.ts';
import { Reach } from './reach.ts';
import { isCode, MANIFESTS, SUPPORT_PART } from './table.ts';
import type { TestFileKind, TestSide, TestSideChange } from './test-side.ts';
import { CHECKERS, isKnownTool, PYTHON_RUNNER_MODULES } from './tools.ts';

export interface TestSideQuery {
  /** The project's folder in the repository. */
  readonly directory: string;
  readonly validations: ReadonlyArray<Validation>;
  readonly setup: ReadonlyArray<string>;
  /** More test-side paths, relative to the project. One that starts with `!` is source whatever else holds. */
  readonly globs: ReadonlyArray<string>;
  readonly changes: ReadonlyArray<Change>;
}

/** The answer stands once neither view wants another file. */
export function findTestSide(
  { directory, validations, setup, globs, changes }: TestSideQuery,
  trees: TreeViews,
): TestSide {
  const layout = new Layout(trees, directory);
  const reach = new Reach();
  const followed = validations.map(({ id, command, cwd }) => {
    reach.started.clear();
    const isStatic = follow(command, resolve(directory, cwd ?? '.'), reach, trees, layout);
    return { id, isStatic, scripts: [...reach.started] };
  });

  // Of what Setup does, only the hooks of an install are test side. The rest may have to follow a new dependency.
  const prepared = new Reach();
  if (changes.some(({ path }) => baseName(path) === 'package.json')) {
    for (const command of setup) follow(command, directory, prepared, trees, layout);
  }
  for (const [manifest, scripts] of prepared.scripts) {
    reach.hold(manifest, ...[...scripts].filter((name) => /^(?:pre|post)?(?:install|prepare|publish)$/.test(name)));
  }

  const inProject = (patterns: ReadonlyArray<string>): ((path: string) => boolean) => {
    const isMatch = matcher(patterns);
    return (path) => relativeTo(directory, path) !== null && isMatch(relativeTo(directory, path) ?? '');
  };
  const isListed = inProject(globs);
  const isExcluded = inProject(globs.filter((glob) => glob.startsWith('!')).map((glob) => glob.slice(1)));
  const kindOf = classifier(reach, layout, trees);

  const found = changes.flatMap((change): ReadonlyArray<TestSideChange> => {
    const { path } = change;
    if (isExcluded(path)) return [];
    const kind =
      kindOf(path) ?? (isListed(path) ? (isCode(path) && !SUPPORT_PART.test(path) ? 'test' : 'support') : null);
    const restore = restorerOf(path, reach);
    const isWhole = kind !== null && (isListed(path) || layout.kindOf(path) !== null || !change.before);
    if (!restore || isWhole) return kind ? [{ ...change, kind, putBack: revert(change) }] : [];
    const putBack = entriesPutBack(change, restore, reach, trees);
    return putBack ? [{ ...change, kind: 'config', putBack }] : [];
  });

  const testSide = new Set(pathsOf(found));
  const sources = pathsOf(changes).filter((path) => !testSide.has(path) && !isExcluded(path));
  const needed = neededFiles(found, sources, reach, trees);
  return {
    changes: found.filter(({ path }) => !needed.has(path)),
    ...inlineChanges(trees, sources, [...testSide], reach.runsDocuments),
    needed: [...needed],
    scripts: Object.fromEntries(followed.map(({ id, scripts }) => [id, scripts])),
    staticChecks: followed.flatMap(({ id, isStatic }) => (isStatic ? id : [])),
  };
}

function classifier(
  reach: Reach,
  layout: Layout,
  { base, candidate }: TreeViews,
): (path: string) => TestFileKind | null {
  const isCheckerFile = matcher([...reach.tools].flatMap((tool) => CHECKERS.get(tool)?.files ?? []));
  const isInSuite = matcher([...reach.suites].filter(Boolean));
  const isInNewPackage = (path: string): boolean =>
    !base.hasFolder(parentOf(path)) && MANIFESTS.some((name) => candidate.has(joinPath(parentOf(path), name)));

  /** A new module or program that would be found before the tool of the same name. */
  const shadowsTool = (path: string): boolean =>
    [...reach.folders].some((folder) => {
      const own = relativeTo(folder, path) ?? '';
      const [, top = '', module = ''] = /^((?:src\/)?(\w+))(?:\.py$|\/.*\.py$)/.exec(own) ?? [];
      const program = /^(?:\.?bin\/|\.?venv\/bin\/)?([\w.-]+)$/.exec(own)?.[1] ?? '';
      if (reach.tools.has(program) && (isKnownTool(program) || /^(?:python|go|cargo|make)$/.test(program))) return true;
      const isTool = PYTHON_RUNNER_MODULES.has(module) || (reach.tools.has(module) && isKnownTool(module));
      const place = joinPath(folder, top);
      return isTool && !base.has(`${place}/__init__.py`) && (!top.includes('/') || module !== 'coverage');
    });

  return (path) => {
    if (!base.has(path) && shadowsTool(path)) return 'config';
    const kind = reach.files.get(path) ?? layout.kindOf(path);
    if (kind) return kind;
    if (isCheckerFile(baseName(path))) return isInNewPackage(path) ? null : 'config';
    return isInSuite(path) && layout.holdsTests(path) && !layout.textOf(path).includes('import.meta.vitest')
      ? 'test'
      : null;
  };
}

function entriesPutBack(change: Change, restore: Restorer, reach: Reach, trees: TreeViews): TreeEdit | null {
  const { path } = change;
  const isReached = reach.scripts.has(path) || reach.recipes.has(path) || reach.files.has(path);
  // A package that the base does not have weakens none of the base's checks.
  if (!change.before && !trees.base.hasFolder(parentOf(path)) && !reach.recipes.has(path)) return null;
  if (change.after?.mode === '120000' && isReached) return revert(change);
  const [before, after] = [trees.base.read(path), trees.candidate.read(path)];
  const content = restore(before, after, path, reach);
  if (content === after) return null;
  if (content === before || !change.after) return revert(change);
  return { path, content, executable: change.after.mode === '100755' };
}

/** The new test-side files that stay, because a check that is not put back could not run without them. */
function neededFiles(
  changes: ReadonlyArray<TestSideChange>,
  sources: ReadonlyArray<string>,
  reach: Reach,
  { base, candidate }: TreeViews,
): ReadonlySet<string> {
  const added = changes.filter(({ before }) => before === null);
  // A new workspace whose tests were all removed would fail for having none.
  const packages = [...reach.scripts.keys()]
    .filter((it) => candidate.has(it) && !base.hasFolder(parentOf(it)))
    .map(parentOf);
  const isAsked = (path: string): boolean =>
    reach.asked.has(path) || (!path.includes('node_modules/') && packages.some((folder) => isWithin(path, folder)));
  const needed = new Set(pathsOf(added).filter(isAsked));

  // Tests inside Rust source stay too, and may include a new fixture.
  const users = new Set([...needed, ...sources.filter((path) => path.endsWith('.rs'))]);
  const helpers = pathsOf(added.filter(({ kind }) => kind !== 'config'));
  for (const user of users) {
    if (helpers.length === 0 || !isCode(user)) continue;
    const words = new Set(candidate.read(user).match(/[\w-]+/g));
    for (const helper of helpers.filter((path) => !needed.has(path))) {
      const isMentioned = needed.has(user)
        ? words.has(stemOf(helper))
        : !helper.endsWith('.rs') && candidate.read(user).includes(baseName(helper));
      const isSnapshot =
        baseName(helper).startsWith(`${baseName(user)}.`) || isWithin(helper, joinPath(parentOf(user), 'snapshots'));
      const isMarker =
        baseName(helper) === '__init__.py' && isWithin(user, parentOf(helper)) && candidate.read(helper).trim() === '';
      if (!isMentioned && !isSnapshot && !isMarker) continue;
      needed.add(helper);
      users.add(helper);
    }
  }
  return needed;
}
