/** A command, and the reason for it in words that follow "because". */
export interface Detected {
  readonly command: string;
  readonly because: string;
}

/** What detection may ask of a project. */
export interface Repository {
  readonly paths: ReadonlyArray<string>;
  /** The first of these files that is tracked. */
  readonly first: (...files: ReadonlyArray<string>) => string | undefined;
  /** Empty for a file that is absent. */
  readonly text: (file: string) => string;
}

/** What one ecosystem makes of a project. */
export type Ecosystem = (repository: Repository) => { readonly test?: Detected; readonly setup?: Detected };
