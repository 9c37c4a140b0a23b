import * as Clock from 'effect/Clock';
import * as Context from 'effect/Context';
import * as Effect from 'effect/Effect';
import type { Issue } from '../../../core/issue.ts';
import { totalTokens } from '../../../core/work/agent-outcome.ts';
import { isSetback } from '../../../core/work/setback.ts';
import { runWork } from '../../../engine/operations/work/run.ts';
import { type Program, refuseIf, type Services } from '../../../engine/program.ts';
import { sleepPart } from '../../../engine/sleep.ts';
import { Agent, type AgentRequest, type AgentService, type AgentTurn } from '../../../services/agent.ts';
import { budgetIssues } from '../model/schedule.ts';
import { changeCampaign, readCampaign, recordIn } from './store.ts';

const UNKNOWN_RESET_MS = 15 * 60_000;

/** Plain data, so that it can be sent to another machine. */
export interface WorkOrder {
  readonly campaign: string;
  readonly feature: string;
  readonly workId: string;
  readonly maxIterations: number;
}

/** Runs a feature's work until it is ready, or gives the reasons why it is not. */
export type Worker = (order: WorkOrder) => Program<ReadonlyArray<Issue>>;

const sitOutPause = (name: string): Program<void> =>
  Effect.gen(function* () {
    const leftMs = (yield* readCampaign(name)).pausedUntilMs - (yield* Clock.currentTimeMillis);
    if (leftMs > 0) yield* Effect.zipRight(sleepPart(leftMs), sitOutPause(name));
  });

/** A turn that waits while the campaign is paused, and is paid for from the campaign's budget. */
const meteredTurn = (
  agent: AgentService,
  { campaign, feature: id }: WorkOrder,
  request: AgentRequest,
): Program<AgentTurn> =>
  Effect.gen(function* () {
    const role = request.role === 'executor' ? 'executor' : 'reviewer';
    yield* sitOutPause(campaign);
    const claimedMs = yield* Clock.currentTimeMillis;
    yield* changeCampaign(campaign, (now) =>
      Effect.as(refuseIf(budgetIssues(now, role, claimedMs)), [{ type: 'turn_claimed', data: { id, role } }]),
    );
    const turn = yield* agent.run(request);
    const { failure, usage } = turn;
    const resetMs = failure?.resets_at_ms ?? (yield* Clock.currentTimeMillis) + UNKNOWN_RESET_MS;
    const data = {
      id,
      tokens: totalTokens(usage),
      refunded: role === 'executor' && failure !== null && isSetback(failure),
      paused_until_ms: failure?.kind === 'usage_limit' ? resetMs : null,
    };
    yield* recordIn(campaign, { type: 'turn_charged', data });
    return turn;
  });

/** In this process. It shares nothing with the campaign, or with other jobs, but ledgers, locks and git. */
const localWorker: Worker = (order) =>
  Effect.gen(function* () {
    const [agent, context] = [yield* Agent, yield* Effect.context<Services>()];
    const metered: AgentService = {
      ...agent,
      run: (request) => Effect.provide(meteredTurn(agent, order, request), context),
    };
    const run = runWork(order.workId, { worktree: true, max_iterations: order.maxIterations });
    return (yield* Effect.provideService(run, Agent, metered)).issues;
  });

/** The one way by which a campaign has its works run. */
export class Workers extends Context.Reference<Workers>()('assay/Workers', {
  defaultValue: (): Worker => localWorker,
}) {}
