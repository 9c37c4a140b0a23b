import * as Effect from 'effect/Effect';
import { failuresToShow } from '../../../core/prompts/work.ts';
import { finishedIssues } from '../../../core/work/decide.ts';
import type { Usage } from '../../../core/work/records.ts';
import { handle } from '../../../engine/ledger/writer.ts';
import { openSession, unlessStopped } from '../../../engine/operations/work/open.ts';
import { maskedDiff } from '../../../engine/privacy/mask.ts';
import { type Program, refuseIf } from '../../../engine/program.ts';
import { siteOf } from '../../../engine/repository/checkout.ts';
import { snapshotText } from '../../../engine/repository/facts.ts';
import { consult } from '../../../engine/steps/consult.ts';
import { Artifacts } from '../../../services/artifacts.ts';
import { Lock } from '../../../services/lock.ts';
import { ADVICE, lastFinishedPass } from '../model/advice.ts';
import { escalationPrompt } from '../model/prompts.ts';

export interface EscalateRequest {
  readonly agent?: string;
  readonly model?: string;
  readonly reasoning_effort?: string;
}

export interface Escalation {
  readonly diagnosis: string;
  readonly agent: string;
  readonly model: string | null;
  readonly usage: Usage;
}

/** Asks for a diagnosis of what is wrong now, which the next pass is shown. */
export const escalateWork = (id: string, flags: EscalateRequest = {}): Program<Escalation> =>
  Effect.gen(function* () {
    const artifacts = yield* Artifacts;
    const session = yield* openSession(id, 'the escalation');
    const { work } = session;
    yield* refuseIf(finishedIssues(work));
    yield* (yield* Lock).hold((yield* siteOf(work, false)).checkout, `the escalation of ${id}`);

    const failures = yield* Effect.forEach(failuresToShow(work), (result) =>
      Effect.map(artifacts.get(result.log), (output) => ({ id: result.id, output: output ?? '' })),
    );
    const { base, candidate } = work;
    const diff = base && candidate ? yield* maskedDiff(work, base.tree, candidate.tree) : '';
    const prompt = escalationPrompt(work, yield* snapshotText(work, 'brief'), failures, diff);
    const { answer, log, usage, agent, model, view } = yield* unlessStopped(
      session,
      consult({ role: 'escalation', prompt, work, flags }),
    );
    const data = {
      work: id,
      after_pass: lastFinishedPass(work),
      agent,
      tree: view.tree,
      prompt: yield* artifacts.put(prompt),
      turn: { model, usage, log: yield* artifacts.put(log) },
      output: yield* artifacts.put(answer),
    };
    yield* handle(ADVICE, id, { kind: 'record_diagnosis', data });
    return { diagnosis: answer, agent, model, usage };
  }).pipe(Effect.scoped);
