import * as Effect from 'effect/Effect';
import type { TreeId } from '../../core/primitives.ts';
import { examSection, examText } from '../../core/prompts/exam.ts';
import { reviewerPrompt } from '../../core/prompts/work.ts';
import { maskKnown } from '../../core/redact.ts';
import { shortId, some } from '../../core/text.ts';
import { joinPath } from '../../core/tree.ts';
import {
  ANSWER_SCHEMAS,
  DISMISSING_SCHEMA,
  invalidReview,
  readCitations,
  readDismissals,
  readReview,
  treeNamedIn,
} from '../../core/work/answers.ts';
import { dismissalsAmong } from '../../core/work/exam-paper.ts';
import { reviewerRequest } from '../../core/work/gate.ts';
import { commitsDossier, workFolder } from '../../core/work/layout.ts';
import { NO_USAGE } from '../../core/work/records.ts';
import { dueInReview, endsOf } from '../../core/work/state.ts';
import type { AgentTurn } from '../../services/agent.ts';
import { Artifacts } from '../../services/artifacts.ts';
import { Git } from '../../services/git.ts';
import { adviceFor } from '../feature.ts';
import { workTip } from '../git/refs.ts';
import { borrow } from '../git/set-aside.ts';
import type { History } from '../ledger/history.ts';
import type { Program } from '../program.ts';
import { dossierFiles, publish } from '../repository/dossier.ts';
import { snapshotText } from '../repository/facts.ts';
import type { Run } from './check-out.ts';
import { scratchCopy } from './consult.ts';
import { examToReview, type StoredExam } from './exam.ts';
import { agentChoice, attach, takeTurn } from './turn.ts';

interface Answer extends Pick<AgentTurn, 'answer' | 'usage' | 'log'> {
  /** Why it does not count, whatever it says. */
  readonly flaw: string | null;
}

/** The candidate, with the dossier in which the reviewer reads the evidence, whether or not that is committed. */
const treeToReview = (history: History, checkout: string): Program<string> =>
  Effect.gen(function* () {
    const { work } = history;
    const tip = yield* workTip(work);
    if (commitsDossier(work.spec)) return yield* Git.treeOf(tip);
    const folder = joinPath(work.spec.directory, workFolder(work));
    return yield* Git.edit(
      tip,
      (yield* dossierFiles(history, checkout)).map(([name, content]) => ({ path: joinPath(folder, name), content })),
    );
  });

/** `null` after a setback. */
const askReviewer = (run: Run, { failures, files }: StoredExam): Program<Answer | null> =>
  Effect.gen(function* () {
    const { session, checkout } = run;
    const { work } = session;
    const { base, candidate } = endsOf(work);
    yield* publish(session.history);
    const view = { tree: yield* treeToReview(session.history, checkout), parent: base.commit, checkout };
    const copy = yield* scratchCopy(view, yield* agentChoice(work, 'reviewer', checkout), base.commit);
    const { exchange, choice, fromBase } = copy;
    const change = yield* Git.diff(base.tree, candidate.tree, undefined, { decrypt: true });
    const secrets = yield* session.findSecrets([change, examText(failures, files)], run.carried.secrets);
    const diff = yield* attach(exchange, 'change.diff', maskKnown(change, secrets));
    const whole = failures.length
      ? yield* attach(exchange, 'exam.txt', maskKnown(examText(failures, files), secrets))
      : null;
    const exam = whole ? examSection(failures, files, whole.path) : '';
    const prompt = reviewerPrompt(
      work,
      yield* snapshotText(work, 'brief'),
      diff,
      yield* adviceFor(work, 'reviewer'),
      fromBase,
      exam,
    );
    // The copy is no sandbox, so the checkout is watched too.
    const { value: turn, changed: inCheckout } = yield* borrow(work, checkout, () =>
      takeTurn(run, {
        role: 'reviewer',
        exchange,
        choice,
        prompt,
        answerSchema: exam ? DISMISSING_SCHEMA : ANSWER_SCHEMAS.reviewer,
        unrecorded: exam,
        intent: (used) => ({ type: 'review_started', data: { tree: candidate.tree, ...used } }),
      }),
    );
    if (!turn) return null;
    const changed = [...inCheckout, ...(yield* copy.changed)];
    const flaw = changed.length
      ? `The repository changed during the review (${some(changed)}); that is undone, and the review is void.`
      : turn.failure && `The reviewer broke off: ${turn.failure.message}`;
    return { ...turn, flaw };
  }).pipe(Effect.scoped);

const readImported = (log: string, tree: TreeId): Program<Answer> =>
  Effect.gen(function* () {
    const answer = yield* Artifacts.get(log);
    const named = treeNamedIn(answer) ?? tree;
    const flaw = tree.startsWith(named)
      ? null
      : `The review is of tree ${shortId(named)}, and the work is at ${shortId(tree)}.`;
    return { answer, usage: NO_USAGE, log, flaw };
  });

/** Has the candidate judged by an agent that did not write it, or takes the judgement that the operator brought. */
export const review = (run: Run): Program<void> =>
  Effect.gen(function* () {
    const { work } = run.session;
    const { tree } = endsOf(work).candidate;
    const imported = work.run?.options.imported_review;
    const exam = yield* examToReview(work);
    const given = yield* imported ? readImported(imported, tree) : askReviewer(run, exam);
    if (!given) return;

    const { answer, usage, log, flaw } = given;
    const obligations = dueInReview(work);
    const verdict = flaw ? invalidReview(flaw) : readReview(answer, obligations, run.carried.secrets);
    const citations = readCitations(answer, reviewerRequest(work)?.paths ?? [], obligations);
    const claimed = verdict.result === 'INVALID' ? [] : readDismissals(answer, run.carried.secrets);
    const dismissed = work.exam ? dismissalsAmong(work.exam.exam, exam.failures, claimed) : [];
    const extras = { ...(imported && { imported: true }), ...(dismissed.length > 0 && { dismissed }) };
    const recorded = { tree, ...verdict, usage, log, ...extras };
    yield* run.session.decide({ kind: 'record_review', ...recorded, citations });
  });
