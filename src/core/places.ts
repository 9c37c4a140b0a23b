/** At the project root. */
export const WORKFLOW_FILE = 'WORKFLOW.md';

/** The folder, in the workspace, that holds the output of detached runs. */
export const DETACHED_LOGS = 'detached';

/** The folder, in the workspace, that holds the prompts and output of scouts that the operator starts. */
export const SCOUT_FILES = 'scouts';
