import { chmodSync, lstatSync, readdirSync, rmSync } from 'node:fs';
import { systemCode } from './io-failure.ts';
import { decodeName, osPath } from './names.ts';

const OWNER = 0o700;

/** Lets its owner list and change a folder, and says whether it is one. Links are not followed. */
export function unlockFolder(path: string): boolean {
  const stats = lstatSync(osPath(path), { throwIfNoEntry: false });
  if (!stats?.isDirectory()) return false;
  if ((stats.mode & OWNER) !== OWNER) chmodSync(osPath(path), stats.mode | OWNER);
  return true;
}

export function unlockTree(path: string): void {
  if (!unlockFolder(path)) return;
  for (const entry of readdirSync(osPath(path), { withFileTypes: true, encoding: 'buffer' })) {
    if (entry.isDirectory()) unlockTree(`${path}/${decodeName(entry.name)}`);
  }
}

/** Removes a file or a whole folder, even one with read-only folders in it, such as Go's module cache. */
export function removeTree(path: string): void {
  const remove = (): void => rmSync(osPath(path), { recursive: true, force: true });
  try {
    remove();
  } catch (cause) {
    if (!['EACCES', 'EPERM', 'ENOTEMPTY'].includes(systemCode(cause) ?? '')) throw cause;
    unlockTree(path);
    remove();
  }
}
