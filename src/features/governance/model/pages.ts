import { timeOf } from '../../../core/dossier/journal.ts';
import { bullets, code, inline, page, section, table } from '../../../core/dossier/markdown.ts';
import { plural, shortId } from '../../../core/text.ts';
import { type Counts, figuresOf } from './figures.ts';
import type { Evidence } from './project/events.ts';
import type { GovernanceReview, Proposal } from './project/state.ts';

const NONE = 'none yet';

export const percent = (rate: number | null): string => (rate === null ? NONE : `${Math.round(rate * 100)}%`);

/** Each headline figure, its value, and what it rests on. */
export function figureRows(counts: Counts): ReadonlyArray<ReadonlyArray<string>> {
  const it = figuresOf(counts);
  return [
    ['Works created', `${it.works_created}`, `${it.works_merged} merged, ${it.works_abandoned} abandoned`],
    ['First-pass rate', percent(it.first_pass_rate), `${it.works_green_at_once} of ${plural(it.works_judged, 'work')}`],
    ['Passes to green', it.passes_to_green?.toFixed(1) ?? NONE, `mean of ${plural(it.works_green, 'work')}`],
    ['False claims caught', `${it.false_claims}`, `of ${plural(it.claims, 'claim')}`],
    ['Failed reviews', `${it.reviews_failed}`, `of ${plural(it.reviews, 'review')}`],
    ['Flaky checks', `${it.checks_flaky}`, `of ${plural(it.checks_run, 'check')} run`],
    ['Tokens', it.tokens.toLocaleString('en-US'), `with ${plural(it.passes, 'pass', 'passes')}`],
  ];
}

export const periodOf = ({ since, at }: GovernanceReview): string =>
  `${since ? `From ${timeOf(since)}` : 'From the beginning'} to ${timeOf(at)} UTC.`;

const figureTable = ({ counts }: Evidence): string => table(['Figure', 'Value', 'Basis'], figureRows(counts));

export const renderGovernanceReview = (review: GovernanceReview): string =>
  page(
    `# ${inline(review.id)}: ${review.mode} review`,
    periodOf(review),
    section('Figures', figureTable(review.evidence)),
    section('Findings', bullets(review.evidence.findings.map(inline)) || 'Nothing calls for attention.'),
  );

const TO_FILL = {
  'Expected benefit': 'which figure should move, and by how much.',
  Risk: 'what could get worse, and for whom.',
  Rollback: 'how the change is undone.',
  'Acceptance criteria': 'what must hold for it to be kept.',
  'Evaluation plan': 'when, and on which works, it is measured against the evidence above.',
};

export const renderProposal = ({ id, title, at, evidence, research }: Proposal): string =>
  page(
    `# ${inline(id)}: ${inline(title)}`,
    `Proposed on ${at.slice(0, 10)}. This draft is yours to edit; Assay applies nothing in it.`,
    section('Evidence', figureTable(evidence), bullets(evidence.findings.map(inline))),
    section('Research', bullets(research.map(({ path, hash }) => `${code(path)} (SHA-256 ${shortId(hash)})`))),
    ...Object.entries(TO_FILL).map(([heading, question]) => section(heading, `To be written: ${question}`)),
  );
