import { plural, some } from '../../../core/text.ts';
import type { WorkStatus } from '../../../core/work/status.ts';
import { countsOf } from './figures.ts';
import type { Measured } from './measure.ts';
import { flakyChecks } from './metrics.ts';
import type { Evidence, ReviewMode } from './project/events.ts';
import { debtInOrder, type ProjectRecord } from './project/state.ts';

const DAY_MS = 86_400_000;
const MOST_NAMED = 5;

const WAITING: ReadonlyArray<WorkStatus> = ['stopped', 'interrupted', 'awaiting_approval', 'candidate', 'reopened'];

export interface Survey {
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

function findingsOf({ works, unreadable }: Survey, record: ProjectRecord): ReadonlyArray<string> {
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
export function evidenceSince(since: string | null, survey: Survey, record: ProjectRecord): Evidence {
  const works = survey.works.map((work) => within(work, since));
  return {
    counts: countsOf(works.flatMap(({ marks }) => marks)),
    findings: findingsOf({ ...survey, works }, record),
  };
}
