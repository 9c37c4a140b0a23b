import * as Effect from 'effect/Effect';
import { reviewerPrompt } from '../../core/prompts/reviewer.ts';
import { obligationsOf } from '../../core/spec/work-spec.ts';
import { some } from '../../core/text.ts';
import { invalidReview, readCitations, readReview } from '../../core/work/answers.ts';
import { reviewerApproval, reviewerRequest } from '../../core/work/guarding.ts';
import { Git } from '../../services/git.ts';
import { adviceFor } from '../advice.ts';
import type { Program } from '../program.ts';
import { borrow } from '../repository/borrow.ts';
import { publish } from '../repository/dossier.ts';
import { snapshotText } from '../repository/stored.ts';
import { endsOf, type Run } from './run.ts';
import { attach, openExchange, takeTurn } from './turn.ts';

/** Has the candidate judged by an agent that did not write it. */
export const review = (run: Run): Program<void> =>
  Effect.gen(function* () {
    const { session, checkout, carried } = run;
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
    if (!turn) return;
    const flaw = changed.length
      ? `The repository changed during the review (${some(changed)}); that is undone, and the review is void.`
      : turn.failure && `The reviewer broke off: ${turn.failure.message}`;
    const obligations = obligationsOf(work.spec).map(({ id }) => id);
    const verdict = flaw ? invalidReview(flaw) : readReview(turn.answer, obligations, carried.secrets);
    const citations = readCitations(turn.answer, reviewerRequest(work)?.paths ?? [], obligations);
    const approval = verdict.result === 'PASS' && reviewerApproval(work, citations);
    yield* session.record(
      { type: 'review_recorded', data: { tree: candidate.tree, ...verdict, usage: turn.usage, log: turn.log } },
      ...(approval ? [{ type: 'approval_given', data: approval } as const] : []),
    );
  }).pipe(Effect.scoped);
