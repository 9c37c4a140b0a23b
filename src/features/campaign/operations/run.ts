import * as Clock from 'effect/Clock';
import * as Effect from 'effect/Effect';
import * as Exit from 'effect/Exit';
import * as Queue from 'effect/Queue';
import { failure } from '../../../core/errors.ts';
import type { Issue } from '../../../core/issue.ts';
import { ROOMS } from '../../../engine/checks/clean-room.ts';
import { identityIssues } from '../../../engine/git/refs.ts';
import { isHeld } from '../../../engine/ledger/history.ts';
import { type Program, refuseIf } from '../../../engine/program.ts';
import { onBehalfOf } from '../../../engine/progress.ts';
import { readWorkflow } from '../../../engine/settings.ts';
import { Runner } from '../../../services/runner.ts';
import { whyRunStopped } from '../model/decide.ts';
import type { CampaignData, CampaignLimits } from '../model/events.ts';
import { approvalIssues } from '../model/rules.ts';
import { autodriveIssues, budgetIssues, timeLeftMs, toStart } from '../model/schedule.ts';
import { type Campaign, featuresOf } from '../model/state.ts';
import { withFinalReview } from './autodrive.ts';
import { takeBaseline } from './baseline.ts';
import { unblockAnswered } from './feature-work.ts';
import { restoreBranch } from './init.ts';
import { job } from './job.ts';
import { type Alert, notifyingOf } from './notify.ts';
import { type CampaignChoice, holdCampaign, readCampaign } from './store.ts';
import { changeCampaign, handleCampaign } from './write.ts';

export interface CampaignRunRequest extends CampaignChoice {
  /** How many features are worked on at once. The default is 1. */
  readonly jobs?: number;
  /** Totals for all features, over all runs. They stay until they are given again. */
  readonly max_iterations?: number;
  readonly max_tokens?: number;
  readonly max_time_ms?: number;
}

export interface CampaignOutcome {
  readonly campaign: Campaign;
  /** Why the campaign is not complete. None, if it is. */
  readonly issues: ReadonlyArray<Issue>;
}

type Issues = ReadonlyArray<Issue>;

/** The workflow's passes are for each feature. Its time and tokens are for the whole. */
const limitsFor = ({ limits }: Campaign, request: CampaignRunRequest): Program<CampaignLimits> =>
  Effect.gen(function* () {
    const { execution } = yield* readWorkflow;
    return {
      passes: request.max_iterations ?? limits.passes,
      tokens: request.max_tokens ?? limits.tokens ?? execution.max_tokens,
      time_ms: request.max_time_ms ?? limits.time_ms ?? execution.max_time_ms,
    };
  });

/** A feature that must wait for a slot would otherwise leave a killed run's agent at work meanwhile. */
const endOrphans = (campaign: Campaign): Program<void> =>
  Effect.gen(function* () {
    for (const { started } of featuresOf(campaign, 'in_progress')) {
      if (started && !(yield* isHeld(started.work_id))) yield* (yield* Runner).reap(started.work_id);
    }
  });

/** Keeps the slots full until nothing more can start. Gives what halted it, if anything did. */
const schedule = (first: Campaign, jobs: number, alert: Alert): Program<Issues> =>
  Effect.gen(function* () {
    const ended = yield* Queue.unbounded<readonly [string, Exit.Exit<Issues, unknown>]>();
    const [running, tried] = [new Set<string>(), new Set<string>()];
    let halted: Issues = [];
    for (let campaign = first; ; campaign = yield* readCampaign(first.name)) {
      const { on, failure: marker } = campaign.autodrive;
      const mayStart = !halted.length && !(first.autodrive.on && (!on || marker));
      const spent = budgetIssues(campaign, 'executor', yield* Clock.currentTimeMillis);
      for (const feature of mayStart ? toStart(campaign, { jobs, running, tried }) : []) {
        const { id } = feature.spec;
        // What is already in progress may need no further turn in order to land.
        if (spent.length && feature.status === 'pending') continue;
        running.add(id);
        tried.add(id);
        const work = Effect.tap(onBehalfOf(id, job(campaign, feature)), (issues) =>
          issues.length ? Effect.void : alert(id),
        );
        yield* Effect.forkScoped(Effect.onExit(work, (exit) => Queue.offer(ended, [id, exit])));
      }
      if (!running.size) return halted;
      const [id, exit] = yield* Queue.take(ended);
      running.delete(id);
      const issues = yield* Effect.orDie(exit);
      if (!halted.length) halted = issues;
    }
  }).pipe(Effect.scoped);

const inTime = (campaign: Campaign, jobs: number, alert: Alert): Program<Issues> =>
  Effect.gen(function* () {
    const leftMs = timeLeftMs(campaign, yield* Clock.currentTimeMillis);
    if (leftMs === null) return yield* schedule(campaign, jobs, alert);
    return yield* Effect.timeoutTo(schedule(campaign, jobs, alert), {
      duration: leftMs,
      onSuccess: (issues) => issues,
      onTimeout: () => [],
    });
  });

const conclude = (name: string, halted: Issues): Program<CampaignOutcome> =>
  Effect.gen(function* () {
    const nowMs = yield* Clock.currentTimeMillis;
    const { before, campaign } = yield* handleCampaign(name, { kind: 'end_run', halted, nowMs });
    return { campaign, issues: whyRunStopped(before ?? campaign, halted, nowMs) };
  });

const perform = (name: string, data: CampaignData<'campaign_run_started'>, alert: Alert): Program<CampaignOutcome> =>
  Effect.gen(function* () {
    const halted = yield* Effect.acquireUseRelease(
      changeCampaign(name, { kind: 'start_run', data }),
      (campaign) => Effect.flatMap(takeBaseline(campaign), (ready) => inTime(ready, data.jobs, alert)),
      (_, exit) =>
        Exit.isSuccess(exit)
          ? Effect.void
          : Effect.ignore(
              changeCampaign(name, { kind: 'abort_run', ending: Exit.isInterrupted(exit) ? 'interrupted' : 'stopped' }),
            ),
    );
    return yield* withFinalReview(yield* conclude(name, halted));
  });

/** Works on ready features side by side, and lands them one at a time, until none can go further. It also resumes. */
export const runCampaign = (request: CampaignRunRequest = {}): Program<CampaignOutcome> =>
  Effect.gen(function* () {
    const { jobs = 1 } = request;
    if (!Number.isInteger(jobs) || jobs < 1 || jobs > ROOMS) {
      return yield* failure('usage', `The number of jobs must be from 1 to ${ROOMS}.`, 'Try --jobs 4.');
    }
    const { name } = yield* readCampaign(request.name);
    yield* holdCampaign(name, 'the run');
    const found = yield* unblockAnswered(yield* readCampaign(name));
    const marker = autodriveIssues(found).filter(({ code }) => code === 'agent_blocked');
    yield* refuseIf([...approvalIssues(found), ...marker, ...(yield* identityIssues)]);
    yield* restoreBranch(found);
    yield* endOrphans(found);
    const limits = yield* limitsFor(found, request);
    return yield* notifyingOf(found, (alert) => perform(name, { jobs, limits }, alert));
  }).pipe(Effect.scoped);
