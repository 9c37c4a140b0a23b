import * as Context from 'effect/Context';

export interface HomeService {
  /** `ASSAY_HOME`, absolute. It may not exist yet. */
  readonly folder: string;
  /** This repository's key in per-user data. `null` outside a repository. */
  readonly project: string | null;
  /** For the settings that a variable overrides, and for where the agents keep theirs. */
  readonly env: Readonly<Record<string, string | undefined>>;
}

/** What belongs to the user and not to a project. An in-memory world has none. */
export class Home extends Context.Reference<Home>()('assay/Home', { defaultValue: (): HomeService | null => null }) {}
