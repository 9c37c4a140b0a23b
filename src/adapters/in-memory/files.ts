import { resolve } from 'node:path';
import * as Effect from 'effect/Effect';
import * as Layer from 'effect/Layer';
import { joinPath } from '../../core/tree.ts';
import { type FileInfo, Files, type FilesService, tooLarge } from '../../services/files.ts';
import { ioFailure } from '../filesystem/disk.ts';

interface File {
  readonly bytes: Uint8Array;
  readonly executable: boolean;
  readonly stamp: string;
}

type Folder = Map<string, File | Folder>;

const encoder = new TextEncoder();

const namesOf = (path: string): string[] => resolve('/', path).split('/').filter(Boolean);

function infoOf(node: File | Folder | undefined): FileInfo | null {
  if (!node) return null;
  if (node instanceof Map) return { kind: 'folder', sizeBytes: 0, executable: false, stamp: 'folder' };
  return { kind: 'file', sizeBytes: node.bytes.length, executable: node.executable, stamp: node.stamp };
}

function collect(folder: Folder, prefix: string, paths: string[]): string[] {
  for (const [name, node] of folder) {
    if (name === '.git') continue;
    if (node instanceof Map) collect(node, joinPath(prefix, name), paths);
    else paths.push(joinPath(prefix, name));
  }
  return paths;
}

function makeFiles(): FilesService {
  const root: Folder = new Map();
  let writes = 0;

  const find = (names: ReadonlyArray<string>): File | Folder | undefined =>
    names.reduce<File | Folder | undefined>((node, name) => (node instanceof Map ? node.get(name) : undefined), root);

  const folderAt = (names: ReadonlyArray<string>): Folder => {
    const node = find(names);
    return node instanceof Map ? node : new Map();
  };

  /** `null` if a file is in the way. */
  function makeFolder(names: ReadonlyArray<string>): Folder | null {
    let folder = root;
    for (const name of names) {
      const next: File | Folder = folder.get(name) ?? new Map();
      if (!(next instanceof Map)) return null;
      folder.set(name, next);
      folder = next;
    }
    return folder;
  }

  return {
    read: (path, limitBytes) =>
      Effect.suspend(() => {
        const node = find(namesOf(path));
        if (node instanceof Map) return Effect.fail(ioFailure('read', path, { code: 'EISDIR' }));
        if (!node || node.bytes.length <= limitBytes) return Effect.succeed(node?.bytes.slice() ?? null);
        return Effect.fail(tooLarge(path, limitBytes));
      }),

    write: (path, content, options) =>
      Effect.suspend(() => {
        const names = namesOf(path);
        const last = names.pop() ?? '';
        const folder = makeFolder(names);
        if (!folder) return Effect.fail(ioFailure('write', path, { code: 'ENOTDIR' }));
        const old = options?.preserve ? folder.get(last) : undefined;
        if (old instanceof Map) return Effect.fail(ioFailure('write', path, { code: 'EISDIR' }));
        const bytes = typeof content === 'string' ? encoder.encode(content) : new Uint8Array(content);
        folder.set(last, {
          bytes,
          executable: old?.executable ?? options?.executable ?? false,
          stamp: String(++writes),
        });
        return Effect.void;
      }),

    follow: Effect.succeed,
    // No proof, so the caller reads both, which here costs nothing.
    isStartOf: () => Effect.succeed(false),

    move: (from, to) =>
      Effect.suspend(() => {
        const [source, target] = [namesOf(from), namesOf(to)];
        const node = find(source);
        const folder = node && makeFolder(target.slice(0, -1));
        if (!node || !folder) return Effect.fail(ioFailure('move', from, { code: node ? 'ENOTDIR' : 'ENOENT' }));
        folderAt(source.slice(0, -1)).delete(source.at(-1) ?? '');
        folder.set(target.at(-1) ?? '', node);
        return Effect.void;
      }),

    remove: (paths) =>
      Effect.sync(() => {
        for (const names of paths.map(namesOf)) folderAt(names.slice(0, -1)).delete(names.at(-1) ?? '');
      }),

    inspect: (paths) => Effect.sync(() => paths.map((path) => infoOf(find(namesOf(path))))),
    list: (folder) => Effect.sync(() => collect(folderAt(namesOf(folder)), '', []).sort()),
    children: (folder) => Effect.sync(() => [...folderAt(namesOf(folder)).keys()].sort()),
  };
}

/** A disk of files and folders, without links, that is empty each time the layer is built. */
export const inMemoryFiles: Layer.Layer<Files> = Layer.sync(Files, makeFiles);
