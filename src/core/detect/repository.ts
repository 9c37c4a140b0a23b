import { matcher } from '../globs.ts';
import { parentOf, relativeTo } from '../tree.ts';

/** In the order in which make looks for them. */
export const MAKEFILES: ReadonlyArray<string> = ['GNUmakefile', 'makefile', 'Makefile'];

/** A command, and the reason for it in words that follow "because". */
export interface Detected {
  readonly command: string;
  readonly because: string;
}

/** What detection may ask of a project. */
export interface TrackedFiles {
  readonly paths: ReadonlyArray<string>;
  /** The first of these files that is tracked. */
  readonly first: (...files: ReadonlyArray<string>) => string | undefined;
  /** Empty for a file that is absent. */
  readonly text: (file: string) => string;
}

/** A project's tracked paths, and the texts of those that `manifestsAmong` names. */
export interface Sample {
  readonly paths: ReadonlyArray<string>;
  readonly texts: Readonly<Record<string, string>>;
}

export function trackedFilesOf({ paths, texts }: Sample): TrackedFiles {
  const tracked = new Set(paths);
  return { paths, first: (...files) => files.find((file) => tracked.has(file)), text: (file) => texts[file] ?? '' };
}

/** The folders of the workspace in `folder` that its globs name, and that have a manifest. */
export function membersOf(
  { paths }: TrackedFiles,
  folder: string,
  globs: ReadonlyArray<string>,
  manifest: string,
): string[] {
  const isMember = matcher(globs.map((glob) => `${glob.replace(/\/$/, '')}/${manifest}`));
  return globs.length ? paths.filter((path) => isMember(relativeTo(folder, path) ?? '..')).map(parentOf) : [];
}

/** What one ecosystem makes of a project. */
export type Ecosystem = (repository: TrackedFiles) => { readonly test?: Detected; readonly setup?: Detected };
