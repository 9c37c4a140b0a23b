import * as Effect from 'effect/Effect';
import { reviewerPrompt } from '../../core/prompts/reviewer.ts';
import { obligationsOf } from '../../core/spec/work-spec.ts';
import { shortId, some } from '../../core/text.ts';
import { NO_USAGE } from '../../core/work/agent-outcome.ts';
import { invalidReview, readCitations, readReview, treeNamedIn, unfenced } from '../../core/work/answers.ts';
import { reviewerApproval, reviewerRequest } from '../../core/work/guarding.ts';
import type { AgentTurn } from '../../services/agent.ts';
import { Artifacts } from '../../services/artifacts.ts';
import { Git } from '../../services/git.ts';
import { adviceFor } from '../advice.ts';
import type { Program } from '../program.ts';
import { borrow } from '../repository/borrow.ts';
import { publish } from '../repository/dossier.ts';
import { snapshotText } from '../repository/stored.ts';
import { endsOf, type Run } from './run.ts';
import { attach, openExchange, takeTurn } from './turn.ts';

interface Answer extends Pick<AgentTurn, 'answer' | 'usage' | 'log'> {
  /** Why it does not count, whatever it says. */
  readonly flaw: string | null;
}

/** `null` after a setback. */
const askReviewer = (run: Run): Program<Answer | null> =>
  Effect.gen(function* () {
    const { session, checkout } = run;
    const { work } = session;
    const { base, candidate } = endsOf(work);
    // The reviewer reads the evidence in the dossier.
    yield* publish(session.history);
    const exchange = yield* openExchange(work);
    const diff = yield* attach(exchange, 'change.diff', yield* (yield* Git).diff(base.tree, candidate.tree));
    const prompt = reviewerPrompt(work, yield* snapshotText(work, 'brief'), diff, yield* adviceFor(work, 'reviewer'));
    const { value: turn, changed } = yield* borrow(work, checkout, () =>
      takeTurn(run, {
        role: 'reviewer',
        exchange,
        prompt,
        intent: (used) => ({ type: 'review_started', data: { tree: candidate.tree, ...used } }),
      }),
    );
    if (!turn) return null;
    const flaw = changed.length
      ? `The repository changed during the review (${some(changed)}); that is undone, and the review is void.`
      : turn.failure && `The reviewer broke off: ${turn.failure.message}`;
    return { ...turn, flaw };
  }).pipe(Effect.scoped);

const readImported = (log: string, tree: string): Program<Answer> =>
  Effect.gen(function* () {
    const answer = unfenced((yield* (yield* Artifacts).get(log)) ?? '');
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
    const given = yield* imported ? readImported(imported, tree) : askReviewer(run);
    if (!given) return;

    const { answer, usage, log, flaw } = given;
    const obligations = obligationsOf(work.spec).map(({ id }) => id);
    const verdict = flaw ? invalidReview(flaw) : readReview(answer, obligations, run.carried.secrets);
    const citations = readCitations(answer, reviewerRequest(work)?.paths ?? [], obligations);
    const approval = verdict.result === 'PASS' && reviewerApproval(work, citations);
    yield* run.session.record(
      { type: 'review_recorded', data: { tree, ...verdict, usage, log, ...(imported && { imported: true }) } },
      ...(approval ? [{ type: 'approval_given', data: approval } as const] : []),
    );
  });
