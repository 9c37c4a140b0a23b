import { randomUUID } from 'node:crypto';
import type { PathLike } from 'node:fs';
import {
  access,
  chmod,
  chown,
  constants,
  lstat,
  mkdir,
  readlink,
  realpath,
  rename,
  rm,
  stat,
  writeFile,
} from 'node:fs/promises';
import { dirname, join, resolve } from 'node:path';
import { ifAbsent, systemCode } from './io-failure.ts';
import { decodeName, osPath } from './names.ts';

type Content = string | Uint8Array;

/** `finish` has the draft before it takes the path's place. */
export async function replace(
  path: string,
  content: Content,
  mode: number,
  finish?: (draft: PathLike) => Promise<void>,
): Promise<void> {
  const draft = osPath(join(dirname(path), `.assay-${randomUUID()}.tmp`));
  await mkdir(osPath(dirname(path)), { recursive: true });
  try {
    await writeFile(draft, content, { mode, flag: 'wx' });
    await finish?.(draft);
    await rename(draft, osPath(path)).catch(async (cause: unknown) => {
      if (systemCode(cause) !== 'EISDIR') throw cause;
      await rm(osPath(path), { recursive: true });
      await rename(draft, osPath(path));
    });
  } catch (cause) {
    await rm(draft, { force: true });
    throw cause;
  }
}

const realPath = (path: string): Promise<string> => realpath(osPath(path), 'buffer').then(decodeName);

export async function endOfLinks(path: string): Promise<string> {
  if (!(await lstat(osPath(path)).catch(ifAbsent(null)))?.isSymbolicLink()) return path;
  // `realpath` refuses a loop, and also a link to a file that is yet to be made.
  const real = await realPath(path).catch(ifAbsent(null));
  return real ?? endOfLinks(resolve(await realPath(dirname(path)), decodeName(await readlink(osPath(path), 'buffer'))));
}

/** `mode` is for a new file. */
export async function replacePreserving(path: string, content: Content, mode: number): Promise<void> {
  const old = await stat(osPath(path)).catch(ifAbsent(null));
  if (!old) return replace(await endOfLinks(path), content, mode);
  if (!old.isFile()) throw old.isDirectory() ? { code: 'EISDIR' } : new Error('it is not a plain file');
  // A rename asks only the folder's leave, and root passes `access` whatever the mode.
  await access(osPath(path), constants.W_OK);
  if (!(old.mode & 0o222)) throw { code: 'EACCES' };
  return replace(await endOfLinks(path), content, 0o600, async (draft) => {
    // Under sudo, the file stays its user's.
    if (process.getuid?.() === 0) await chown(draft, old.uid, old.gid);
    await chmod(draft, old.mode & 0o777);
  });
}
