import { createHash } from 'node:crypto';
import { existsSync, readFileSync } from 'node:fs';
import { join } from 'node:path';
import { inflateSync } from 'node:zlib';
import * as Effect from 'effect/Effect';
import { joinPath, type TreeEdit, type TreeEntry } from '../../core/tree.ts';
import type { Answer } from '../../services/git.ts';
import { withFile } from '../filesystem/atomic-write.ts';
import { orFalse, startOf } from '../filesystem/disk.ts';
import { decodeName, encodeName } from '../filesystem/names.ts';
import type { Cli } from './cli.ts';
import { asInput, entryOf, FULL_ID, isTreePath, requireTreePaths } from './formats.ts';

export interface GitObject {
  readonly type: string;
  readonly body: Buffer;
}

export const isLoose = (commonDir: string, id: string): boolean =>
  existsSync(join(commonDir, 'objects', id.slice(0, 2), id.slice(2)));

/** The tree of a commit that has a file of its own, as a new one has. `null` leaves the question to git. */
export function treeOfLoose(commonDir: string, id: string): string | null {
  if (!FULL_ID.test(id)) return null;
  try {
    const object = inflateSync(readFileSync(join(commonDir, 'objects', id.slice(0, 2), id.slice(2))));
    return /^commit \d+\0tree ([0-9a-f]+)\n/.exec(object.toString('latin1'))?.[1] ?? null;
  } catch {
    return null;
  }
}

function parseBatch(output: Buffer, names: ReadonlyArray<string>): Array<GitObject | null> {
  let at = 0;
  return names.map((name) => {
    // Git repeats the name of a missing object, line ends and all.
    const missing = encodeName(`${name} missing\n`);
    if (missing.equals(output.subarray(at, at + missing.length))) {
      at += missing.length;
      return null;
    }
    const start = output.indexOf('\n', at) + 1;
    const [, type = '', size] = output.toString('latin1', at, start - 1).split(' ');
    at = size === undefined ? start : start + Number(size) + 1;
    return size === undefined ? null : { type, body: output.subarray(start, at - 1) };
  });
}

/** The object of each name or ID, through one process. */
export function objectsNamed(git: Cli, names: ReadonlyArray<string>): Answer<Array<GitObject | null>> {
  if (names.length === 0) return Effect.succeed([]);
  return Effect.map(git.run(['cat-file', '--batch', '--buffer', '-z'], { input: asInput(names) }), ({ stdout }) =>
    parseBatch(stdout, names),
  );
}

/** The object at each path of a tree. The empty path is the tree itself. */
export const objectsAt = (git: Cli, treeId: string, paths: ReadonlyArray<string>): Answer<Array<GitObject | null>> =>
  objectsNamed(
    git,
    paths.map((path) => `${treeId}:${path === '' || isTreePath(path) ? path : '.git'}`),
  );

/** A blob's ID is the hash of its size and its bytes, so git need not hand the bytes over. */
export const areStartsOf = (git: Cli, tree: string, paths: ReadonlyArray<string>, file: string): Answer<boolean> =>
  Effect.gen(function* () {
    const names = paths.map((path) => `${tree}:${path}`);
    const { stdout } = yield* git.run(['cat-file', '--batch-check', '-z'], { input: asInput(names) });
    const lines = decodeName(stdout).replace(/\n$/, '').split('\n');
    const isStart = (line: string, at: number): boolean => {
      const [, id, size] = /^([0-9a-f]+) blob (\d+)$/.exec(line) ?? [];
      if (!id) return line === `${names[at]} missing`;
      const hash = createHash(id.length === 40 ? 'sha1' : 'sha256').update(`blob ${size}\0`);
      withFile(file, 'r', (open) => {
        for (const piece of startOf(open, Number(size))) hash.update(piece);
      });
      return hash.digest('hex') === id;
    };
    return yield* orFalse(() => lines.every(isStart));
  });

/** A tree object is a run of `<mode> <name> NUL <ID as bytes>`. */
export function entriesOf(body: Buffer, folder: string, idBytes: number): TreeEntry[] {
  const entries: TreeEntry[] = [];
  for (let at = 0; at < body.length; ) {
    const space = body.indexOf(' ', at);
    const idAt = body.indexOf(0, space) + 1;
    const path = joinPath(folder, decodeName(body.subarray(space + 1, idAt - 1)));
    entries.push(entryOf(path, body.toString('latin1', at, space), body.toString('hex', idAt, idAt + idBytes)));
    at = idAt + idBytes;
  }
  return entries;
}

/** fast-import edits trees only within a commit on a branch. Reset at the end, the branch is never written. */
const BRANCH = 'refs/assay-edit';

/** As git reads a quoted path or value. */
export const quote = (path: string): string => `"${path.replace(/["\\]/g, '\\$&').replaceAll('\n', '\\n')}"`;

function commandOf(edit: TreeEdit): Uint8Array[] {
  if ('remove' in edit) return [encodeName(`D ${quote(edit.path)}\n`)];
  if ('id' in edit) return [encodeName(`M ${edit.mode} ${edit.id} ${quote(edit.path)}\n`)];
  const mode = edit.executable ? '100755' : '100644';
  const content = Buffer.from(edit.content);
  return [encodeName(`M ${mode} inline ${quote(edit.path)}\ndata ${content.length}\n`), content, Buffer.from('\n')];
}

/** Reads and writes only the folders on the way to each edit, however large the tree. */
export const editTree = (git: Cli, treeId: string, edits: ReadonlyArray<TreeEdit>): Answer<string> =>
  Effect.gen(function* () {
    if (edits.length === 0) return treeId;
    yield* requireTreePaths(edits.map(({ path }) => path));
    const script = [
      `commit ${BRANCH}\nmark :1\ncommitter Assay <> 0 +0000\ndata 0\nM 040000 ${treeId} ""\n`,
      ...edits.flatMap(commandOf),
      `\nls :1 ""\nreset ${BRANCH}\n\ndone\n`,
    ];
    const { stdout } = yield* git
      .with({ settings: { 'core.ignoreCase': 'false' } })
      .mutate(['fast-import', '--quiet', '--done'], { input: Buffer.concat(script.map((part) => Buffer.from(part))) });
    return stdout.toString().slice('040000 tree '.length).trim();
  });
