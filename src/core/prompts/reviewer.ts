import { fenced } from '../dossier/markdown.ts';
import { checkTable, describeFinding } from '../dossier/review.ts';
import { obligationsOf } from '../spec/work-spec.ts';
import { clip } from '../text.ts';
import { caveatsOf } from '../work/evidence.ts';
import type { Work } from '../work/state.ts';
import type { Attachment } from './executor.ts';
import { boundedList, fillPrompt } from './task.ts';
import template from './templates/reviewer.md?raw';

const DIFF_CHARS = 40_000;
const CHECKS_CHARS = 12_000;

export const reviewerPrompt = (work: Work, brief: string, diff: Attachment): string =>
  fillPrompt(template, work, brief, {
    checks: clip(checkTable(work), CHECKS_CHARS),
    caveats: boundedList(caveatsOf(work)),
    findings: boundedList(work.findings.map(describeFinding)),
    diff: fenced(clip(diff.text, DIFF_CHARS), 'diff'),
    diffPath: diff.path,
    obligations: obligationsOf(work.spec)
      .map(({ id }) => id)
      .join(', '),
  });
