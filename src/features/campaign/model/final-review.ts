import { bullets, code, fenced, inline, page, section, table } from '../../../core/dossier/markdown.ts';
import type { CommitId } from '../../../core/primitives.ts';
import { boundedList, render } from '../../../core/prompts/render.ts';
import type { Attachment } from '../../../core/prompts/work.ts';
import { clip, plural } from '../../../core/text.ts';
import type { ReviewVerdict } from '../../../core/work/records.ts';
import type { Campaign } from './state.ts';
import template from './templates/final-review.md?raw';
import { wholeBrief } from './work-inputs.ts';

export interface Lens {
  readonly name: string;
  /** What a pass vouches for. */
  readonly requirement: string;
  readonly lookFor: string;
}

export const LENSES: ReadonlyArray<Lens> = [
  {
    name: 'Security',
    requirement: 'The change opens no way to attack the project or its users.',
    lookFor:
      'injection, missing authentication or authorisation, untrusted input that reaches a path, a shell or a page, exposed secrets, weak cryptography and risky new dependencies',
  },
  {
    name: 'Correctness',
    requirement: 'The features do what they say, alone and together.',
    lookFor: 'wrong results, unhandled edge cases and errors, races, stubs, and features that contradict each other',
  },
  {
    name: 'Tests',
    requirement: 'The tests would notice if a feature broke.',
    lookFor: 'behaviour that no test exercises, tests that cannot fail, weakened tests and answers hard-coded for them',
  },
  {
    name: 'Design',
    requirement: 'The features add up to one codebase that can be maintained.',
    lookFor: 'the same thing built twice, conventions that clash, broken boundaries, dead code and outdated documents',
  },
  {
    name: 'Operations',
    requirement: 'The change is safe to release.',
    lookFor:
      'broken compatibility, data that could be lost, unsafe migrations, leaks and costs that grow without bound',
  },
];

/** The ID under which each reviewer is given its lens's requirement. */
export const LENS_OBLIGATION = 'REQ-1';

export interface LensReview extends ReviewVerdict {
  readonly lens: Lens;
  /** The agent and its model. Empty if it gave no answer. */
  readonly by: string;
}

const outcomeOf = ({ result, blockers }: LensReview): string =>
  result === 'PASS' ? 'passed' : result === 'INVALID' ? 'no verdict' : plural(blockers.length, 'blocker');

export const unjudged = (reviews: ReadonlyArray<LensReview>): ReadonlyArray<LensReview> =>
  reviews.filter(({ result }) => result === 'INVALID');

export const blockersIn = (reviews: ReadonlyArray<LensReview>): number =>
  reviews.flatMap(({ blockers }) => blockers).length;

export const verdictFor = (blockers: number): string => (blockers ? plural(blockers, 'blocker') : 'passed');

function verdictOf(reviews: ReadonlyArray<LensReview>): string {
  const missing = unjudged(reviews).length;
  if (missing) return `incomplete. ${missing} of ${reviews.length} reviews gave no verdict`;
  return verdictFor(blockersIn(reviews));
}

export const reviewReport = (campaign: Campaign, commit: CommitId, reviews: ReadonlyArray<LensReview>): string =>
  page(
    `# Final review of ${inline(campaign.name)}`,
    `Verdict: ${verdictOf(reviews)}.`,
    `Each review is a model's own reading of ${code(campaign.branch)} at ${code(commit)}, against ${code(campaign.baseCommit)}.`,
    table(
      ['Review', 'Outcome', 'By'],
      reviews.map((review) => [review.lens.name, outcomeOf(review), inline(review.by) || '-']),
    ),
    ...reviews.map((review) =>
      section(
        `${review.lens.name}: ${outcomeOf(review)}`,
        inline(review.summary) || 'The reviewer gave no summary.',
        bullets(review.blockers.map(({ message }) => inline(message))),
      ),
    ),
  );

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
