// Reading and writing blobs and trees, with one process for each question.
import { isUtf8 } from 'node:buffer';
import { createHash, type Hash } from 'node:crypto';
import * as Effect from 'effect/Effect';
import { type Change, foldersOf, type TreeEdit, type TreeEntry } from '../../core/tree.ts';
import type { Answer } from '../../services/git.ts';
import { withFile } from '../filesystem/atomic-write.ts';
import { startOf } from '../filesystem/disk.ts';
import { encodeName } from '../filesystem/names.ts';
import type { GitCli } from './cli.ts';
import {
  asInput,
  byPath,
  changesOf,
  fitAsArguments,
  isTreePath,
  quote,
  RAW_DIFF,
  requireTreePaths,
  treeEntryOf,
} from './formats.ts';

function parseBatch(output: Buffer, names: ReadonlyArray<string>): Array<Buffer | null> {
  let at = 0;
  return names.map((name) => {
    // Git repeats the name of a missing object, line ends and all.
    const missing = encodeName(`${name} missing\n`);
    if (missing.equals(output.subarray(at, at + missing.length))) {
      at += missing.length;
      return null;
    }
    const start = output.indexOf('\n', at) + 1;
    const [, type, size] = output.toString('latin1', at, start - 1).split(' ');
    at = size === undefined ? start : start + Number(size) + 1;
    return type === 'blob' ? output.subarray(start, at - 1) : null;
  });
}

/** The bytes of each name or ID. `null` where it is no blob. */
export function readBlobs(git: GitCli, names: ReadonlyArray<string>): Answer<Array<Buffer | null>> {
  if (names.length === 0) return Effect.succeed([]);
  return Effect.map(git.run(['cat-file', '--batch', '--buffer', '-z'], { input: asInput(names) }), ({ stdout }) =>
    parseBatch(stdout, names),
  );
}

/** Given a blob's bytes, it makes the blob's ID, in a repository whose IDs are like this one. */
export const blobHash = (likeId: string, sizeBytes: number): Hash =>
  createHash(likeId.length === 40 ? 'sha1' : 'sha256').update(`blob ${sizeBytes}\0`);

/** Whether a blob is the start of a file. Its ID tells, so git need not hand the bytes over. */
export const isBlobStartOf = (id: string, sizeBytes: number, path: string): boolean =>
  withFile(path, 'r', (file) => {
    const hash = blobHash(id, sizeBytes);
    for (const piece of startOf(file, sizeBytes)) hash.update(piece);
    return hash.digest('hex') === id;
  });

const DIFF_TREE = ['diff-tree', '-r', '--ignore-submodules=none'];
const PATCH = ['-p', '-U3', '--full-index', '--indent-heuristic', '--no-renames', '--no-ext-diff', '--no-textconv'];

const lsTree = (git: GitCli, flags: string[], tree: string, paths: ReadonlyArray<string>): Answer<TreeEntry[]> =>
  Effect.map(git.records(['ls-tree', ...flags, '-z', '--full-tree', '--', tree, ...paths]), (records) =>
    records.map(treeEntryOf).sort(byPath),
  );

/** The entries directly inside these folders. Where they cannot be named to git, it lists the whole tree. */
export function listChildren(git: GitCli, tree: string, folders: ReadonlyArray<string>): Answer<TreeEntry[]> {
  const wanted = new Set(folders.filter((folder) => folder === '' || isTreePath(folder)));
  if (!wanted.size) return Effect.succeed([]);
  const named = [...wanted].map((folder) => (folder ? `${folder}/` : '.'));
  const listed = fitAsArguments(named) ? lsTree(git, ['-t'], tree, named) : lsTree(git, ['-t', '-r'], tree, []);
  return Effect.map(listed, (entries) => entries.filter(({ path }) => wanted.has(foldersOf(path).at(-1) ?? '')));
}

/** All of them, or at least those at or under `paths`. */
export const listFiles = (git: GitCli, tree: string, paths: ReadonlyArray<string> = []): Answer<TreeEntry[]> =>
  lsTree(git, ['-r'], tree, paths);

export const listChanges = (git: GitCli, from: string, to: string): Answer<Change[]> =>
  from === to
    ? Effect.succeed([])
    : Effect.map(git.records([...DIFF_TREE, ...RAW_DIFF, from, to, '--']), (records) =>
        changesOf(records).sort(byPath),
      );

export const patch = (git: GitCli, from: string, to: string): Answer<string> =>
  Effect.gen(function* () {
    const args = [...DIFF_TREE, ...PATCH, from, to, '--'];
    const { stdout } = yield* git.run(args);
    if (isUtf8(stdout) || (yield* listChanges(git, from, to)).every(({ path }) => path.isWellFormed()))
      return stdout.toString();
    // Text has no room for a name that is not UTF-8, unless git spells its bytes out.
    return (yield* git.with({ settings: { 'core.quotePath': 'true' } }).run(args)).stdout.toString();
  });

/** fast-import edits trees only within a commit on a branch. Reset at the end, the branch is never written. */
const BRANCH = 'refs/assay-edit';

function commandOf(edit: TreeEdit): Uint8Array[] {
  if ('remove' in edit) return [encodeName(`D ${quote(edit.path)}\n`)];
  if ('id' in edit) return [encodeName(`M ${edit.mode} ${edit.id} ${quote(edit.path)}\n`)];
  const mode = edit.executable ? '100755' : '100644';
  const content = Buffer.from(edit.content);
  return [encodeName(`M ${mode} inline ${quote(edit.path)}\ndata ${content.length}\n`), content, Buffer.from('\n')];
}

/** Reads and writes only the folders on the way to each edit, however large the tree. */
export const editTree = (git: GitCli, treeId: string, edits: ReadonlyArray<TreeEdit>): Answer<string> =>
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
