import * as Effect from 'effect/Effect';
import { evidenceFiles } from '../../../core/dossier/review.ts';
import { failure } from '../../../core/errors.ts';
import type { WorkId } from '../../../core/primitives.ts';
import { examSection } from '../../../core/prompts/exam.ts';
import { executorPrompt, failuresToShow, plannerPrompt, reviewerPrompt } from '../../../core/prompts/work.ts';
import { joinPath, relativeTo } from '../../../core/tree.ts';
import { finishedIssues } from '../../../core/work/decide.ts';
import { evidenceIssues } from '../../../core/work/gate.ts';
import { gateCommand } from '../../../core/work/gated.ts';
import { presetOf } from '../../../core/work/layout.ts';
import type { Work } from '../../../core/work/state.ts';
import { Artifacts } from '../../../services/artifacts.ts';
import { Files } from '../../../services/files.ts';
import { Git } from '../../../services/git.ts';
import { adviceFor, Prompts } from '../../feature.ts';
import { type Document, readDocument } from '../../files.ts';
import { holderOf, workTip } from '../../git/refs.ts';
import { latestTree, presentTree } from '../../git/trees.ts';
import { readFolded } from '../../ledger/history.ts';
import type { Session } from '../../ledger/session.ts';
import { maskFor, withoutSecrets } from '../../privacy/mask.ts';
import { type Program, refuseIf } from '../../program.ts';
import { publish } from '../../repository/dossier.ts';
import { snapshotText } from '../../repository/facts.ts';
import { examToReview } from '../../steps/exam.ts';
import { inspectWork, reportOn } from './inspect.ts';
import { openSession } from './open.ts';
import { workDiff } from './read.ts';
import { type RunOutcome, type RunRequest, runSession } from './run.ts';

/**
 * Puts the work's branch in a checkout, if it is in none, and commits what has changed there. No agent is started.
 * Until the next pass, changes are judged as an agent's would be, since one may have made them.
 */
export const captureWork = (
  id: WorkId,
  { worktree = false }: { readonly worktree?: boolean } = {},
): Program<RunOutcome> =>
  Effect.gen(function* () {
    const session = yield* openSession(id, 'the capture');
    const { work } = session;
    yield* refuseIf(finishedIssues(work));
    if (work.spec.gated) {
      const hint = `Commit on your own branch, and run \`${gateCommand(work.spec.gated)}\`.`;
      return yield* failure('invalid_input', `${id} judges commits, and has no checkout.`, hint);
    }
    const checkout = work.byHand && work.checkout && !work.uncaptured && (yield* holderOf(work.branch));
    if (!checkout || (yield* presentTree(work, checkout)) !== work.candidate?.tree) {
      return yield* runSession(session, { goal: 'capture' }, worktree);
    }
    yield* publish(session.history);
    return { ...(yield* reportOn(session.history)), issues: [] };
  }).pipe(Effect.scoped);

/** A review that was saved in the work's checkout would otherwise become part of the tree that it judges. */
const leaveOut = (session: Session, file: string): Program<void> =>
  Effect.gen(function* () {
    const { checkout: prepared, branch } = session.work;
    const checkout = yield* holderOf(branch);
    const path = checkout && relativeTo(checkout, file);
    if (!path || !prepared || prepared.loose.includes(path)) return;
    const [committed] = yield* Git.read(yield* workTip(session.work), [path]);
    if (committed !== null) {
      const hint = 'Move it out of the checkout, and import it from there.';
      return yield* failure('invalid_input', `${path} is committed on ${branch}, so it would review itself.`, hint);
    }
    yield* session.decide({ kind: 'leave_out', paths: [path] });
  });

/** Has the present tree checked, and takes a reviewer's answer from a file. It is held to the same rules as any. */
export const importReview = (
  id: WorkId,
  review: Document,
  { examine }: Pick<RunRequest, 'examine'> = {},
): Program<RunOutcome> =>
  Effect.gen(function* () {
    const { text } = yield* readDocument(review);
    const session = yield* openSession(id, 'the review');
    const { work } = session;
    yield* refuseIf([...finishedIssues(work), ...(work.base ? [] : evidenceIssues(work))]);
    if ('path' in review) yield* leaveOut(session, review.path);
    const imported_review = yield* Artifacts.put((yield* maskFor(work))(text));
    return yield* runSession(session, { goal: 'review', imported_review, examine }, false);
  }).pipe(Effect.scoped);

export type PromptKind = 'plan' | 'work' | 'review';

const forWork = (work: Work, brief: string): Program<string> =>
  Effect.gen(function* () {
    const artifacts = yield* Artifacts;
    const failures = yield* Effect.forEach(failuresToShow(work), (result) =>
      Effect.map(artifacts.get(result.log), (text) => ({
        result,
        log: { path: artifacts.locate(result.log), text: text ?? '' },
      })),
    );
    const text = executorPrompt(work, brief, failures, yield* adviceFor(work, 'executor'));
    return (yield* Prompts)({ role: 'executor', work, text });
  });

const forReview = (work: Work, brief: string): Program<string> =>
  Effect.gen(function* () {
    const artifacts = yield* Artifacts;
    const latest = yield* latestTree(work);
    if (latest && latest !== work.candidate?.tree) {
      const message = `${work.branch} has changes that are not checked, and that the prompt would leave out.`;
      return yield* failure(
        'evidence_stale',
        message,
        `Take them in with \`assay work ${work.byHand ? 'check' : 'capture'} ${work.id}\`.`,
      );
    }
    yield* refuseIf(evidenceIssues(work).filter(({ code }) => code === 'no_changes'));
    const { diff } = yield* workDiff(work.id);
    const attachment = { path: artifacts.locate(yield* artifacts.put(diff)), text: diff };
    const { failures, files } = yield* examToReview(work);
    const exam = failures.length ? examSection(failures, files, '') : '';
    const text = reviewerPrompt(work, brief, attachment, yield* adviceFor(work, 'reviewer'), [], exam);
    const binding = `- Add \`"tree": "${work.candidate?.tree}"\`, which says what you reviewed.\n`;
    return (yield* Prompts)({ role: 'reviewer', work, text: text + binding });
  });

/** What Assay would tell an agent now, for an operator who starts the agent. */
export const workPrompt = (id: WorkId, kind: PromptKind): Program<string> =>
  Effect.gen(function* () {
    const { work } = yield* readFolded(id);
    const brief = yield* snapshotText(work, 'brief');
    const prompt =
      kind === 'plan'
        ? plannerPrompt(work, brief, yield* adviceFor(work, 'executor'))
        : yield* (kind === 'work' ? forWork : forReview)(work, brief);
    return yield* withoutSecrets(work, prompt);
  });

export interface WorkContext {
  /** The files that a prompt quotes or points to. `bytes` is `null` for one that is not on disk. */
  readonly files: ReadonlyArray<{ readonly path: string; readonly bytes: number | null }>;
  /** The validations from whose output it has an excerpt. Whole logs are never in a prompt. */
  readonly failures: ReadonlyArray<string>;
  readonly findings: number;
  /** The headings of the advice in it. */
  readonly advice: ReadonlyArray<string>;
}

/** What such a prompt is made of. Changes nothing. */
export const workContext = (id: WorkId, kind: PromptKind): Program<WorkContext> =>
  Effect.gen(function* () {
    const { work: view, state: work } = yield* inspectWork(id);
    const { brief, contract } = presetOf(work.spec);
    const own = kind === 'review' ? evidenceFiles(work).map(({ name }) => name) : ['Plan.md'];
    const paths = [brief, contract, 'Policy.md', ...own].map((name) => joinPath(view.dossier, name));
    const found = yield* Files.inspect(paths);
    return {
      files: paths.map((path, at) => ({ path, bytes: found[at]?.sizeBytes ?? null })),
      failures: kind === 'work' ? failuresToShow(work).map((result) => result.id) : [],
      findings: kind === 'plan' ? 0 : work.findings.length,
      advice: (yield* adviceFor(work, kind === 'review' ? 'reviewer' : 'executor')).map(({ heading }) => heading),
    };
  });
