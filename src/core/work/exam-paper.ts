// The examiner's files, and what their run shows. None of this goes in the ledger, which the executor can read.
import * as Schema from 'effect/Schema';
import { type Census, newFailures, newlyBarren, pairTests, ranIn, type TestOutcome } from '../census/census.ts';
import { fingerprint } from '../digest.ts';
import { lineOfTest, sameFile } from '../guards/breakage.ts';
import { Strings } from '../primitives.ts';
import { isSnapshot, onlyGainsTests } from '../test-side/added-tests.ts';
import { TEST_CODE } from '../test-side/table.ts';
import { isMereAddition, type TestSideChange } from '../test-side/test-side.ts';
import { plural } from '../text.ts';
import { isWithin, pathsOf } from '../tree.ts';
import { excerpt } from '../validation/outcome.ts';
import type { Dismissal } from './records.ts';

export const EXAM_LIMITS = { files: 100, fileBytes: 256 * 1024 } as const;

/** Its path is relative to the top of the repository. */
const File = Schema.Struct({ path: Schema.String, content: Schema.Uint8ArrayFromBase64, executable: Schema.Boolean });
export type ExamFile = typeof File.Type;

export const ExamPaper = Schema.Struct({
  /** `before` is the text of a file that the examiner extended, and empty for a new one. */
  files: Schema.Array(Schema.Struct({ ...File.fields, before: Schema.String })),
  /** The helpers and fixtures that the candidate had added, as the examiner saw them. */
  helpers: Schema.Array(File),
  /** The names of the candidate's own tests, which an extended file holds too. */
  known: Strings,
  dropped: Strings,
});
export type ExamPaper = typeof ExamPaper.Type;

export const textOfFile = ({ content }: ExamFile): string => new TextDecoder().decode(content);

/** Whether a change of the examiner's to the test side only adds, and so can weaken no test. */
export const onlyAdds = (change: TestSideChange, before: string, after: string): boolean =>
  isMereAddition(change) ||
  ((change.kind === 'test' || isSnapshot(change.path)) && onlyGainsTests(change.path, before, after));

export const ExamFailure = Schema.Struct({
  /** Of a test; else of a file that gave no test; else of the validation. */
  name: Schema.String,
  message: Schema.String,
  /** The exam's files that it may be in. */
  paths: Strings,
});
export type ExamFailure = typeof ExamFailure.Type;

export const ExamFailures = Schema.Array(ExamFailure);

/** Stands for a failure in the ledger. The exam's hash keeps a dismissal from outliving the exam. */
export const keyOfFailure = (exam: string, { name }: Pick<ExamFailure, 'name'>): string => fingerprint([exam, name]);

/** One validation, with and without the exam. */
export interface ExamRun {
  readonly id: string;
  readonly passed: boolean;
  readonly output: string;
  readonly census: Census | null;
  /** On the same code, without the exam. */
  readonly without: Census | null;
  readonly base: Census | null;
  readonly baseWithExam: Census | null;
}

const OUTPUT_CHARS = 3000;

const ran = (census: Census | null): number => (census ? ranIn(census.totals) : 0);

function addedIn(file: ExamPaper['files'][number]): string {
  const old = new Set(file.before.split('\n'));
  return textOfFile(file)
    .split('\n')
    .filter((line) => !old.has(line))
    .join('\n');
}

/** The candidate's own tests are judged as it now has them, and not as they stood in a file that was extended. */
function ownTestsOf({ files, known }: ExamPaper): (test: TestOutcome) => boolean {
  const [before, added] = [files.map((file) => file.before).join('\n'), files.map(addedIn).join('\n')];
  const names = new Set(known);
  return ({ name }) => names.has(name) && lineOfTest(before, name) !== null && lineOfTest(added, name) === null;
}

/** A runner may name a file, a folder or a package, or nothing at all. */
function filesBehind({ files }: ExamPaper, file: string | null, name: string): ReadonlyArray<string> {
  const named = files.filter(({ path }) => sameFile(path, file) || (file && isWithin(path, file)));
  const defining = files.filter((each) => lineOfTest(addedIn(each), name) !== null);
  return pathsOf([named, defining, files].find((found) => found.length) ?? []);
}

function failuresOf(paper: ExamPaper, run: ExamRun): ReadonlyArray<ExamFailure> {
  const { id, passed, census, without, base, baseWithExam } = run;
  const output = excerpt(run.output, OUTPUT_CHARS);
  const failure = (name: string, file: string | null, message: string): ExamFailure => ({
    name,
    message: message || output,
    paths: filesBehind(paper, file, name),
  });
  const isOwn = ownTestsOf(paper);
  const holdsTests = (file: string): boolean =>
    paper.files.some((each) => sameFile(each.path, file) && TEST_CODE.test(textOfFile(each)));
  const failing = newFailures(without, census);
  const named = [
    ...failing.flatMap((test) => (isOwn(test) ? [] : failure(test.name, test.file, test.message))),
    ...newlyBarren(without, census, 'broken').map(({ file, cause }) =>
      failure(file, file, `It does not load.\n${cause || output}`),
    ),
    ...newlyBarren(without, census, 'empty').flatMap(({ file }) =>
      holdsTests(file) ? failure(file, file, 'It loaded and ran no test, as when the code exits early.') : [],
    ),
  ];
  // Exit 0 is not enough: what ran on the base must run here, less the old tests that the work has dropped.
  const missing = ran(baseWithExam) - Math.max(0, ran(base) - ran(without)) - ran(census);
  const unnamed = census && census.totals.failed - (without?.totals.failed ?? 0) > failing.length;
  const whole = (message: string): ExamFailure => ({ name: id, message, paths: pathsOf(paper.files) });
  if (!passed && (unnamed || !(named.length + failing.length))) return [...named, whole(output)];
  return missing > 0 && !named.length ? [whole(`${plural(missing, 'test')} did not run.\n${output}`)] : named;
}

/** How many of the exam's tests a validation ran. `null` without a census. */
function countIn(paper: ExamPaper, { census, without }: ExamRun): number | null {
  if (!census) return null;
  if (!census.named || without?.named === false) return Math.max(0, ran(census) - ran(without));
  const isOwn = ownTestsOf(paper);
  const { fresh } = pairTests(without?.tests ?? [], census.tests);
  return fresh.filter((test) => test.outcome !== 'skipped' && !isOwn(test)).length;
}

export interface ExamMarks {
  /** One for each name, since a dismissal goes by that. */
  readonly failures: ReadonlyArray<ExamFailure>;
  readonly tests: number | null;
}

export function markExam(paper: ExamPaper, runs: ReadonlyArray<ExamRun>): ExamMarks {
  const byName = new Map<string, ExamFailure>();
  for (const { name, message, paths } of runs.flatMap((run) => failuresOf(paper, run))) {
    const twin = byName.get(name);
    byName.set(name, {
      name,
      message: twin && twin.message !== message ? `${twin.message}\n\n${message}` : message,
      paths: [...new Set([...(twin?.paths ?? []), ...paths])],
    });
  }
  const counts = runs.map((run) => countIn(paper, run));
  const total = counts.reduce<number>((sum, count) => sum + (count ?? 0), 0);
  return { failures: [...byName.values()], tests: !total && counts.includes(null) ? null : total };
}

/** Those of a reviewer's dismissals that name a failure. */
export const dismissalsAmong = (
  exam: string,
  failures: ReadonlyArray<ExamFailure>,
  claimed: ReadonlyArray<Pick<Dismissal, 'test' | 'reason'>>,
): ReadonlyArray<Dismissal> =>
  failures.flatMap((failure) => {
    const found = claimed.find(({ test }) => test.trim() === failure.name.trim());
    return found ? { key: keyOfFailure(exam, failure), ...found } : [];
  });
