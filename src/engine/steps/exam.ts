// Runs the examiner's tests, and reads back what is stored of them.
import * as Effect from 'effect/Effect';
import type * as Schema from 'effect/Schema';
import { failure } from '../../core/errors.ts';
import type { Attachment } from '../../core/prompts/work.ts';
import { redact } from '../../core/redact.ts';
import { validationsOf } from '../../core/spec/work-spec.ts';
import { ofType } from '../../core/streams/audit.ts';
import { withPrerequisites } from '../../core/work/evidence.ts';
import { examVerdictOf } from '../../core/work/exam.ts';
import {
  type ExamFailure,
  ExamFailures,
  ExamPaper,
  type ExamRun,
  keyOfFailure,
  markExam,
  textOfFile,
} from '../../core/work/exam-paper.ts';
import type { ValidationResult } from '../../core/work/records.ts';
import type { Work } from '../../core/work/state.ts';
import { Artifacts } from '../../services/artifacts.ts';
import { Git } from '../../services/git.ts';
import { censusOf } from '../checks/stored-census.ts';
import { readArtifact } from '../files.ts';
import { testSideOf } from '../guards/test-side.ts';
import type { Session } from '../ledger/session.ts';
import type { Carried } from '../privacy/carry.ts';
import type { Program } from '../program.ts';
import type { HeldOutRequest } from './guard.ts';
import { validateTree } from './validate.ts';

const load = <A, I>({ id }: Work, schema: Schema.Schema<A, I>, hash: string): Program<A> =>
  Effect.filterOrFail(
    readArtifact(schema, hash),
    (found) => found !== null,
    () =>
      failure(
        'artifact_missing',
        `The examiner's tests of ${id} are not stored here.`,
        `Have new ones written with \`assay work resume ${id} --examine\`.`,
      ),
  );

/** An exam does not travel with a dossier, so a clone has none. */
export const isExamLost = ({ exam, examVerdicts }: Work): Program<boolean> =>
  Effect.exists(exam ? [exam.exam, ...examVerdicts.map(({ report }) => report)] : [], (hash) =>
    Effect.map(Artifacts.get(hash), (text) => text === null),
  );

export interface StoredExam {
  readonly files: ReadonlyArray<Attachment>;
  /** The paths that the examiner changed to no effect. */
  readonly dropped: ReadonlyArray<string>;
  readonly failures: ReadonlyArray<ExamFailure>;
}

const NO_EXAM: StoredExam = { files: [], dropped: [], failures: [] };

/** The exam, with its failures on a tree. */
export const readExam = (work: Work, tree: string | undefined): Program<StoredExam> =>
  Effect.gen(function* () {
    if (!work.exam) return NO_EXAM;
    const { files, dropped } = yield* load(work, ExamPaper, work.exam.exam);
    const verdict = examVerdictOf(work, tree);
    return {
      files: files.map((file) => ({ path: file.path, text: textOfFile(file) })),
      dropped,
      failures: verdict ? yield* load(work, ExamFailures, verdict.report) : [],
    };
  });

/** What a reviewer must judge: nothing, unless a test fails on the candidate. */
export const examToReview = (work: Work): Program<StoredExam> =>
  examVerdictOf(work, work.candidate?.tree)?.failed.length
    ? readExam(work, work.candidate?.tree)
    : Effect.succeed(NO_EXAM);

/** Runs the exam as held-out checks are run. The ledger learns how many tests failed, and not which. */
export const runExam = (session: Session, carried: Carried, question: HeldOutRequest): Program<void> =>
  Effect.gen(function* () {
    const { work } = session;
    if (!work.exam) return;
    const { base, tree, soundTree, baseline } = question;
    const { exam } = work.exam;
    const paper = yield* load(work, ExamPaper, exam);
    const edits = [...paper.helpers, ...paper.files].map(({ path, content, executable }) => ({
      path,
      content,
      executable,
    }));
    const visible = validationsOf(work.spec);
    const { directory } = work.spec;
    const side = yield* testSideOf({ directory, validations: visible, base: base.tree, candidate: base.tree });
    // A linter's view of files that the executor cannot see is nothing that it could fix.
    const judged = visible.filter(({ id }) => !side.staticChecks.includes(id));
    const request = { parent: base.commit, validations: withPrerequisites(work, judged) };
    const latest = (on: string, id: string): ValidationResult | undefined =>
      ofType(session.history.events, 'validation_recorded').findLast(({ data }) => data.tree === on && data.id === id)
        ?.data;

    // The base is expected to fail, and a failure is never reused, so it is run for the first pass alone.
    const baseTree = yield* Git.edit(base.tree, edits);
    if (judged.some(({ id }) => !latest(baseTree, id))) {
      yield* validateTree(session, carried, { ...request, purpose: 'exam_base', tree: baseTree });
    }
    const examTree = yield* Git.edit(soundTree, edits);
    const results = yield* validateTree(session, carried, { ...request, purpose: 'exam', tree: examTree, baseline });

    const censusIn = (result: ValidationResult | undefined): Program<ExamRun['census']> =>
      result ? censusOf(result) : Effect.succeed(null);
    const runs = yield* Effect.forEach(
      results.filter(({ id }) => judged.some((each) => each.id === id)),
      (result): Program<ExamRun> =>
        Effect.all({
          id: Effect.succeed(result.id),
          passed: Effect.succeed(result.status === 'passed'),
          output: Effect.map(Artifacts.get(result.log), (text) => `${result.id} ${result.detail}.\n${text ?? ''}`),
          census: censusOf(result),
          without: censusIn(latest(soundTree, result.id) ?? latest(tree, result.id)),
          base: censusIn(baseline.find(({ id }) => id === result.id)),
          baseWithExam: censusIn(latest(baseTree, result.id)),
        }),
    );
    const marks = markExam(paper, runs);
    // The reviewer is shown masked names, and dismisses by those.
    const mask = (text: string): string => redact(text.toWellFormed(), carried.secrets);
    const failures = marks.failures.map((each) => ({ ...each, name: mask(each.name), message: mask(each.message) }));
    const failedOnBase = (id: string): number => baseline.find((each) => each.id === id)?.census?.totals.failed ?? 0;
    const isRed = ({ id }: ExamRun): boolean => {
      const result = latest(baseTree, id);
      return result?.status !== 'passed' && !(failedOnBase(id) && result?.census?.totals.failed === failedOnBase(id));
    };
    yield* session.observe({
      type: 'exam_recorded',
      data: {
        tree,
        tests: marks.tests,
        failed: failures.map((each) => keyOfFailure(exam, each)),
        red_on_base: runs.some(isRed),
        report: yield* Artifacts.put(JSON.stringify(failures)),
      },
    });
  });
