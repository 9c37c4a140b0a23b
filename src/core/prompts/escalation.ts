import { fenced } from '../dossier/markdown.ts';
import { describeFinding } from '../dossier/review.ts';
import { clip } from '../text.ts';
import { excerpt } from '../validation/excerpt.ts';
import { evidenceIssues } from '../work/gate.ts';
import type { Work } from '../work/state.ts';
import { boundedList } from './render.ts';
import { fillPrompt } from './task.ts';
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
