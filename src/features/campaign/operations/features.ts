import * as Effect from 'effect/Effect';
import * as Either from 'effect/Either';
import { errorOf, failure } from '../../../core/errors.ts';
import { plainPath } from '../../../core/globs.ts';
import type { Issue } from '../../../core/issue.ts';
import { validationsOf } from '../../../core/spec/work-spec.ts';
import { clip, oneLine } from '../../../core/text.ts';
import { joinPath, pathsOf, relativeTo } from '../../../core/tree.ts';
import { assess } from '../../../core/work/gate.ts';
import { isFinished, type Work } from '../../../core/work/state.ts';
import { projectRoot } from '../../../engine/files.ts';
import { latestTree } from '../../../engine/git/trees.ts';
import { findFolded, readFolded } from '../../../engine/ledger/history.ts';
import { abandonWork } from '../../../engine/operations/work/archive.ts';
import { captureWork } from '../../../engine/operations/work/by-hand.ts';
import { checkWork } from '../../../engine/operations/work/check.ts';
import { holdWork } from '../../../engine/operations/work/open.ts';
import { reviewWork } from '../../../engine/operations/work/run.ts';
import { maskFor } from '../../../engine/privacy/mask.ts';
import { orRefuse, type Program, refuseIf } from '../../../engine/program.ts';
import { masked } from '../../../engine/secrets.ts';
import { Artifacts } from '../../../services/artifacts.ts';
import { Files } from '../../../services/files.ts';
import { Git } from '../../../services/git.ts';
import { amendedCommands, featureInProgress, manualCheckNamed, moveChange, outOfScope } from '../model/decide.ts';
import type { ChangeStatus, CheckFailure } from '../model/events.ts';
import { currentFeature } from '../model/overview.ts';
import type { FeatureSpec, FeatureStatus } from '../model/plan/schema.ts';
import {
  approvalIssues,
  completionIssues,
  featureIn,
  focusIssues,
  moveIssues,
  NOTHING_CHANGED,
  readyFeatures,
  unchangedHint,
  uncheckable,
} from '../model/rules.ts';
import { type Campaign, type ChangeUnit, type Feature, featuresOf } from '../model/state.ts';
import { contractOf, type FeatureContract } from '../model/views.ts';
import { failureOf, takeBaseline, verifyUnchanged } from './baseline.ts';
import { alignChecks, landFeature, openWorks, retry, workFor, workOf } from './feature-work.ts';
import { restoreBranch } from './init.ts';
import { inspectCampaign } from './status.ts';
import { type CampaignChoice, holdCampaign, readCampaign, takeCampaign } from './store.ts';
import { changeCampaign } from './write.ts';

export interface FeatureChoice extends CampaignChoice {
  /** The default is the one in progress. */
  readonly featureId?: string;
}

export interface AddFeatureRequest extends CampaignChoice {
  readonly feature: Pick<FeatureSpec, 'name' | 'commands'> &
    Partial<Omit<FeatureSpec, 'status'>> & { readonly status?: 'pending' | 'backlog' };
}

export interface FeatureAmendment extends FeatureChoice {
  /** The command to replace. Without it, `to` is added. */
  readonly from?: string;
  readonly to: string;
}

export interface FeatureOutcome {
  readonly campaign: Campaign;
  readonly feature: Feature;
}

const outcomeFor = (campaign: Campaign, id: string | undefined): Program<FeatureOutcome> =>
  Effect.map(orRefuse(featureIn(campaign, id)), (feature) => ({ campaign, feature }));

/** A run that is under way takes the feature up. */
export const addFeature = ({ name, feature: fields }: AddFeatureRequest): Program<FeatureOutcome> =>
  Effect.gen(function* () {
    const campaign = yield* changeCampaign((yield* readCampaign(name)).name, { kind: 'add_feature', fields });
    return yield* outcomeFor(campaign, [...campaign.features.keys()].at(-1));
  });

export const featureContract = (choice: FeatureChoice = {}): Program<FeatureContract> =>
  Effect.gen(function* () {
    const { campaign } = yield* inspectCampaign(choice);
    return contractOf(yield* orRefuse(featureIn(campaign, choice.featureId ?? currentFeature(campaign)?.spec.id)));
  });

/** The work is amended first, so that the campaign never shows a command that its work is not held to. */
export const amendFeature = (request: FeatureAmendment): Program<FeatureContract> =>
  Effect.gen(function* () {
    const [from, to] = [request.from?.trim() ?? '', request.to.trim()];
    const { campaign, feature } = yield* outcomeFor(
      yield* takeCampaign(request.name, 'the amendment'),
      request.featureId,
    );
    const { id } = feature.spec;
    const commands = yield* orRefuse(amendedCommands(feature, from, to));
    const latest = feature.started && (yield* findFolded(feature.started.work_id)).work;
    if (latest?.merged || latest?.merging)
      return yield* failure('invalid_input', `${id} has begun to land.`, 'Finish it with `assay campaign run`.');

    const works = (yield* openWorks(campaign)).filter(({ spec }) => spec.campaign?.feature === id);
    const amended = yield* Effect.gen(function* () {
      for (const work of works) yield* alignChecks({ ...feature.spec, commands }, work.id);
      return yield* changeCampaign(campaign.name, { kind: 'update_command', data: { id, from, to } });
    }).pipe(Effect.uninterruptible);
    return contractOf((yield* outcomeFor(amended, id)).feature);
  }).pipe(Effect.scoped);

const NOTE_CHARS = 2000;

export interface CheckpointRequest extends FeatureChoice {
  readonly nextStep?: string;
  readonly completedSteps?: ReadonlyArray<string>;
  /** These replace those of the last checkpoint. */
  readonly openIssues?: ReadonlyArray<string>;
  /** From the project's root. The default is what git shows the feature to have changed. */
  readonly filesTouched?: ReadonlyArray<string>;
  /** Runs the feature's checks first. A red one counts as a failure. */
  readonly quickVerify?: boolean;
  /** A failure that you met yourself. */
  readonly failure?: { readonly command?: string; readonly summary?: string };
  /** Each by its text, a part of that, or its number. */
  readonly manualChecksDone?: ReadonlyArray<string>;
}

export interface CheckpointOutcome extends FeatureOutcome {
  /** What `quickVerify` found. The checkpoint is recorded all the same. */
  readonly issues: ReadonlyArray<Issue>;
}

const changedBy = (work: Work): Program<ReadonlyArray<string>> =>
  Effect.gen(function* () {
    const { base, spec } = work;
    const tree = yield* latestTree(work);
    const paths = base && tree ? pathsOf(yield* (yield* Git).changes(base.tree, tree)) : [];
    return paths.map((path) => (spec.directory && relativeTo(spec.directory, path)) || path);
  });

interface QuickVerdict {
  readonly verified: boolean;
  readonly failure: CheckFailure | null;
  readonly issues: ReadonlyArray<Issue>;
}

const UNVERIFIED: QuickVerdict = { verified: false, failure: null, issues: [] };

const quickVerify = ({ id, spec }: Work): Program<QuickVerdict> =>
  Effect.gen(function* () {
    const { validations, issues } = yield* checkWork(id);
    const red = validations.find(({ status }) => status !== 'passed');
    const check = issues.length ? validationsOf(spec).find((each) => each.id === red?.id) : undefined;
    const failure = red && check ? failureOf(check, red.detail, (yield* (yield* Artifacts).get(red.log)) ?? '') : null;
    return { verified: !issues.length, failure, issues };
  });

/** Records how far the feature in progress has come. The third failure in a row blocks it. */
export const checkpointFeature = (request: CheckpointRequest = {}): Program<CheckpointOutcome> =>
  Effect.gen(function* () {
    const { nextStep, completedSteps = [], openIssues = [], filesTouched = [], manualChecksDone = [] } = request;
    const found = yield* readCampaign(request.name);
    const feature = yield* orRefuse(featureInProgress(found, request.featureId));
    const { id } = feature.spec;
    const done = yield* orRefuse(Either.all(manualChecksDone.map((typed) => manualCheckNamed(feature, typed))));
    const { work } = yield* readFolded(feature.started?.work_id ?? '');
    const mask = yield* maskFor(work);
    const kept = (text: string): string => clip(mask(text), NOTE_CHARS).trim();

    const files = filesTouched.length ? [...new Set(filesTouched.map(kept).map(plainPath))] : yield* changedBy(work);
    const verdict = request.quickVerify ? yield* quickVerify(work) : UNVERIFIED;
    const reported = request.failure && {
      command: request.failure.command ?? feature.spec.commands[0] ?? '',
      error_summary: request.failure.summary ?? '',
    };
    const failure = verdict.failure ?? reported;
    const data = {
      id,
      next_step: kept(nextStep ?? '') || null,
      completed_steps: completedSteps.map(kept).filter(Boolean),
      open_issues: openIssues.map(kept).filter(Boolean),
      files_touched: files,
      out_of_scope: outOfScope(feature.spec, files),
      manual_checks_done: done,
      verified: verdict.verified,
      failure: failure
        ? { command: kept(failure.command), error_summary: kept(failure.error_summary), affected_files: files }
        : null,
    };
    const campaign = yield* changeCampaign(found.name, { kind: 'checkpoint', data });
    return { ...(yield* outcomeFor(campaign, id)), issues: verdict.issues };
  });

export interface ChangeMove extends CampaignChoice {
  readonly changeId: string;
  readonly to: Exclude<ChangeStatus, 'proposed'>;
  /** Its specification, its evidence or the files that it touched. Absolute, or from the project's root. */
  readonly paths?: ReadonlyArray<string>;
}

const unitIn = ({ changes }: Campaign, id = ''): Program<ChangeUnit> =>
  Effect.orDie(Effect.fromNullable(changes.get(id.toUpperCase())));

/** Gives the path as it is to be recorded. */
const existing = (path: string): Program<string> =>
  Effect.gen(function* () {
    const root = yield* projectRoot;
    const file = path.startsWith('/') ? path : joinPath(root, path);
    const [found] = yield* (yield* Files).inspect([file]);
    if (found && found.kind !== 'folder') return relativeTo(root, file) ?? file;
    return yield* failure('not_found', `There is no file ${file}.`, 'Write it first.');
  });

export const proposeChangeUnit = (request: FeatureChoice & { readonly title: string }): Program<ChangeUnit> =>
  Effect.gen(function* () {
    const title = oneLine(yield* masked(request.title));
    const { name } = yield* readCampaign(request.name);
    const campaign = yield* changeCampaign(name, { kind: 'propose_change', featureId: request.featureId, title });
    return yield* unitIn(campaign, [...campaign.changes.keys()].at(-1));
  });

/** One step along proposed, speccing, verifying, archived. */
export const moveChangeUnit = ({ name, changeId: id, to, paths: given = [] }: ChangeMove): Program<ChangeUnit> =>
  Effect.gen(function* () {
    if (to !== 'archived' && !given.length)
      return yield* failure('usage', `A change unit needs a file to become ${to}.`, 'Name it in `paths`.');
    const found = yield* readCampaign(name);
    yield* orRefuse(moveChange(found, { data: { id, to, paths: given } }));
    const paths = to === 'archived' ? given : yield* Effect.forEach(given, existing);
    return yield* unitIn(yield* changeCampaign(found.name, { kind: 'move_change', data: { id, to, paths } }), id);
  });

/** Without a feature, those of all. */
export const listChangeUnits = ({ name, featureId }: FeatureChoice = {}): Program<ReadonlyArray<ChangeUnit>> =>
  Effect.gen(function* () {
    const campaign = yield* readCampaign(name);
    const only = featureId === undefined ? null : yield* orRefuse(featureIn(campaign, featureId));
    return [...campaign.changes.values()].filter(({ feature_id }) => !only || feature_id === only.spec.id);
  });

export interface FocusRequest extends CampaignChoice {
  /** The default is the feature in progress, or else the next. */
  readonly featureId?: string;
  /** Work in a worktree, and leave this checkout alone. */
  readonly worktree?: boolean;
}

export interface TransitionRequest extends FocusRequest {
  readonly to: FeatureStatus;
  /** When a feature is unblocked, its agent is told this. */
  readonly reason?: string;
  /** With `done`: the campaign's branch already has the feature. Its checks must pass there. */
  readonly unchanged?: boolean;
}

/** A work that was only checked out would not be the feature in progress. */
const viaFocus = (id: string, { hint, ...rest }: Issue): Issue => ({
  ...rest,
  hint: hint.replace(/assay work checkout \S+ --worktree/, `assay campaign focus ${id} --worktree`),
});

const start = (campaign: Campaign, feature: Feature, worktree: boolean): Program<Campaign> =>
  Effect.gen(function* () {
    const { id } = feature.spec;
    yield* refuseIf(focusIssues(campaign, feature));
    yield* restoreBranch(campaign);
    yield* takeBaseline(campaign);
    const work = yield* workFor(campaign, feature);
    const checkedOut = Effect.mapError(captureWork(work.id, { worktree }), ({ issues }) =>
      errorOf(issues.map((each) => viaFocus(id, each))),
    );
    if (!work.merged) yield* refuseIf((yield* checkedOut).issues);
    const data = { id, by: 'hand', work_id: work.id, passes_before: work.iterations } as const;
    return yield* changeCampaign(campaign.name, { kind: 'start_feature', data });
  });

/** Gathers the evidence for what is in the feature's checkout now, and lands it. */
const finish = (campaign: Campaign, feature: Feature): Program<Campaign> =>
  Effect.gen(function* () {
    const { id, merged, spec } = yield* workFor(campaign, feature);
    if (!merged) {
      yield* captureWork(id);
      yield* refuseIf([...(yield* checkWork(id)).issues, ...completionIssues(campaign, feature)]);
      const codes = assess((yield* readFolded(id)).work).map(({ code }) => code);
      if (codes.includes('no_changes'))
        return yield* failure('no_changes', NOTHING_CHANGED, unchangedHint(feature.spec.id));
      const unreviewed = codes.some((code) => code.startsWith('review_'));
      if (unreviewed) yield* refuseIf((yield* reviewWork(id)).issues);
    }
    // Only the landing finds out whether a review is needed after all.
    return yield* Effect.catchTag(landFeature(campaign.name, feature.spec.id, id), 'Refused', (refusal) =>
      Effect.flatMap(readFolded(id), ({ work }) =>
        spec.review_waived && !work.spec.review_waived ? finish(campaign, feature) : refusal,
      ),
    );
  });

/** Done on the terms of a feature that a plan marks so. A work that was begun for it is given up. */
const finishUnchanged = (campaign: Campaign, feature: Feature): Program<Campaign> =>
  Effect.gen(function* () {
    const { id, commands } = feature.spec;
    const work = yield* workOf(feature);
    if (work?.merged || work?.merging) return yield* finish(campaign, feature);
    const unchecked = commands.length ? [] : [uncheckable(id)];
    yield* refuseIf([...approvalIssues(campaign), ...unchecked, ...completionIssues(campaign, feature)]);
    yield* restoreBranch(campaign);
    const commit = yield* verifyUnchanged(campaign, feature);
    if (work && !isFinished(work)) yield* abandonWork(work.id, { reason: `${campaign.branch} already has ${id}.` });
    return yield* changeCampaign(campaign.name, {
      kind: 'finish_feature',
      data: { id, commit, work_id: null, approved_paths: [] },
    });
  });

const putAside = (
  campaign: Campaign,
  feature: Feature,
  to: Exclude<FeatureStatus, 'in_progress' | 'done'>,
  reason: string,
): Program<Campaign> =>
  Effect.gen(function* () {
    const { id } = feature.spec;
    if (to === 'pending') yield* retry(feature, reason);
    const work = yield* workOf(feature);
    // Not while a run is at work on it.
    if (work) yield* holdWork(work.id, 'the transition');
    if (work?.merged && to === 'skipped') {
      return yield* failure('invalid_input', `${id} has already landed.`, 'Finish it with `assay campaign run`.');
    }
    return yield* changeCampaign(campaign.name, {
      kind: 'move_feature',
      data: { id, to, reason: yield* masked(reason) },
    });
  }).pipe(Effect.scoped);

/** Moves a feature by hand. `in_progress` checks its branch out, and `done` verifies and lands it. */
export const transitionFeature = (request: TransitionRequest): Program<FeatureOutcome> =>
  Effect.gen(function* () {
    const { featureId, to, reason = '', worktree = false, unchanged = false } = request;
    if (unchanged && to !== 'done') return yield* failure('usage', '--unchanged goes with --to done.', 'Leave it out.');
    const found = yield* readCampaign(request.name);
    const [next] = to === 'in_progress' && !featuresOf(found, 'in_progress').length ? readyFeatures(found) : [];
    const feature = yield* orRefuse(featureIn(found, featureId ?? next?.spec.id));
    if (feature.status === to && to !== 'in_progress') return { campaign: found, feature };
    if (to !== 'in_progress' && !unchanged) yield* refuseIf(moveIssues(feature, to));
    // Only these two may happen during a run: the others would do its work, or lower its bar.
    if (to !== 'pending' && to !== 'blocked') yield* holdCampaign(found.name, 'the transition');

    const campaign = yield* to === 'in_progress'
      ? start(found, feature, worktree)
      : to === 'done'
        ? (unchanged ? finishUnchanged : finish)(found, feature)
        : putAside(found, feature, to, reason);
    return { campaign, feature: campaign.features.get(feature.spec.id) ?? feature };
  }).pipe(Effect.scoped);
