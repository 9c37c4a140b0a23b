import { isWithin, joinPath, pathsOf } from '../tree.ts';
import { folderOf, nameOf, stemOf, type Trees } from './file-view.ts';
import type { Reach } from './reach/reach.ts';
import { isCode } from './table.ts';
import type { TestSideChange } from './test-side.ts';

/** The new test-side files that stay, because a check that is not put back could not run without them. */
export function neededFiles(
  changes: ReadonlyArray<TestSideChange>,
  sources: ReadonlyArray<string>,
  reach: Reach,
  { base, candidate }: Trees,
): ReadonlySet<string> {
  const added = changes.filter(({ before }) => before === null);
  // A new workspace whose tests were all removed would fail for having none.
  const packages = [...reach.scripts.keys()]
    .filter((it) => candidate.has(it) && !base.hasFolder(folderOf(it)))
    .map(folderOf);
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
        : !helper.endsWith('.rs') && candidate.read(user).includes(nameOf(helper));
      const isSnapshot =
        nameOf(helper).startsWith(`${nameOf(user)}.`) || isWithin(helper, joinPath(folderOf(user), 'snapshots'));
      const isMarker =
        nameOf(helper) === '__init__.py' && isWithin(user, folderOf(helper)) && candidate.read(helper).trim() === '';
      if (!isMentioned && !isSnapshot && !isMarker) continue;
      needed.add(helper);
      users.add(helper);
    }
  }
  return needed;
}
