// The examiner's turn: it writes tests in a copy of the base, and those that only add are kept.
import { posix } from 'node:path';
import * as Clock from 'effect/Clock';
import * as Effect from 'effect/Effect';
import * as Schema from 'effect/Schema';
import type { TreeId } from '../../core/primitives.ts';
import { isCache } from '../../core/private-files.ts';
import { examinerPrompt } from '../../core/prompts/exam.ts';
import { isMereAddition } from '../../core/test-side/test-side.ts';
import { some } from '../../core/text.ts';
import { foldersOf, joinPath, pathsOf } from '../../core/tree.ts';
import { EXAM_LIMITS, type ExamFile, ExamPaper, onlyAdds, textOfFile } from '../../core/work/exam-paper.ts';
import { workFolder } from '../../core/work/layout.ts';
import { timeLeftMs } from '../../core/work/next.ts';
import type { AgentFailure } from '../../core/work/records.ts';
import { endsOf, resultsOf, type Work } from '../../core/work/state.ts';
import type { AgentTurn } from '../../services/agent.ts';
import { Artifacts } from '../../services/artifacts.ts';
import { Files } from '../../services/files.ts';
import { Git } from '../../services/git.ts';
import { censusOf } from '../checks/stored-census.ts';
import { presentIn } from '../files.ts';
import { borrow } from '../git/set-aside.ts';
import { textsIn } from '../git/trees.ts';
import { surveyChange, testSideBetween } from '../guards/change.ts';
import { collect, type Program } from '../program.ts';
import { snapshotFiles } from '../repository/dossier.ts';
import { snapshotText } from '../repository/facts.ts';
import type { Run } from './check-out.ts';
import { scratchCopy } from './consult.ts';
import { agentChoice, takeTurn } from './turn.ts';

/** A build in the copy may leave thousands of files, and each that is looked at is stored for the purpose. */
const MOST_READ = 1000;

/** Plain files only: a link could lead to the change, or to a secret. */
const readFiles = (top: string, paths: ReadonlyArray<string>): Program<ReadonlyArray<ExamFile>> =>
  Effect.gen(function* () {
    const isReal = ({ kind }: { readonly kind: string }): boolean => kind === 'folder';
    const folders = new Set(pathsOf((yield* presentIn(top, [...new Set(paths.flatMap(foldersOf))])).filter(isReal)));
    const found = (yield* presentIn(top, paths)).filter(
      ({ path, kind, sizeBytes }) =>
        kind === 'file' && sizeBytes <= EXAM_LIMITS.fileBytes && foldersOf(path).every((each) => folders.has(each)),
    );
    return yield* collect(found, ({ path, executable }) =>
      Effect.map(Files.read(joinPath(top, path), EXAM_LIMITS.fileBytes), (content) =>
        content ? [{ path, content, executable }] : [],
      ),
    );
  });

/** Sorts what the examiner changed in its copy of `given` into its exam and the rest. */
const collectExam = (
  work: Work,
  given: TreeId,
  top: string,
  changed: ReadonlyArray<string>,
): Program<Pick<ExamPaper, 'files' | 'dropped'>> =>
  Effect.gen(function* () {
    const paths = changed.filter((path) => ![...foldersOf(path), path].some((part) => isCache(part)));
    const isLikely = (path: string): number => Number(/test|spec/i.test(path));
    const written = yield* readFiles(top, paths.toSorted((a, b) => isLikely(b) - isLikely(a)).slice(0, MOST_READ));
    const side = yield* testSideBetween(work.spec, given, yield* Git.edit(given, written));
    const old = yield* textsIn(given, pathsOf(side.changes.filter(({ before }) => before)));
    const kept = written.flatMap((file) => {
      const change = side.changes.find(({ path }) => path === file.path);
      const before = old[file.path] ?? '';
      return change && onlyAdds(change, before, textOfFile(file)) ? { file: { ...file, before }, change } : [];
    });
    // Data alone examines nothing.
    const isTest = ({ change }: (typeof kept)[number]): number => Number(change.kind === 'test');
    const files = (kept.some(isTest) ? kept : [])
      .toSorted((a, b) => isTest(b) - isTest(a))
      .slice(0, EXAM_LIMITS.files)
      .map(({ file }) => file);
    const keptPaths = new Set(pathsOf(files));
    return { files, dropped: paths.filter((path) => !keptPaths.has(path)) };
  });

/** A turn that gave no exam stops the run, and the next one tries again. */
const recordFailure = ({ session }: Run, { usage, log }: AgentTurn, failure: AgentFailure): Program<void> =>
  Effect.gen(function* () {
    const nowMs = yield* Clock.currentTimeMillis;
    // What it printed may be its tests, and the ledger is committed.
    const [cause] = failure.message.split(' It printed: ');
    const message = `${cause} See \`assay work log ${session.id} --exam\`.`;
    // With no time left, the run is to stop for its budget.
    const retry_at_ms = timeLeftMs(session.work, nowMs) === 0 ? nowMs : null;
    const data = { role: 'examiner', failure: { ...failure, message }, retry_at_ms, usage, log } as const;
    yield* session.observe({ type: 'agent_failed', data });
  });

/** Has tests written by an agent that sees the task and the candidate's tests, and never its source. */
export const examine = (run: Run): Program<void> =>
  Effect.gen(function* () {
    const { session, checkout } = run;
    const { work } = session;
    const { directory } = work.spec;
    const { base, candidate } = endsOf(work);
    const { side, tests, baseWithTests } = yield* surveyChange(work);
    const given = yield* baseWithTests;
    // Of the dossier, only what the operator wrote. The rest tells of the change.
    const documents = Object.entries(yield* snapshotFiles(work)).map(([name, content]) => ({
      path: joinPath(directory, workFolder(work), name),
      content,
    }));
    const view = { tree: yield* Git.edit(given, documents), parent: base.commit, checkout };
    const copy = yield* scratchCopy(view, yield* agentChoice(work, 'examiner', checkout), base.commit, { blind: true });
    const isHelper = (change: (typeof side.changes)[number]): boolean =>
      isMereAddition(change) && change.kind === 'support';
    const helpers = yield* readFiles(copy.top, pathsOf(side.changes.filter(isHelper)).slice(0, MOST_READ));

    const changedTests = tests.flatMap(({ path, after }) => (after ? posix.relative(`/${directory}`, `/${path}`) : []));
    const prompt = examinerPrompt(work, yield* snapshotText(work, 'brief'), changedTests);
    // The copy is no sandbox, so the checkout is watched too.
    const { value: turn, changed: inCheckout } = yield* borrow(work, checkout, () =>
      takeTurn(run, {
        role: 'examiner',
        exchange: copy.exchange,
        choice: copy.choice,
        prompt,
        answerSchema: null,
        intent: (used) => ({ type: 'exam_started', data: { tree: candidate.tree, ...used } }),
      }),
    );
    if (!turn) return;
    if (turn.failure) return yield* recordFailure(run, turn, turn.failure);
    if (inCheckout.length) {
      const message = `The work's checkout changed during its turn (${some(inCheckout)}); that is undone, and the exam is void.`;
      return yield* recordFailure(run, turn, { kind: 'crashed', message, resets_at_ms: null });
    }

    const { files, dropped } = yield* collectExam(work, given, copy.top, yield* copy.changed);
    const extendsAny = files.some(({ before }) => before);
    const known = yield* collect(extendsAny ? resultsOf(work, 'candidate', candidate.tree) : [], (result) =>
      Effect.map(censusOf(result), (census) => census?.tests.map(({ name }) => name) ?? []),
    );
    const paper = { files, helpers, known, dropped: dropped.slice(0, MOST_READ) };
    const exam = yield* Artifacts.put(Schema.encodeSync(Schema.parseJson(ExamPaper))(paper));
    const data = { exam, files: files.length, dropped: dropped.length, usage: turn.usage, log: turn.log };
    yield* session.observe({ type: 'exam_written', data });
  }).pipe(Effect.scoped);
