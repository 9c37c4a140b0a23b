import * as Context from 'effect/Context';

/** Where an engine works. Paths are absolute and free of symbolic links, unless they say otherwise. */
export interface ProjectLocation {
  /** The top of the checkout in which Assay was started. */
  readonly checkout: string;
  /** The project's folder within a checkout: empty, or a relative path with no trailing slash. */
  readonly directory: string;
  /** `<git common dir>/assay`: ledgers, artifacts, locks and the index, shared by all worktrees. */
  readonly store: string;
  /** This repository's folder under `ASSAY_HOME`: clean rooms, worktrees and files exchanged with agents. */
  readonly workspace: string;
}

export class Project extends Context.Tag('assay/Project')<Project, ProjectLocation>() {}
