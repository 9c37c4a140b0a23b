import { fenced } from '../../../core/dossier/markdown.ts';
import type { Attachment } from '../../../core/prompts/executor.ts';
import { boundedList, render } from '../../../core/prompts/render.ts';
import { clip } from '../../../core/text.ts';
import { wholeBrief } from './briefs.ts';
import { LENS_OBLIGATION, type Lens } from './final-review.ts';
import type { Campaign } from './state.ts';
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
