import * as Clock from 'effect/Clock';
import * as Effect from 'effect/Effect';
import * as Exit from 'effect/Exit';
import * as Option from 'effect/Option';
import * as Queue from 'effect/Queue';
import { failure } from '../../../core/errors.ts';
import { exitStatusOf, type Issue } from '../../../core/issue.ts';
import type { NotifyEvent } from '../../../core/spec/config.ts';
import { plain } from '../../../core/text.ts';
import { HEADLINES, type Notice } from '../../../core/work/notice.ts';
import { ROOMS } from '../../../engine/checks/clean-room.ts';
import { projectRoot } from '../../../engine/files.ts';
import { identityIssues } from '../../../engine/git/refs.ts';
import { isHeld } from '../../../engine/ledger/history.ts';
import { deliver, readProjectNotify, reasonsIn } from '../../../engine/operations/work/notify.ts';
import { type Program, refuseIf } from '../../../engine/program.ts';
import { note, onBehalfOf } from '../../../engine/progress.ts';
import { maskedIssues, withSecrets } from '../../../engine/secrets.ts';
import { readWorkflow } from '../../../engine/settings.ts';
import { Runner } from '../../../services/runner.ts';
import { allAmong, WAITS, whyRunStopped } from '../model/decide.ts';
import type { CampaignData, CampaignLimits } from '../model/events.ts';
import {
  approvalIssues,
  autodriveIssues,
  budgetIssues,
  timeLeftMs,
  toStart,
  unfinishedIssues,
  whyUnfinished,
} from '../model/rules.ts';
import { type Campaign, type Feature, featuresOf } from '../model/state.ts';
import { withFinalReview } from './autodrive.ts';
import { takeBaseline } from './baseline.ts';
import { landFeature, unblockAnswered, workFor } from './feature-work.ts';
import { restoreBranch } from './init.ts';
import { withSetupHint } from './spec.ts';
import { type CampaignChoice, readCampaign, takeCampaign } from './store.ts';
import { runOnWorker, unpaidOfKilledRun } from './workers.ts';
import { changeCampaign, handleCampaign, observeCampaign } from './write.ts';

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

/** Works on ready features side by side, and lands them one at a time, until none can go further. It also resumes. */
export const runCampaign = (request: CampaignRunRequest = {}): Program<CampaignOutcome> =>
  Effect.gen(function* () {
    const { jobs = 1 } = request;
    if (!Number.isInteger(jobs) || jobs < 1 || jobs > ROOMS) {
      return yield* failure('usage', `The number of jobs must be from 1 to ${ROOMS}.`, 'Try --jobs 4.');
    }
    const found = yield* unblockAnswered(yield* takeCampaign(request.name, 'the run'));
    const marker = autodriveIssues(found).filter(({ code }) => code === 'agent_blocked');
    yield* refuseIf([...approvalIssues(found), ...marker, ...(yield* identityIssues)]);
    yield* restoreBranch(found);
    yield* endOrphans(found);
    const limits = yield* limitsFor(found, request);
    return yield* notifyingOf(found, (alert) => perform(found.name, { jobs, limits }, alert));
  }).pipe(Effect.scoped);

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
    const scheduled = schedule(campaign, jobs, alert);
    return leftMs === null
      ? yield* scheduled
      : Option.getOrElse(yield* Effect.timeoutOption(scheduled, leftMs), () => []);
  });

const perform = (name: string, data: CampaignData<'campaign_run_started'>, alert: Alert): Program<CampaignOutcome> =>
  Effect.gen(function* () {
    const abort = (ending: 'interrupted' | 'stopped') =>
      Effect.ignore(observeCampaign(name, { type: 'campaign_run_ended', data: { ending } }));
    const halted = yield* Effect.acquireUseRelease(
      changeCampaign(name, { kind: 'start_run', data, unpaid: yield* unpaidOfKilledRun(name) }),
      (campaign) => Effect.flatMap(takeBaseline(campaign), (ready) => inTime(ready, data.jobs, alert)),
      (_, exit) => (Exit.isSuccess(exit) ? Effect.void : abort(Exit.isInterrupted(exit) ? 'interrupted' : 'stopped')),
    );
    const nowMs = yield* Clock.currentTimeMillis;
    const { before, campaign } = yield* handleCampaign(name, { kind: 'end_run', halted, nowMs });
    return yield* withFinalReview({ campaign, issues: whyRunStopped(before ?? campaign, halted, nowMs) });
  });

/** A round that needs no pass spends no budget, so rounds have a bound of their own. */
const MOST_LANDINGS = 20;

const GOES_BACK = ['merge_conflict', 'merged_tree_failed', 'evidence_stale', 'review_missing'];

/** Runs and lands until the feature is done, or gives the reasons why it is not. */
const runAndLand = (campaign: string, started: CampaignData<'feature_started'>): Program<Issues> =>
  Effect.gen(function* () {
    for (let landing = 1; ; landing++) {
      const stopped = yield* runOnWorker(campaign, started);
      if (stopped.length) return stopped;
      const refused = yield* landFeature(campaign, started.id, started.work_id).pipe(
        Effect.as([]),
        Effect.catchTag('Refused', ({ issues }) => Effect.succeed(issues)),
      );
      if (!refused.length || !allAmong(GOES_BACK, refused) || landing === MOST_LANDINGS) return refused;
    }
  });

/** Takes one feature as far as it will go. Gives only the troubles that would meet every other feature too. */
const job = (campaign: Campaign, feature: Feature): Program<Issues> =>
  Effect.gen(function* () {
    const { id } = feature.spec;
    const work = yield* workFor(campaign, feature);
    const data = { id, by: 'run', work_id: work.id, passes_before: work.iterations } as const;
    const { features } = yield* changeCampaign(campaign.name, { kind: 'start_feature', data });
    const { status, started } = features.get(id) ?? feature;
    if (status !== 'in_progress' || !started) return [];
    const outcome = yield* Effect.either(runAndLand(campaign.name, started));
    const issues = yield* maskedIssues(outcome._tag === 'Left' ? outcome.left.issues : outcome.right);
    const isOwn = allAmong(WAITS, issues) || (outcome._tag === 'Right' && exitStatusOf(issues) === 1);
    if (!issues.length || !isOwn) return issues.map((each) => withSetupHint(campaign, each));
    yield* changeCampaign(campaign.name, { kind: 'set_aside', id, issues });
    return [];
  }).pipe(Effect.catchAll(({ issues }) => Effect.succeed(issues)));

/** Tells the operator of this feature, if it needs a person. */
type Alert = (id: string) => Program<void>;

/** Performs a campaign's run, and tells the operator how it ended, whichever way that is. */
const notifyingOf = (before: Campaign, run: (alert: Alert) => Program<CampaignOutcome>): Program<CampaignOutcome> =>
  Effect.gen(function* () {
    const notify = yield* readProjectNotify(before.baseBranch);
    const send = (notice: Notice | null): Program<void> =>
      Effect.gen(function* () {
        const warnings = notice ? yield* deliver(notify, yield* projectRoot, notice) : [];
        for (const { message } of warnings) yield* note(message);
      });

    const alert: Alert = (id) =>
      Effect.flatMap(readCampaign(before.name), (campaign) => send(featureNotice(campaign, id)));

    const announced = Effect.onExit(run(alert), (exit) =>
      Effect.gen(function* () {
        const { campaign, issues } = Exit.isSuccess(exit)
          ? exit.value
          : { campaign: before, issues: reasonsIn('assay campaign run', exit.cause) };
        const idle = !issues.length && !unfinishedIssues(before).length;
        if (!idle) yield* send(campaignNotice(campaign, yield* maskedIssues(issues)));
      }).pipe(Effect.ignore),
    );
    return yield* withSecrets(announced, notify.webhook ? [notify.webhook] : []);
  });

const MOST_ISSUES = 10;

const told = (issues: ReadonlyArray<Issue>): ReadonlyArray<Issue> =>
  issues.slice(0, MOST_ISSUES).map((each) => ({ ...each, message: plain(each.message) }));

const look = ({ name }: Campaign): string => `assay campaign status --name ${name}`;

/** What `[notify]` says of a feature that needs a person. One that does not is no news. */
function featureNotice(campaign: Campaign, id: string): Notice | null {
  const feature = campaign.features.get(id);
  if (!feature) return null;
  const { spec, status, heldFor, started } = feature;
  const blocked = status === 'blocked';
  if (!started || !(blocked || heldFor.length)) return null;
  const headline = blocked ? 'is blocked' : 'waits for you';
  return {
    event: blocked ? 'blocked' : 'approval_needed',
    work_id: started.work_id,
    campaign: campaign.name,
    title: `${spec.id}: ${spec.name}`,
    status: blocked ? 'stopped' : 'awaiting_approval',
    issues: told(whyUnfinished(campaign, feature)),
    next: look(campaign),
    text: `Assay: ${started.work_id} ${headline}. Next: ${look(campaign)}`,
  };
}

/** What it says when a campaign's run ends. `issues` are the reasons why that fell short, if it did. */
function campaignNotice(campaign: Campaign, issues: ReadonlyArray<Issue>): Notice {
  const { name, goal, aheadOfBase } = campaign;
  const interrupted = issues.every(({ code }) => code === 'interrupted');
  const event = (!issues.length ? 'ready' : interrupted ? 'interrupted' : 'stopped') satisfies NotifyEvent;
  const next = !issues.length && aheadOfBase ? `assay branch merge --campaign ${name}` : look(campaign);
  return {
    event,
    work_id: name,
    campaign: name,
    title: goal || name,
    status: event,
    issues: told(issues),
    next,
    text: `Assay: the campaign ${name} ${HEADLINES[event]}. Next: ${next}`,
  };
}
