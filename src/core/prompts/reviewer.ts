import { renderConcerns } from '../dossier/concerns.ts';
import { fenced } from '../dossier/markdown.ts';
import { checkTable, describeFinding } from '../dossier/review.ts';
import { obligationsOf } from '../spec/work-spec.ts';
import { clip } from '../text.ts';
import { caveatsOf } from '../work/caveats.ts';
import { testChangesOf } from '../work/evidence.ts';
import { reviewerRequest, verdictsOf } from '../work/guarding.ts';
import type { Work } from '../work/state.ts';
import { type Advice, bounded } from './advice.ts';
import type { Attachment } from './executor.ts';
import { boundedList } from './render.ts';
import { fillPrompt } from './task.ts';
import template from './templates/reviewer.md?raw';

const DIFF_CHARS = 40_000;
const CHECKS_CHARS = 12_000;

/** `fromBase` are the changed files that the reviewer's copy has as they were. */
export const reviewerPrompt = (
  work: Work,
  brief: string,
  diff: Attachment,
  advice: ReadonlyArray<Advice>,
  fromBase: ReadonlyArray<string> = [],
): string =>
  fillPrompt(template, work, brief, {
    advice: bounded(advice),
    checks: clip(checkTable(work), CHECKS_CHARS),
    caveats: boundedList(caveatsOf(work)),
    testChanges: boundedList(testChangesOf(work).map(({ path, change }) => `${path} (${change})`)),
    concerns: clip(renderConcerns(verdictsOf(work).flatMap(({ concerns }) => concerns)), CHECKS_CHARS),
    toAccept: boundedList(reviewerRequest(work)?.paths ?? []),
    findings: boundedList(work.findings.map(describeFinding)),
    diff: fenced(clip(diff.text, DIFF_CHARS), 'diff'),
    diffPath: diff.path,
    fromBase: boundedList(fromBase),
    obligations: obligationsOf(work.spec)
      .map(({ id }) => id)
      .join(', '),
  });
