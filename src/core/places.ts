/** At the project root. */
export const WORKFLOW_FILE = 'WORKFLOW.md';

/** The folder, in the workspace, that holds the output of detached runs. */
export const DETACHED_LOGS = 'detached';

/** The folder, in the workspace, that holds the prompts and output of scouts that the operator starts. */
export const SCOUT_FILES = 'scouts';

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
