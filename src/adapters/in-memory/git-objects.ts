import { hash } from 'node:crypto';
import * as Effect from 'effect/Effect';
import { type Change, foldersOf, isWithin, joinPath, type TreeEdit, type TreeEntry } from '../../core/tree.ts';
import type { Answer, NewCommit } from '../../services/git.ts';
import { gitFailure } from '../git/failures.ts';
import { byPath, isSameEntry } from '../git/formats.ts';

/** The files of a tree at any depth, in the order of their paths. */
export type Listing = ReadonlyMap<string, TreeEntry>;

export const NO_FILES: Listing = new Map();

const idOf = (content: string | Uint8Array): string => hash('sha1', content);

export const pathsIn = (...listings: ReadonlyArray<Listing>): string[] =>
  [...new Set(listings.flatMap((listing) => [...listing.keys()]))].sort();

export const changesBetween = (from: Listing, to: Listing): Change[] =>
  pathsIn(from, to)
    .map((path) => ({ path, before: from.get(path) ?? null, after: to.get(path) ?? null }))
    .filter(({ before, after }) => !isSameEntry(before, after));

const entriesUnder = (listing: Listing, folder: string): TreeEntry[] =>
  [...listing.values()].flatMap((entry) => {
    if (folder === '') return [entry];
    return entry.path.startsWith(`${folder}/`) ? [{ ...entry, path: entry.path.slice(folder.length + 1) }] : [];
  });

/** Blobs, trees, commits and refs. Equal blobs and trees have equal IDs; every commit has one of its own. */
export class Objects {
  readonly refs = new Map<string, string>();
  readonly commits = new Map<string, NewCommit>();
  private readonly blobs = new Map<string, Buffer>();
  private readonly trees = new Map<string, Listing>();

  addFile(path: string, content: string | Uint8Array, executable = false): TreeEntry {
    const id = idOf(content);
    if (!this.blobs.has(id)) this.blobs.set(id, Buffer.from(content));
    return { path, mode: executable ? '100755' : '100644', id };
  }

  addTree(entries: Iterable<TreeEntry>): string {
    const sorted = [...entries].sort(byPath);
    const id = idOf(`tree\0${sorted.map(({ path, mode, id }) => `${mode} ${id} ${path}`).join('\0')}`);
    if (!this.trees.has(id)) this.trees.set(id, new Map(sorted.map((entry) => [entry.path, entry])));
    return id;
  }

  addCommit(commit: NewCommit): string {
    const id = idOf(`commit\0${JSON.stringify([this.commits.size, commit])}`);
    this.commits.set(id, commit);
    return id;
  }

  has(id: string): boolean {
    return this.commits.has(id) || this.trees.has(id) || this.blobs.has(id);
  }

  bytesOf(entry: Pick<TreeEntry, 'id'> | null | undefined): Buffer | undefined {
    return entry ? this.blobs.get(entry.id) : undefined;
  }

  resolve(name: string): string | null {
    const id = this.refs.get(name) ?? name;
    return this.commits.has(id) ? id : null;
  }

  requireCommit(name: string): Answer<string> {
    const id = this.resolve(name);
    return id ? Effect.succeed(id) : gitFailure('rev-parse', `${name} is not a commit.`);
  }

  parentsOf(commit: string): ReadonlyArray<string> {
    return this.commits.get(commit)?.parents ?? [];
  }

  /** A commit and all its ancestors. */
  lineageOf(name: string): Set<string> {
    const commit = this.resolve(name);
    const lineage = new Set(commit ? [commit] : []);
    for (const each of lineage) for (const parent of this.parentsOf(each)) lineage.add(parent);
    return lineage;
  }

  treeOf(name: string): Answer<string> {
    const id = this.refs.get(name) ?? name;
    const tree = this.commits.get(id)?.tree ?? id;
    return this.trees.has(tree) ? Effect.succeed(tree) : gitFailure('rev-parse', `${name} is not a tree.`);
  }

  listingOf(name: string): Answer<Listing> {
    return Effect.map(this.treeOf(name), (id) => this.trees.get(id) ?? NO_FILES);
  }

  childrenOf(listing: Listing, folder: string): TreeEntry[] {
    const names = new Set(entriesUnder(listing, folder).map(({ path }) => path.split('/')[0] ?? path));
    return [...names]
      .map((name) => joinPath(folder, name))
      .map((path) => listing.get(path) ?? { path, mode: '040000', id: this.addTree(entriesUnder(listing, path)) });
  }

  edit(listing: Listing, edits: ReadonlyArray<TreeEdit>): string {
    const files = new Map(listing);
    for (const edit of edits) {
      for (const path of files.keys()) if (isWithin(path, edit.path)) files.delete(path);
      if ('remove' in edit) continue;
      for (const folder of foldersOf(edit.path)) files.delete(folder);
      for (const entry of this.entriesOf(edit)) files.set(entry.path, entry);
    }
    return this.addTree(files.values());
  }

  private entriesOf(edit: Exclude<TreeEdit, { remove: true }>): TreeEntry[] {
    if ('content' in edit) return [this.addFile(edit.path, edit.content, edit.executable)];
    if (edit.mode !== '040000') return [edit];
    const inner = this.trees.get(edit.id) ?? NO_FILES;
    return [...inner.values()].map((entry) => ({ ...entry, path: joinPath(edit.path, entry.path) }));
  }
}
