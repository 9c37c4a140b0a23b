import { fenced } from '../../../core/dossier/markdown.ts';
import { describeFinding } from '../../../core/dossier/review.ts';
import { boundedList } from '../../../core/prompts/render.ts';
import { fillPrompt } from '../../../core/prompts/task.ts';
import { clip } from '../../../core/text.ts';
import { excerpt } from '../../../core/validation/excerpt.ts';
import { evidenceIssues } from '../../../core/work/gate.ts';
import type { Work } from '../../../core/work/state.ts';
import template from './templates/escalation.md?raw';

const DIFF_CHARS = 40_000;
const FAILURES_CHARS = 24_000;

export const escalationPrompt = (
  work: Work,
  brief: string,
  failures: ReadonlyArray<{ readonly id: string; readonly output: string }>,
  diff: string,
): string =>
  fillPrompt(template, work, brief, {
    passes: work.iterations,
    problems: boundedList(evidenceIssues(work).map(({ message }) => message)),
    failures: failures.map(({ id, output }) => ({
      id,
      output: fenced(excerpt(output, FAILURES_CHARS / failures.length)),
    })),
    findings: boundedList(work.findings.map(describeFinding)),
    diff: diff && fenced(clip(diff, DIFF_CHARS), 'diff'),
  });
