import { bullets, code, inline, page, section, table } from '../../../core/dossier/markdown.ts';
import { plural, shortId, some, timeOf } from '../../../core/text.ts';
import type { WorkStatus } from '../../../core/work/status.ts';
import { type Counts, countsOf, figuresOf, flakyChecks, type Measured } from './metrics.ts';
import {
  debtInOrder,
  type Evidence,
  type GovernanceProposal,
  type GovernanceReview,
  type ProjectRecord,
  type ReviewMode,
} from './record.ts';

const DAY_MS = 86_400_000;
const MOST_NAMED = 5;

const WAITING: ReadonlyArray<WorkStatus> = ['stopped', 'interrupted', 'awaiting_approval', 'candidate', 'reopened'];

export interface WorkSurvey {
  readonly works: ReadonlyArray<Measured>;
  /** The ledgers that could not be read. */
  readonly unreadable: ReadonlyArray<string>;
}

/** The moment after which a review's period begins. `null` is the beginning of the record. */
export function periodStart(mode: ReviewMode, nowMs: number, { reviews }: ProjectRecord): string | null {
  if (mode === 'release') return reviews.findLast((review) => review.mode === 'release')?.at ?? null;
  return new Date(nowMs - (mode === 'daily' ? 1 : 7) * DAY_MS).toISOString();
}

function within(work: Measured, since: string | null): Measured {
  const inPeriod = ({ at }: { readonly at: string }): boolean => since === null || at > since;
  return { ...work, marks: work.marks.filter(inPeriod), flakes: work.flakes.filter(inPeriod) };
}

function findingsOf({ works, unreadable }: WorkSurvey, record: ProjectRecord): ReadonlyArray<string> {
  const having = (what: string, names: ReadonlyArray<string>): ReadonlyArray<string> =>
    names.length ? [`${what}: ${some(names, MOST_NAMED)}.`] : [];
  const worksWith = (count: 'false_claims' | 'reviews_failed'): ReadonlyArray<string> =>
    works.flatMap(({ id, marks }) => (marks.some((mark) => mark[count]) ? [id] : []));
  const flaky = flakyChecks(works).map(({ id, times }) => `${id} (${plural(times, 'time')})`);
  const waiting = works.flatMap(({ id, status }) => (WAITING.includes(status) ? [`${id} (${status})`] : []));
  const grave = debtInOrder(record.debt)
    .filter(({ resolved, severity }) => !resolved && (severity === 'high' || severity === 'critical'))
    .map(({ id, title }) => `${id} (${title})`);
  return [
    ...having('Unreadable, and left out of the figures', unreadable),
    ...having('Completion was claimed falsely in', worksWith('false_claims')),
    ...having('A review asked for fixes in', worksWith('reviews_failed')),
    ...having('Flaky checks', flaky),
    ...having('Waiting for the operator', waiting),
    ...having('Grave debt that is still open', grave),
  ];
}

/** What happened in a period. Debt and waiting works are as they stand now, however old. */
export function evidenceSince(since: string | null, survey: WorkSurvey, record: ProjectRecord): Evidence {
  const works = survey.works.map((work) => within(work, since));
  return {
    counts: countsOf(works.flatMap(({ marks }) => marks)),
    findings: findingsOf({ ...survey, works }, record),
  };
}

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

export const renderProposal = ({ id, title, at, evidence, research }: GovernanceProposal): string =>
  page(
    `# ${inline(id)}: ${inline(title)}`,
    `Proposed on ${at.slice(0, 10)}. This draft is yours to edit; Assay applies nothing in it.`,
    section('Evidence', figureTable(evidence), bullets(evidence.findings.map(inline))),
    section('Research', bullets(research.map(({ path, hash }) => `${code(path)} (SHA-256 ${shortId(hash)})`))),
    ...Object.entries(TO_FILL).map(([heading, question]) => section(heading, `To be written: ${question}`)),
  );
