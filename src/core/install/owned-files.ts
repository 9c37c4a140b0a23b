import { type FileSchema, jsonSchemas } from '../streams/json-schemas.ts';
import { AGENTS_FILE, blockOf } from './manifest.ts';

export const SNAPSHOTS = '.assay/schemas';
const WRAPPERS = '.assay/agents/codex';

const AGENTS_BLOCK = blockOf(`## Assay

Work here may be checked by Assay. \`assay upgrade\` rewrites this block, so put your own text outside it.

- \`WORKFLOW.md\` names the commands that must pass. A work's brief and contract are in \`docs/exec-plans/active/\`.
- Make the smallest change that meets the contract, and test it.
- Never weaken, skip or delete a test to make a check pass. If a test has to change, say which and why.
- Unless the task asks for it, leave \`WORKFLOW.md\`, \`AGENTS.md\`, \`CLAUDE.md\` and \`.assay/\` alone.
- If you cannot finish, say that you are blocked and what you need.`);

const WRAPPED: Readonly<Record<string, string>> = {
  'create-long-horizon-work.sh': 'work create',
  'prepare-long-horizon-work.sh': 'work prepare',
  'run-long-horizon-work.sh': 'work run',
  'review-long-horizon-work.sh': 'work review',
  'merge-work-branch.sh': 'branch merge',
  'archive-long-horizon-work.sh': 'work archive',
};

const wrapper = (command: string): string => `#!/bin/sh
# Runs \`assay ${command}\` on the project that holds this file. \`assay upgrade\` rewrites it.
root=$(CDPATH='' cd -P -- "$(dirname -- "$0")/../../.." && pwd) || exit
exec "\${ASSAY_BIN:-assay}" --project-root "$root" ${command} "$@"
`;

const wrapperFiles = (): ReadonlyArray<readonly [string, string]> => [
  ...Object.entries(WRAPPED).map(([name, command]) => [`${WRAPPERS}/${name}`, wrapper(command)] as const),
  // A script with CRLF does not start.
  [`${WRAPPERS}/.gitattributes`, '*.sh text eol=lf\n'],
];

/** The schemas of events stay in the package: they are many, and nobody writes an event by hand. */
const snapshotFiles = (schemas: ReadonlyArray<FileSchema>): ReadonlyArray<readonly [string, string]> =>
  Object.entries(jsonSchemas(schemas, [])).map(([path, text]) => [`${SNAPSHOTS}/${path}`, text]);

/** The text of all that this release owns in a project, by path. */
export const ownedFiles = (wrappers: boolean, schemas: ReadonlyArray<FileSchema>): Readonly<Record<string, string>> =>
  Object.fromEntries([[AGENTS_FILE, AGENTS_BLOCK], ...snapshotFiles(schemas), ...(wrappers ? wrapperFiles() : [])]);

export const isScript = (path: string): boolean => path.endsWith('.sh');
