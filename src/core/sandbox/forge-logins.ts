// With these Assay speaks for the user at a forge. No agent or check may, unless a grant names one.

import { userPath } from './tools.ts';
import type { Machine } from './view.ts';

export const FORGE_TOKENS: ReadonlyArray<string> = [
  ...['GH_TOKEN', 'GITHUB_TOKEN', 'GH_ENTERPRISE_TOKEN', 'GITHUB_ENTERPRISE_TOKEN'],
  ...['GITEA_TOKEN', 'FORGEJO_TOKEN'],
];

/** Where `gh`, `tea` and git's credential store keep theirs. */
export const forgeLoginsOn = (machine: Machine): ReadonlyArray<string> => [
  ...['.config/gh', '.config/tea', '.config/git/credentials'].map((name) => userPath(machine, name)),
  ...['.git-credentials', '.tea', 'Library/Application Support/tea'].map((name) => `${machine.home}/${name}`),
  ...(machine.env.GH_CONFIG_DIR?.startsWith('/') ? [`${machine.env.GH_CONFIG_DIR}/hosts.yml`] : []),
];
