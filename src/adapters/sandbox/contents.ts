// Fills the private home and the cache. Confined programs write there too, so no link that is found there is followed.
import * as fs from 'node:fs';
import { dirname } from 'node:path';
import type { Policy } from '../../core/sandbox/policy.ts';
import { foldersOf, relativeTo } from '../../core/tree.ts';
import { removeTree, systemCode, unlockFolder } from '../filesystem/disk.ts';

const PRIVATE_FOLDER = { recursive: true, mode: 0o700 };

/** Another run may be filling the same cache. */
function unlessThere(make: () => void): void {
  try {
    make();
  } catch (cause) {
    if (systemCode(cause) !== 'EEXIST') throw cause;
  }
}

/** Makes the folders above a path. False if something else is in the way, or if the path is in none of `tops`. */
function reach(tops: ReadonlyArray<string>, path: string): boolean {
  const top = tops.find((each) => relativeTo(each, path) !== null);
  if (!top || !unlockFolder(top)) return false;
  return foldersOf(path.slice(top.length + 1)).every((name) => {
    const folder = `${top}/${name}`;
    if (unlockFolder(folder)) return true;
    unlessThere(() => fs.mkdirSync(folder));
    return unlockFolder(folder);
  });
}

function makePlaceholder(path: string): void {
  if (fs.lstatSync(path.replace(/\/$/, ''), { throwIfNoEntry: false })) return;
  fs.mkdirSync(path.endsWith('/') ? path : dirname(path), PRIVATE_FOLDER);
  if (path.endsWith('/')) return;
  unlessThere(() => fs.writeFileSync(path, path.endsWith('.json') ? '{}\n' : '', { flag: 'wx', mode: 0o600 }));
}

export function fill({ home, tmp, cache, contents, placeholders }: Policy): void {
  for (const folder of [home, tmp, cache]) fs.mkdirSync(folder, PRIVATE_FOLDER);
  placeholders.forEach(makePlaceholder);
  const tops = [home, cache];
  for (const folder of contents.folders) reach(tops, `${folder}/.`);
  // Links come first, so that a file which the user has granted is not hidden by a copy.
  const targets = new Map(contents.links.toReversed().map(({ path, target }) => [path, target]));
  for (const [path, target] of [...targets].sort(([a], [b]) => a.length - b.length)) {
    if (!reach(tops, path)) continue;
    const found = fs.lstatSync(path, { throwIfNoEntry: false });
    if (found && (!found.isSymbolicLink() || fs.readlinkSync(path) === target)) continue;
    fs.rmSync(path, { force: true });
    unlessThere(() => fs.symlinkSync(target, path));
  }
  for (const [path, text] of Object.entries(contents.files)) {
    if (!reach(tops, path)) continue;
    if (targets.has(path) && fs.lstatSync(path).isSymbolicLink()) continue;
    removeTree(path);
    if (text !== null) fs.writeFileSync(path, text, { flag: 'wx', mode: 0o600 });
  }
}

/** Setup's copies of settings hold tokens. */
export function removeSettings({ home, contents }: Policy): void {
  for (const path of Object.keys(contents.files)) if (reach([home], path)) removeTree(path);
}
