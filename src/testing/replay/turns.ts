import { obligationsOf } from '../../core/spec/work-spec.ts';
import { NO_USAGE, type Role, type Usage } from '../../core/work/agent-outcome.ts';
import { readReview } from '../../core/work/answers.ts';
import { timeLeftMs } from '../../core/work/budget.ts';
import type { DataOf } from '../../core/work/events.ts';
import { reviewerApproval, reviewerRequest } from '../../core/work/guarding.ts';
import { retryAtMs } from '../../core/work/setback.ts';
import { MISHAPS, type Mishap } from './script.ts';
import type { Stage } from './stage.ts';

const TURN_MS = 60_000;
const USAGE: Usage = { input_tokens: 900, cached_input_tokens: 600, output_tokens: 100 };
/** Readers must cope with whatever an agent says. */
const SUMMARY = 'Did “it”:\n\t"naïve" \\ 😀';

/** How a step ended the run, if it did. */
export type Cut = 'interrupted' | 'killed' | undefined;

const isMishap = (outcome: string): outcome is Mishap => MISHAPS.some((mishap) => mishap === outcome);

function agentUsed(stage: Stage, section: 'execution' | 'review'): Omit<DataOf<'review_started'>, 'tree'> {
  const { agent, model } = stage.work.spec.workflow[section];
  return { agent, model, prompt: stage.artifact('prompt') };
}

function takeTime(stage: Stage): void {
  stage.nowMs += Math.min(TURN_MS, timeLeftMs(stage.work, stage.nowMs) ?? TURN_MS);
}

function suffer(stage: Stage, role: Role, kind: Mishap): Cut {
  if (kind === 'interrupted' || kind === 'killed') return kind;
  const failure = { kind, message: 'The provider refused the request.', resets_at_ms: null };
  const retry_at_ms = retryAtMs(stage.work, failure, stage.nowMs);
  const log = stage.artifact('log');
  stage.record({ type: 'agent_failed', data: { role, failure, retry_at_ms, usage: NO_USAGE, log } });
}

export function takePass(stage: Stage): Cut {
  const outcome = stage.outcome('passes');
  const pass = stage.work.iterations + 1;
  const operator_files = stage.artifact('operator files');
  stage.record({ type: 'pass_started', data: { pass, ...agentUsed(stage, 'execution'), operator_files } });
  takeTime(stage);
  if (!['idle', 'overloaded', 'login'].includes(outcome)) stage.tree = stage.edited(stage.tree);
  if (isMishap(outcome)) return suffer(stage, 'executor', outcome);
  const claim = outcome === 'idle' ? 'complete' : outcome;
  stage.record({
    type: 'pass_finished',
    data: { pass, claim, summary: SUMMARY, test_changes: [], usage: USAGE, log: stage.artifact('log') },
  });
}

export function takeReview(stage: Stage): Cut {
  const result = stage.outcome('reviews');
  const { work } = stage;
  const { tree } = stage.candidate;
  stage.record({ type: 'review_started', data: { tree, ...agentUsed(stage, 'review') } });
  takeTime(stage);
  if (isMishap(result)) return suffer(stage, 'reviewer', result);
  const obligations = obligationsOf(work.spec).map(({ id }) => id);
  const answer = { result, summary: SUMMARY, met: result === 'PASS' ? obligations : [] };
  const verdict = readReview(result === 'INVALID' ? null : JSON.stringify(answer), obligations);
  const citations = reviewerRequest(work)?.paths.map((path) => ({ path, requirement: obligations[0] ?? '' }));
  const approval = result === 'PASS' && reviewerApproval(work, citations ?? []);
  stage.record({ type: 'review_recorded', data: { tree, ...verdict, usage: USAGE, log: stage.artifact('log') } });
  if (approval) stage.record({ type: 'approval_given', data: approval });
}
