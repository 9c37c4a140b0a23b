import { code, fenced } from '../../../core/dossier/markdown.ts';
import { describeFinding } from '../../../core/dossier/review.ts';
import { boundedList } from '../../../core/prompts/render.ts';
import { fillPrompt } from '../../../core/prompts/work.ts';
import type { AgentProfile, ScoutRole } from '../../../core/spec/config.ts';
import { clip } from '../../../core/text.ts';
import { excerpt } from '../../../core/validation/outcome.ts';
import { evidenceIssues } from '../../../core/work/gate.ts';
import type { Work } from '../../../core/work/state.ts';
import escalationTemplate from './templates/escalation.md?raw';
import scoutTemplate from './templates/scout.md?raw';

const TASKS: Readonly<Record<ScoutRole, string>> = {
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

export interface ScoutTask {
  readonly role: ScoutRole;
  readonly form?: AgentProfile['output_contract'];
  /** Where a scout that is run by hand puts its findings. */
  readonly file?: string;
}

export const renderScoutPrompt = (work: Work, brief: string, { role, form = 'markdown', file }: ScoutTask): string =>
  fillPrompt(scoutTemplate, work, brief, {
    role,
    assignment: TASKS[role],
    form: FORMS[form],
    file: file && code(file),
  });

const DIFF_CHARS = 40_000;
const FAILURES_CHARS = 24_000;

export const escalationPrompt = (
  work: Work,
  brief: string,
  failures: ReadonlyArray<{ readonly id: string; readonly output: string }>,
  diff: string,
): string =>
  fillPrompt(escalationTemplate, work, brief, {
    passes: work.iterations,
    problems: boundedList(evidenceIssues(work).map(({ message }) => message)),
    failures: failures.map(({ id, output }) => ({
      id,
      output: fenced(excerpt(output, FAILURES_CHARS / failures.length)),
    })),
    findings: boundedList(work.findings.map(describeFinding)),
    diff: diff && fenced(clip(diff, DIFF_CHARS), 'diff'),
  });
