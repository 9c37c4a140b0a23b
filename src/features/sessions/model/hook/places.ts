import type { HookAgent } from '../../../../core/shell/tool-call.ts';

// All of these lie under ASSAY_HOME.

/** `<session>/<observation ID>.json`. A name that ends otherwise is still being written. */
export const SPOOL = 'spool';

/** `<UTC day>.jsonl`, one observation to a line. */
export const SEGMENTS = 'traces';

/** `<token>.json`, each a `TokenGrant`. */
export const TOKENS = 'tokens';

/** One `LastFired` for each agent and repository. */
export const LAST_FIRED = 'heard';

export const HASH_KEY = 'hash.key';

/** Lets the MCP server open the project in which a hook ran. */
export interface TokenGrant {
  readonly root: string;
  readonly at: string;
}

/** Proof that an agent really runs the hooks. */
export interface LastFired {
  readonly at: string;
  readonly event: string;
}

export const lastFiredFile = (agent: HookAgent, via: 'plugin' | 'settings', project: string | null): string =>
  `${LAST_FIRED}/${agent}.${via}.${project ?? 'none'}.json`;

/** A session's ID comes from outside, and must not choose a path. */
export const spoolFolder = (sessionId: string): string =>
  `${SPOOL}/${sessionId
    .slice(0, 80)
    .replace(/[^A-Za-z0-9-]/g, (char) => `_${char.charCodeAt(0).toString(16)}`)
    .slice(0, 200)}`;
