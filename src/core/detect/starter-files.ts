import { bullets, code, page, section } from '../dossier/markdown.ts';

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
