import * as Effect from 'effect/Effect';
import { executorPrompt, failuresToShow } from '../../core/prompts/executor.ts';
import { type Claim, readClaim } from '../../core/work/answers.ts';
import { Artifacts } from '../../services/artifacts.ts';
import { adviceForPass } from '../advice.ts';
import type { Program } from '../program.ts';
import { snapshotText } from '../repository/stored.ts';
import { noteOperatorFiles } from './operator-files.ts';
import type { Run } from './run.ts';
import { attach, openExchange, takeTurn } from './turn.ts';

/** Gives the executor one turn with what is wrong now, and records what it claims. */
export const pass = (run: Run): Program<void> =>
  Effect.gen(function* () {
    const artifacts = yield* Artifacts;
    const { work } = run.session;
    const number = work.iterations + 1;
    const exchange = yield* openExchange(work);
    const failures = yield* Effect.forEach(failuresToShow(work), (result, at) =>
      artifacts.get(result.log).pipe(
        Effect.flatMap((output) => attach(exchange, `failure-${at + 1}.log`, output ?? '')),
        Effect.map((log) => ({ result, log })),
      ),
    );
    const operator_files = yield* noteOperatorFiles(work, run.checkout, run.carried);
    const { advice, unrecorded, noteGiven } = yield* adviceForPass(work);
    const turn = yield* takeTurn(run, {
      role: 'executor',
      exchange,
      prompt: executorPrompt(work, yield* snapshotText(work, 'brief'), failures, advice),
      unrecorded,
      intent: (used) => ({ type: 'pass_started', data: { pass: number, ...used, operator_files } }),
    });
    if (!turn) return;
    yield* noteGiven;
    const claim: Claim = turn.failure
      ? { claim: 'failed', summary: turn.failure.message, test_changes: [] }
      : readClaim(turn.answer, run.carried.secrets);
    yield* run.session.observe({
      type: 'pass_finished',
      data: { pass: number, ...claim, usage: turn.usage, log: turn.log },
    });
  }).pipe(Effect.scoped);
