import { wholeBrief } from '../campaign/briefs.ts';
import { LENS_OBLIGATION, type Lens } from '../campaign/final-review.ts';
import type { Campaign } from '../campaign/state.ts';
import { fenced } from '../dossier/markdown.ts';
import { clip } from '../text.ts';
import type { Attachment } from './executor.ts';
import { boundedList, render } from './render.ts';
import template from './templates/final-review.md?raw';

const BRIEF_CHARS = 16_000;
const DIFF_CHARS = 40_000;

export function finalReviewPrompt(
  campaign: Campaign,
  lens: Lens,
  diff: Attachment,
  fromBase: ReadonlyArray<string>,
): string {
  const view = {
    ...lens,
    obligation: LENS_OBLIGATION,
    brief: fenced(clip(wholeBrief(campaign), BRIEF_CHARS), 'markdown'),
    diff: fenced(clip(diff.text, DIFF_CHARS), 'diff'),
    diffPath: diff.path,
    fromBase: boundedList(fromBase),
  };
  return render(template, view);
}
