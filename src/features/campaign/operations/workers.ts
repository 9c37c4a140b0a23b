// The seam between a campaign and whatever runs its works. The budget stays on the campaign's side of it.

import * as Clock from 'effect/Clock';
import * as Context from 'effect/Context';
import * as Effect from 'effect/Effect';
import type { AssayError } from '../../../core/errors.ts';
import type { Issue } from '../../../core/issue.ts';
import type { WorkId } from '../../../core/primitives.ts';
import type { Role } from '../../../core/spec/work-spec.ts';
import { isSetback } from '../../../core/work/next.ts';
import { type AgentFailure, totalTokens } from '../../../core/work/records.ts';
import { currentReview, isFinished, NOTHING_SPENT, type Work } from '../../../core/work/state.ts';
import { type Folded, readFolded, readHistory } from '../../../engine/ledger/history.ts';
import { runWork } from '../../../engine/operations/work/run.ts';
import { type Program, refuseIf, type Services, sleepPart } from '../../../engine/program.ts';
import { Agent, type AgentService, type AgentTurn } from '../../../services/agent.ts';
import type { CampaignData } from '../model/events.ts';
import { budgetIssues } from '../model/rules.ts';
import type { Campaign } from '../model/state.ts';
import { readCampaign } from './store.ts';
import { changeCampaign } from './write.ts';

const UNKNOWN_RESET_MS = 15 * 60_000;

/** Plain data, as a report is, so that it can be sent to another machine. */
export interface WorkOrder {
  readonly campaign: string;
  readonly feature: string;
  readonly workId: WorkId;
  /** The feature's own limit, to run the work with. */
  readonly maxIterations: number;
  /** Tighter limits, where the campaign has less left. They are for a worker that cannot reach the meter. */
  readonly caps: { readonly max_iterations?: number; readonly max_tokens?: number };
}

export interface TurnReport extends Pick<AgentTurn, 'usage' | 'failure'> {
  readonly role: Role;
}

/** Answered by the campaign, so it needs none of the worker's services. */
export interface Meter {
  /** Before each turn of an agent. It waits out a usage limit, and fails with `budget_spent` if the turn may not start. */
  readonly claim: (role: Role) => Effect.Effect<void, AssayError>;
  readonly report: (turn: TurnReport) => Effect.Effect<void, AssayError>;
}

/**
 * Runs a feature's work until it is ready, or gives the reasons why it is not. When it returns, the work's ledger must
 * be where the campaign reads it: whatever that shows, and the meter was not told, is charged then.
 */
export type Worker = (order: WorkOrder, meter: Meter) => Program<ReadonlyArray<Issue>>;

/** Runs the work on the services that it is given. */
const localWorker: Worker = ({ workId, maxIterations }, meter) =>
  Effect.gen(function* () {
    const agent = yield* Agent;
    const run: AgentService['run'] = (request) => {
      const role = request.role === 'executor' ? 'executor' : 'reviewer';
      return meter.claim(role).pipe(
        Effect.andThen(() => agent.run(request)),
        Effect.tap(({ usage, failure }) => meter.report({ role, usage, failure })),
      );
    };
    const work = runWork(workId, { worktree: true, max_iterations: maxIterations });
    return (yield* Effect.provideService(work, Agent, { ...agent, run })).issues;
  });

/** The one way by which a campaign has its works run. */
export class Workers extends Context.Reference<Workers>()('assay/Workers', {
  defaultValue: (): Worker => localWorker,
}) {}

function orderFor({ name, limits, spent }: Campaign, started: CampaignData<'feature_started'>, work: Work): WorkOrder {
  const { execution } = work.spec.workflow;
  // A work's limits are for its round, which a refused landing starts afresh. The feature's passes do not start afresh.
  const round = work.refusedLanding ? NOTHING_SPENT : work.spent;
  const maxIterations =
    round.iterations + Math.max(0, execution.max_iterations - work.iterations + started.passes_before);
  const passes = round.iterations + Math.max(0, (limits.passes ?? Infinity) - spent.passes);
  const tokens = round.tokens + Math.max(0, (limits.tokens ?? Infinity) - spent.tokens);
  const caps = {
    ...(passes < maxIterations && { max_iterations: passes }),
    ...(tokens < (execution.max_tokens ?? Infinity) && { max_tokens: tokens }),
  };
  return { campaign: name, feature: started.id, workId: work.id, maxIterations, caps };
}

const waitOutPause = (name: string): Program<void> =>
  Effect.gen(function* () {
    const leftMs = (yield* readCampaign(name)).pausedUntilMs - (yield* Clock.currentTimeMillis);
    if (leftMs > 0) yield* Effect.zipRight(sleepPart(leftMs), waitOutPause(name));
  });

const pauseAfter = (failure: AgentFailure | null, atMs: number): number | null =>
  failure?.kind === 'usage_limit' ? (failure.resets_at_ms ?? atMs + UNKNOWN_RESET_MS) : null;

/** What the meter has charged for one order, and whether it refused a turn. */
interface Tally {
  passes: number;
  tokens: number;
  pauses: number;
  refused: boolean;
}

function meterFor({ campaign, feature: id }: WorkOrder, tally: Tally, services: Context.Context<Services>): Meter {
  const claim = (role: Role): Program<void> =>
    Effect.gen(function* () {
      const nowMs = yield* Clock.currentTimeMillis;
      yield* changeCampaign(campaign, { kind: 'claim_turn', data: { id, role }, nowMs }).pipe(
        Effect.tapError(({ code }) => Effect.sync(() => (tally.refused ||= code === 'budget_spent'))),
      );
      tally.passes += Number(role === 'executor');
    }).pipe(Effect.uninterruptible);
  const report = ({ role, usage, failure }: TurnReport): Program<void> =>
    Effect.gen(function* () {
      const data = {
        id,
        tokens: totalTokens(usage),
        refunded: role === 'executor' && failure !== null && isSetback(failure),
        paused_until_ms: pauseAfter(failure, yield* Clock.currentTimeMillis),
      };
      yield* changeCampaign(campaign, { kind: 'charge_turn', data });
      tally.passes -= Number(data.refunded);
      tally.tokens += data.tokens;
      tally.pauses += Number(data.paused_until_ms !== null);
    }).pipe(Effect.uninterruptible);
  return {
    claim: (role) => Effect.provide(Effect.zipRight(waitOutPause(campaign), claim(role)), services),
    report: (turn) => Effect.provide(report(turn), services),
  };
}

/** Charges what the work's ledger has gained since `before`, less what the meter has charged. Gives the work. */
const settle = ({ campaign, feature: id, workId }: WorkOrder, before: Folded, tally: Tally): Program<Work> =>
  Effect.gen(function* () {
    const { work, events } = yield* readHistory(workId);
    const pauses = events
      .slice(before.head.seq)
      .flatMap(({ type, data, at }) => (type === 'agent_failed' && pauseAfter(data.failure, Date.parse(at))) || []);
    const data = {
      id,
      tokens: Math.max(0, totalTokens(work.usage) - totalTokens(before.work.usage) - tally.tokens),
      refunded: false,
      paused_until_ms: pauses.length > tally.pauses ? Math.max(...pauses) : null,
      unclaimed_passes: Math.max(0, work.iterations - before.work.iterations - tally.passes),
    };
    if (data.tokens || data.unclaimed_passes || data.paused_until_ms)
      yield* changeCampaign(campaign, { kind: 'charge_turn', data });
    return work;
  });

const refuseIfSpent = (name: string): Program<void> =>
  Effect.gen(function* () {
    yield* refuseIf(budgetIssues(yield* readCampaign(name), 'executor', yield* Clock.currentTimeMillis));
  });

/** Has a worker run a feature's work, and meters it. Fails, and so blames no feature, if the campaign's budget stops it. */
export const runOnWorker = (name: string, started: CampaignData<'feature_started'>): Program<ReadonlyArray<Issue>> =>
  Effect.gen(function* () {
    const before = yield* readFolded(started.work_id);
    // A worker may never ask, so a work that is sure to need a pass is not handed out while it could have none.
    const needsPass =
      !isFinished(before.work) && before.work.claim !== 'complete' && currentReview(before.work)?.result !== 'PASS';
    if (needsPass) yield* Effect.zipRight(waitOutPause(name), refuseIfSpent(name));

    const order = orderFor(yield* readCampaign(name), started, before.work);
    const tally: Tally = { passes: 0, tokens: 0, pauses: 0, refused: false };
    const meter = meterFor(order, tally, yield* Effect.context<Services>());
    const worker = yield* Workers;
    const [stopped, work] = yield* Effect.uninterruptibleMask((interruptible) =>
      Effect.gen(function* () {
        const exit = yield* Effect.exit(interruptible(Effect.suspend(() => worker(order, meter))));
        const settled = yield* Effect.exit(settle(order, before, tally));
        return [yield* exit, yield* settled] as const;
      }),
    );
    const { max_iterations = Infinity, max_tokens } = work.lastRun?.options ?? {};
    const wasCapped = max_iterations < order.maxIterations || max_tokens !== undefined;
    if ((tally.refused || wasCapped) && stopped.some(({ code }) => code === 'budget_spent')) yield* refuseIfSpent(name);
    return stopped;
  });
