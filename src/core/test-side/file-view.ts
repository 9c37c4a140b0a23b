import { matcher } from '../globs.ts';
import { baseName, foldersOf, tidyPath } from '../tree.ts';

/**
 * The files of one tree, for code that cannot wait for git. A text that is not loaded yet reads as empty and joins
 * `wanted`, so the caller loads those in one batch and asks its question again.
 */
export class FileView {
  readonly wanted = new Set<string>();
  private readonly texts = new Map<string, string>();
  private readonly files: ReadonlySet<string>;
  private folders: ReadonlySet<string> | undefined;

  constructor(readonly paths: ReadonlyArray<string>) {
    this.files = new Set(paths);
  }

  has(path: string): boolean {
    return this.files.has(path);
  }

  hasFolder(path: string): boolean {
    this.folders ??= new Set(this.paths.flatMap(foldersOf));
    return path === '' || this.folders.has(path);
  }

  /** The files that a path, a folder or a glob stands for. */
  matching(pattern: string): ReadonlyArray<string> {
    if (this.has(pattern)) return [pattern];
    return this.hasFolder(pattern) || isGlob(pattern) ? this.paths.filter(matcher([pattern])) : [];
  }

  /** Empty also where there is no file. */
  read(path: string): string {
    if (this.has(path) && !this.texts.has(path)) this.wanted.add(path);
    return this.texts.get(path) ?? '';
  }

  load(path: string, text: string): void {
    this.texts.set(path, text.replace(/^\uFEFF/, ''));
    this.wanted.delete(path);
  }
}

export interface TreeViews {
  readonly base: FileView;
  readonly candidate: FileView;
}

export const isGlob = (pattern: string): boolean => /[*?{]/.test(pattern);
export const stemOf = (path: string): string => baseName(path).replace(/(?<=.)\.[^.]*$/, '');

/** A path as seen from a folder, where `/` is the top of the repository. One that leaves it starts with `..`. */
export const resolve = (folder: string, path: string): string =>
  tidyPath(path.startsWith('/') ? path : `${folder}/${path}`);
