/** At the project root. */
export const WORKFLOW_FILE = 'WORKFLOW.md';

/** The folder, in the workspace, that holds the output of detached runs. */
export const DETACHED_LOGS = 'detached';

/** The folder, in the workspace, that holds the prompts and output of scouts that the operator starts. */
export const SCOUT_FILES = 'scouts';

/** What tells Assay how to behave. */
export const OWN_SETTINGS: ReadonlyArray<string> = [WORKFLOW_FILE, '.assay'];

/** What tells Assay and the agents how to behave. */
export const ALWAYS_PROTECTED: ReadonlyArray<string> = [
  'WORKFLOW.md',
  '**/{AGENTS,AGENTS.override,CLAUDE,CLAUDE.local}.md',
  '.assay',
];
