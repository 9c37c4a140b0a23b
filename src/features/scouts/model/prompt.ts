import { code } from '../../../core/dossier/markdown.ts';
import { fillPrompt } from '../../../core/prompts/task.ts';
import type { AgentProfile } from '../../../core/spec/config.ts';
import type { ScoutRole } from '../../../core/spec/roles.ts';
import type { Work } from '../../../core/work/state.ts';
import template from './templates/scout.md?raw';

const ERRANDS: Readonly<Record<ScoutRole, string>> = {
  'repo-map':
    'Find the files and entry points that this work will touch, how they call each other, and what can be reused.',
  tests:
    'Find the tests that cover this area, how to run one alone, their conventions, and which requirements none of them exercises.',
  docs: 'Find the documentation, examples and help texts that describe this area, and which of them the work will make untrue.',
  security:
    'Find where this area meets untrusted input, secrets, permissions, the shell or the network, and what the work must not weaken.',
  architecture:
    'Find the boundaries, invariants and conventions that the work must respect, and where the change belongs.',
};

const FORMS = { markdown: 'Markdown', text: 'plain text', json: 'one JSON value' } as const;

export interface Errand {
  readonly role: ScoutRole;
  readonly form?: AgentProfile['output_contract'];
  /** Where a scout that is run by hand puts its findings. */
  readonly file?: string;
}

export const renderScoutPrompt = (work: Work, brief: string, { role, form = 'markdown', file }: Errand): string =>
  fillPrompt(template, work, brief, { role, errand: ERRANDS[role], form: FORMS[form], file: file && code(file) });
