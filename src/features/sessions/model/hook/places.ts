import type { HookAgent } from './tool-call.ts';

/** At the project's root. The later overrides the earlier. */
export const CONFIG_FILES = ['.assay/config.toml', '.assay/config.local.toml'] as const;

/** A folder that has one of these is a project's root. */
export const PROJECT_MARKS = ['WORKFLOW.md', '.assay/config.toml'] as const;

/** In a repository's store: one small view for each open work, which is all that the hook knows of the ledgers. */
export const ACTIVE_VIEWS = 'active';

// The rest lies under ASSAY_HOME.

/** `[observer]` for every project. */
export const USER_CONFIG = 'config.toml';

/** `<session>/<observation ID>.json`. A name that ends otherwise is still being written. */
export const SPOOL = 'spool';

/** `<UTC day>.jsonl`, one observation to a line. */
export const SEGMENTS = 'traces';

/** `<token>.json`, each a `TokenGrant`. */
export const TOKENS = 'tokens';

/** One `Heard` for each agent and repository. */
export const HEARD = 'heard';

export const HASH_KEY = 'hash.key';

export const TOKEN_PATTERN = /^[0-9a-f]{32}$/;

/** Lets the MCP server open the project in which a hook ran. */
export interface TokenGrant {
  readonly root: string;
  readonly at: string;
}

/** Proof that an agent really runs the hooks. */
export interface Heard {
  readonly at: string;
  readonly event: string;
}

export const heardFile = (agent: HookAgent, via: 'plugin' | 'settings', project: string | null): string =>
  `${HEARD}/${agent}.${via}.${project ?? 'none'}.json`;

/** A session's ID comes from outside, and must not choose a path. */
export const spoolFolder = (sessionId: string): string =>
  `${SPOOL}/${sessionId
    .slice(0, 80)
    .replace(/[^A-Za-z0-9-]/g, (char) => `_${char.charCodeAt(0).toString(16)}`)
    .slice(0, 200)}`;

/** The same from every worktree of a repository. `hash` is the SHA-256 of `commonDir`. */
export function projectKey(commonDir: string, hash: string): string {
  const [last = '', parent = ''] = commonDir.split('/').reverse();
  const name = (last === '.git' ? parent : last)
    .replace(/(?<=.)\.git$/, '')
    .replace(/[^\w.-]+/g, '-')
    .replace(/^[.-]+|-+$/g, '')
    .slice(0, 40);
  return `${name || 'project'}-${hash.slice(0, 12)}`;
}
