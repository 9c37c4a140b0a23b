// Where a work stands with its examiner: an agent that writes further tests without seeing the change.
import { type Issue, issue } from '../issue.ts';
import type { TreeId } from '../primitives.ts';
import { oneLine, plural } from '../text.ts';
import type { DataOf } from './events.ts';
import type { Dismissal } from './records.ts';
import { currentReview, type Work } from './state.ts';

export const isExamined = ({ examRequested, spec }: Work): boolean =>
  examRequested || spec.workflow.review.examine === true;

export const examVerdictOf = (work: Work, tree: TreeId | undefined): DataOf<'exam_recorded'> | null =>
  work.examVerdicts.find((verdict) => verdict.tree === tree) ?? null;

export const examIsUnwritten = (work: Work): boolean => isExamined(work) && !work.exam;

export const examIsUnrun = (work: Work, tree: TreeId | undefined): boolean =>
  Boolean(work.exam?.files) && !examVerdictOf(work, tree);

/** A dismissal is part of one review, and lasts as long as that does. */
export const dismissalsOf = (work: Work): ReadonlyArray<Dismissal> =>
  currentReview(work)?.dismissed?.filter(({ key }) => work.examVerdicts.some(({ failed }) => failed.includes(key))) ??
  [];

/** Whether a test of the examiner fails on this tree, and no reviewer has dismissed it. */
export function failsExam(work: Work, tree: TreeId | undefined = work.candidate?.tree): boolean {
  const dismissed = new Set(dismissalsOf(work).map(({ key }) => key));
  return examVerdictOf(work, tree)?.failed.some((key) => !dismissed.has(key)) ?? false;
}

/** All that the executor is told. */
export const EXAM_FAILED = "The visible checks pass, but the examiner's tests failed.";

/** What the examiner has against a candidate that is otherwise sound. */
export function examIssues(work: Work): ReadonlyArray<Issue> {
  const { id, byHand, candidate } = work;
  if (examIsUnwritten(work)) {
    return [issue('review_missing', 'The examiner has not written its tests.', `Run \`assay work review ${id}\`.`)];
  }
  if (examIsUnrun(work, candidate?.tree)) {
    const hint = `Run \`assay work ${byHand ? 'check' : 'resume'} ${id}\`.`;
    return [issue('evidence_stale', "The examiner's tests have not run on this tree.", hint)];
  }
  const hint = `Read them with \`assay work log ${id} --exam\`. ${byHand ? 'Fix the fault' : `Have the fault fixed with \`assay work resume ${id}\``}, or have a wrong test dismissed with \`assay work review ${id}\`.`;
  return failsExam(work) ? [issue('validation_failed', EXAM_FAILED, hint)] : [];
}

/** Why the exam keeps a merged tree from landing, as part of a sentence. */
export function examObjection(work: Work, tree: TreeId): string | null {
  if (examIsUnrun(work, tree)) return "the examiner's tests have no result";
  return failsExam(work, tree) ? "the examiner's tests failed" : null;
}

export interface ExamView {
  /** `empty` is an exam of which no test ran. `dismissed` is one whose every failure the reviewer has set aside. */
  readonly status: 'not_run' | 'empty' | 'passed' | 'dismissed' | 'failed';
  /** How many of its tests ran on the candidate. `null` where that is not known. */
  readonly tests: number | null;
  /** With those that are dismissed. */
  readonly failed: number;
  readonly dismissed: ReadonlyArray<Pick<Dismissal, 'test' | 'reason'>>;
}

function statusOf(work: Work): ExamView['status'] {
  const verdict = examVerdictOf(work, work.candidate?.tree);
  if (!verdict) return work.exam?.files === 0 ? 'empty' : 'not_run';
  if (verdict.failed.length) return failsExam(work) ? 'failed' : 'dismissed';
  return verdict.tests === 0 ? 'empty' : 'passed';
}

/** `null` for a work that has no examiner. */
export function examViewOf(work: Work): ExamView | null {
  if (!isExamined(work)) return null;
  const verdict = examVerdictOf(work, work.candidate?.tree);
  return {
    status: statusOf(work),
    tests: verdict?.tests ?? null,
    failed: verdict?.failed.length ?? 0,
    dismissed: dismissalsOf(work).map(({ test, reason }) => ({ test, reason })),
  };
}

const NAME_CHARS = 120;
const REASON_CHARS = 400;

const describeDismissal = ({ test, reason }: ExamView['dismissed'][number]): string =>
  `"${oneLine(test, NAME_CHARS)}": ${oneLine(reason, REASON_CHARS)}`;

export function describeExam({ status, tests, dismissed }: ExamView): string {
  const outcome = {
    not_run: 'not run',
    empty: 'no test ran',
    passed: tests === null ? 'passed' : `${plural(tests, 'test')} passed`,
    dismissed: 'failed',
    failed: 'failed',
  }[status];
  if (!dismissed.length) return outcome;
  const share = status === 'dismissed' ? 'each failure' : 'some';
  return `${outcome}; the reviewer dismissed ${share}: ${dismissed.map(describeDismissal).join('; ')}`;
}

/** Whether the exam, if there is one, speaks for the change with nobody's word in place of a test. */
export const isExamPassed = (work: Work): boolean => !isExamined(work) || statusOf(work) === 'passed';

/** What the exam does not show. */
export function examGapsOf(work: Work): ReadonlyArray<string> {
  const { exam, spec } = work;
  if (!exam) return [];
  const verdict = examVerdictOf(work, work.candidate?.tree);
  const status = statusOf(work);
  const gaps = [
    !exam.files && 'The examiner wrote no test.',
    exam.dropped > 0 &&
      `Dropped ${plural(exam.dropped, 'file')} that the examiner changed: only added tests and their data count.`,
    verdict?.tests === 0 && "No check ran any of the examiner's tests.",
    status === 'passed' && verdict?.tests === null && "Without a census, nothing shows that the examiner's tests ran.",
    status === 'passed' && !verdict?.red_on_base && "The examiner's tests pass without the change too.",
    spec.workflow.sandbox?.agents === false && 'Agents are not confined, so the examiner may have read the change.',
    ...dismissalsOf(work).map((each) => `The reviewer dismissed the examiner's test ${describeDismissal(each)}`),
  ];
  return gaps.flatMap((gap) => gap || []);
}
