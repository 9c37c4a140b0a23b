/** At the project root. */
export const WORKFLOW_FILE = 'WORKFLOW.md';

/** The folder, in the project's root, that holds the files of works without a dossier. */
export const RUN_FOLDERS = 'target/codex-watchdog';

/** The folder, in the workspace, that holds the output of detached runs. */
export const DETACHED_LOGS = 'detached';

/** The folder, in the workspace, that holds the prompts and output of scouts that the operator starts. */
export const SCOUT_FILES = 'scouts';

/** Where a confined agent's turn has its temporary files. No work's ID has this sign, so it is no other's exchange folder. */
export const privateFolderBeside = (exchange: string): string => `${exchange}@private`;

/** The folder, in a repository's store, that holds the campaigns' ledgers. */
export const CAMPAIGN_LEDGERS = 'campaigns';

/** What tells Assay how to behave. */
export const OWN_SETTINGS: ReadonlyArray<string> = [WORKFLOW_FILE, '.assay'];

/** The files that coding agents read as they start, in any folder. */
export const MEMORY_FILES: ReadonlyArray<string> = [
  'AGENTS.md',
  'AGENTS.override.md',
  'CLAUDE.md',
  'CLAUDE.local.md',
  'GEMINI.md',
];

/** Those, and the files and folders that hold agents' settings, rules, skills and servers. */
export const AGENT_INSTRUCTIONS: ReadonlyArray<string> = [
  ...MEMORY_FILES,
  ...['.agents', '.claude', '.codex', '.mcp.json'],
  ...['.cursor', '.cursorrules', '.gemini', '.opencode', 'opencode.json', 'copilot-instructions.md'],
];

/** What tells Assay and the agents how to behave. */
export const ALWAYS_PROTECTED: ReadonlyArray<string> = [
  WORKFLOW_FILE,
  `**/{${AGENT_INSTRUCTIONS.join(',')}}`,
  '.assay',
];

/** At the top of a repository. A forge runs these, with its secrets, as soon as they are pushed. */
export const CI_FOLDERS = ['.github/workflows', '.github/actions', '.gitea/workflows', '.forgejo/workflows'] as const;

/** At the project's root. The later overrides the earlier. */
export const CONFIG_FILES = ['.assay/config.toml', '.assay/config.local.toml'] as const;

/** A folder that has one of these is a project's root. */
export const PROJECT_MARKS = ['WORKFLOW.md', '.assay/config.toml'] as const;

/** In a repository's store: one small view for each open work, which is all that the hook knows of the ledgers. */
export const ACTIVE_VIEWS = 'active';

/** Under `ASSAY_HOME`: the user's settings for every project. */
export const USER_CONFIG = 'config.toml';

/** Of a token that stands for a project, which the hook gives to a session. */
export const TOKEN_PATTERN = /^[0-9a-f]{32}$/;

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

/** Under `ASSAY_HOME`: the ledgers of memories, skills, recipes and learning, with their texts and their index. */
export const KNOWLEDGE = 'knowledge';

/** What a file is called until all of it is written. */
export const temporaryName = (unique: string): string => `.assay-${unique}.tmp`;

/** Whether a write that was killed has left this file. */
export const isTemporary = (path: string): boolean => /(^|\/)\.assay-[\w-]+\.tmp$/.test(path);
