// The seam between a campaign and whatever runs its works. The budget stays on the campaign's side of it.

import * as Clock from 'effect/Clock';
import * as Context from 'effect/Context';
import * as Effect from 'effect/Effect';
import type { AssayError } from '../../../core/errors.ts';
import type { Issue } from '../../../core/issue.ts';
import type { WorkId } from '../../../core/primitives.ts';
import type { Role } from '../../../core/spec/work-spec.ts';
import type { RecordedWorkEvent } from '../../../core/work/events.ts';
import { isSetback } from '../../../core/work/next.ts';
import { type AgentFailure, totalTokens } from '../../../core/work/records.ts';
import { currentReview, isFinished, NOTHING_SPENT, type Work } from '../../../core/work/state.ts';
import { findHistory, readFolded, readHistory } from '../../../engine/ledger/history.ts';
import { eventsIn } from '../../../engine/ledger/writer.ts';
import { runWork } from '../../../engine/operations/work/run.ts';
import { type Program, refuseIf, type Services, sleepPart } from '../../../engine/program.ts';
import { Agent, type AgentService, type AgentTurn } from '../../../services/agent.ts';
import type { Charge } from '../model/decide.ts';
import type { CampaignData } from '../model/events.ts';
import { CAMPAIGN_STREAMS, type CampaignEvent } from '../model/events.ts';
import { budgetIssues } from '../model/rules.ts';
import type { Campaign } from '../model/state.ts';
import { featuresOf, foldCampaign } from '../model/state.ts';
import { readCampaign } from './store.ts';
import { changeCampaign, observeCampaign } from './write.ts';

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
      const role = request.role === 'executor' || request.role === 'examiner' ? request.role : 'reviewer';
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

function meterFor(
  { campaign, feature: id }: WorkOrder,
  services: Context.Context<Services>,
  onRefusal: (error: AssayError) => void,
): Meter {
  const claim = (role: Role): Program<void> =>
    Effect.gen(function* () {
      yield* waitOutPause(campaign);
      const nowMs = yield* Clock.currentTimeMillis;
      yield* changeCampaign(campaign, { kind: 'claim_turn', data: { id, role }, nowMs });
    }).pipe(Effect.tapError((error) => Effect.sync(() => onRefusal(error))));
  const report = ({ role, usage, failure }: TurnReport): Program<void> =>
    Effect.gen(function* () {
      const data = {
        id,
        tokens: totalTokens(usage),
        refunded: role === 'executor' && failure !== null && isSetback(failure),
        paused_until_ms: pauseAfter(failure, yield* Clock.currentTimeMillis),
      };
      yield* observeCampaign(campaign, { type: 'turn_charged', data });
    }).pipe(Effect.uninterruptible);
  return {
    claim: (role) => Effect.provide(claim(role), services),
    report: (turn) => Effect.provide(report(turn), services),
  };
}

/** What a feature's work has `used`, less what the campaign has `paid` for it over the same stretch. */
function unpaid(id: string, used: ReadonlyArray<RecordedWorkEvent>, paid: ReadonlyArray<CampaignEvent>): Charge[] {
  const pauses: number[] = [];
  let [passes, tokens, knownPauses] = [0, 0, 0];
  for (const { type, data, at } of used) {
    if ('usage' in data) tokens += totalTokens(data.usage);
    if (type === 'pass_finished') passes++;
    const untilMs = type === 'agent_failed' && pauseAfter(data.failure, Date.parse(at));
    if (untilMs) pauses.push(untilMs);
  }
  for (const { type, data } of paid) {
    if (type === 'turn_claimed' && data.id === id && data.role === 'executor') passes--;
    if (type !== 'turn_charged' || data.id !== id) continue;
    passes += Number(data.refunded) - (data.unclaimed_passes ?? 0);
    tokens -= data.tokens;
    knownPauses += Number(data.paused_until_ms !== null);
  }
  const charge = {
    id,
    tokens: Math.max(0, tokens),
    refunded: false,
    paused_until_ms: pauses.length > knownPauses ? Math.max(...pauses) : null,
    unclaimed_passes: Math.max(0, passes),
  };
  return charge.tokens || charge.unclaimed_passes || charge.paused_until_ms ? [charge] : [];
}

/** A run that was killed settled none of the orders that it had out. The ledgers still show what they cost. */
export const unpaidOfKilledRun = (name: string): Program<ReadonlyArray<Charge>> =>
  Effect.gen(function* () {
    const events = yield* eventsIn(CAMPAIGN_STREAMS, name);
    /** Where the run last gave out work: that of one feature, or of any. */
    const lastStart = (id?: string): number =>
      events.findLastIndex(
        ({ type, data }) =>
          type === 'campaign_run_started' ||
          (type === 'feature_started' && data.by === 'run' && data.id === (id ?? data.id)),
      );
    // As it was then, since the operator may have moved features after the kill.
    const killed = foldCampaign(events)?.running ? foldCampaign(events.slice(0, lastStart() + 1)) : null;
    const charges: Charge[] = [];
    for (const { spec, started } of killed ? featuresOf(killed, 'in_progress') : []) {
      const [start, ...paid] = events.slice(lastStart(spec.id));
      if (!start || !started) continue;
      const used = (yield* findHistory(started.work_id)).events.filter(({ at }) => at > start.at);
      charges.push(...unpaid(spec.id, used, paid));
    }
    return charges;
  });

/** Charges what a work that no worker runs has spent so far, as the one that lands the campaign. Safe to repeat. */
export const chargeWork = (name: string, id: WorkId): Program<void> =>
  Effect.gen(function* () {
    const { events } = yield* readHistory(id);
    for (const data of unpaid(id, events, yield* eventsIn(CAMPAIGN_STREAMS, name)))
      yield* observeCampaign(name, { type: 'turn_charged', data });
  });

const refuseIfSpent = (campaign: Campaign): Program<void> =>
  Effect.flatMap(Clock.currentTimeMillis, (nowMs) => refuseIf(budgetIssues(campaign, 'executor', nowMs)));

/** Has a worker run a feature's work, and meters it. Fails, and so blames no feature, if the campaign's budget stops it. */
export const runOnWorker = (name: string, started: CampaignData<'feature_started'>): Program<ReadonlyArray<Issue>> =>
  Effect.gen(function* () {
    const before = yield* readFolded(started.work_id);
    // A worker may never ask, so a work that is sure to need a pass is not handed out while it could have none.
    const needsPass =
      !isFinished(before.work) && before.work.claim !== 'complete' && currentReview(before.work)?.result !== 'PASS';
    if (needsPass) yield* waitOutPause(name);
    const campaign = yield* readCampaign(name);
    if (needsPass) yield* refuseIfSpent(campaign);

    const order = orderFor(campaign, started, before.work);
    const known = (yield* eventsIn(CAMPAIGN_STREAMS, name)).length;
    const settle = Effect.gen(function* () {
      const { work, events } = yield* readHistory(order.workId);
      const paid = (yield* eventsIn(CAMPAIGN_STREAMS, name)).slice(known);
      for (const data of unpaid(order.feature, events.slice(before.head.seq), paid))
        yield* observeCampaign(name, { type: 'turn_charged', data });
      return work;
    });
    let wasRefused = false;
    const meter = meterFor(order, yield* Effect.context<Services>(), ({ code }) => {
      wasRefused ||= code === 'budget_spent';
    });
    const worker = yield* Workers;
    const [stopped, work] = yield* Effect.uninterruptibleMask((interruptible) =>
      Effect.gen(function* () {
        const exit = yield* Effect.exit(interruptible(Effect.suspend(() => worker(order, meter))));
        const settled = yield* Effect.exit(settle);
        return [yield* exit, yield* settled] as const;
      }),
    );
    const { max_iterations = Infinity, max_tokens } = work.lastRun?.options ?? {};
    const wasCapped = max_iterations < order.maxIterations || max_tokens !== undefined;
    if ((wasRefused || wasCapped) && stopped.some(({ code }) => code === 'budget_spent'))
      yield* refuseIfSpent(yield* readCampaign(name));
    return stopped;
  });
