import { bullets, code, commandItem, page, section } from '../dossier/markdown.ts';
import type { Validation } from '../spec/work-spec.ts';

export const starterWorkflow = (
  setup: string | null,
  carry: ReadonlyArray<string>,
  validations: ReadonlyArray<string>,
): string =>
  page(
    '# Workflow',
    'Assay reads the defaults for every work in this repository from here.',
    section('Execution', bullets(['agent: codex'])),
    section('Setup', bullets(setup ? [code(setup)] : [])),
    section('Carry', bullets(carry.map(code))),
    section('Validation IDs', bullets(validations)),
  );

export const STARTER_CONFIG = `# How Assay reaches its tools. config.local.toml, which git ignores, overrides this file.

# [agents.codex]
# command = "/path/to/codex"

# [worktree]
# root = "../worktrees"
`;

export const STARTER_IGNORE = 'config.local.toml\n';

const STARTERS = '.assay/templates';

/** It fails, so that a contract which nobody filled in proves nothing. */
const NO_CHECK_YET = 'echo "Put the command that runs the tests here." && false';

const BRIEF = page(
  '# Name the change in one line',
  'Say what happens today, what should happen instead, and why it matters.',
  'Name the files or examples that help, and whatever must stay as it is.',
);

const POLICY = page(
  '# Policy',
  section('Must', bullets(['Follow the conventions of the code around the change.'])),
  section('Must Not', bullets(['Add a dependency that the task does not need.'])),
  section('Checklist', bullets(['No debugging output or dead code is left behind.'])),
);

function contract(test: string | null, inWorkflow: ReadonlyArray<Validation>): string {
  let number = 1;
  while (inWorkflow.some(({ id }) => id.toUpperCase() === `VAL-${number}`)) number++;
  const check = commandItem(`VAL-${number}`, test ?? inWorkflow[0]?.command ?? NO_CHECK_YET);
  return page(
    '# Contract',
    section('Requirement IDs', bullets(['REQ-1: The behaviour that the brief asks for is in place.'])),
    section('Validation IDs', bullets([`${check}\n  - covers: REQ-1`])),
    section('Completion Checklist', bullets(['[ ] Tests and documents that the change outdates are up to date.'])),
  );
}

/** A brief, a contract and a policy to copy, by path. `work create` takes them as they are. */
export const starterDocuments = (
  test: string | null,
  inWorkflow: ReadonlyArray<Validation>,
): Readonly<Record<string, string>> => ({
  [`${STARTERS}/Brief.md`]: BRIEF,
  [`${STARTERS}/Contract.md`]: contract(test, inWorkflow),
  [`${STARTERS}/Policy.md`]: POLICY,
});
