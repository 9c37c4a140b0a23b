import * as Effect from 'effect/Effect';
import * as Either from 'effect/Either';
import { plainPath } from '../../../core/claims.ts';
import type { Issue } from '../../../core/issue.ts';
import { validationsOf } from '../../../core/spec/work-spec.ts';
import { clip } from '../../../core/text.ts';
import { pathsOf, relativeTo } from '../../../core/tree.ts';
import type { Work } from '../../../core/work/state.ts';
import { readFolded } from '../../../engine/ledger/history.ts';
import { checkWork } from '../../../engine/operations/work/check.ts';
import { orRefuse, type Program } from '../../../engine/program.ts';
import { latestTree } from '../../../engine/repository/trees.ts';
import { maskFor } from '../../../engine/room/carry.ts';
import { Git } from '../../../services/git.ts';
import { checkpointEvents, manualCheckNamed, outOfScope } from '../model/checkpoints.ts';
import type { CheckFailure } from '../model/events.ts';
import { featureIn, type Ruling, refuse } from '../model/rules.ts';
import type { Campaign, Feature } from '../model/state.ts';
import { type FeatureChoice, outcomeFor } from './features.ts';
import { changeCampaign, readCampaign } from './store.ts';
import type { FeatureOutcome } from './transition.ts';
import { failureOf } from './trial.ts';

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

const inProgress = (campaign: Campaign, id: string | undefined): Ruling<Feature> =>
  Either.flatMap(featureIn(campaign, id), (feature) => {
    const { spec, status } = feature;
    if (status === 'in_progress') return Either.right(feature);
    return refuse(
      'invalid_input',
      `${spec.id} is ${status}, not in progress.`,
      `See \`assay campaign focus ${spec.id}\`.`,
    );
  });

const changedBy = (work: Work): Program<ReadonlyArray<string>> =>
  Effect.gen(function* () {
    const { base, spec } = work;
    const tree = yield* latestTree(work);
    const paths = base && tree ? pathsOf(yield* (yield* Git).changes(base.tree, tree)) : [];
    return paths.map((path) => (spec.directory && relativeTo(spec.directory, path)) || path);
  });

interface Trial {
  readonly verified: boolean;
  readonly failure: CheckFailure | null;
  readonly issues: ReadonlyArray<Issue>;
}

const UNTRIED: Trial = { verified: false, failure: null, issues: [] };

const tryChecks = ({ id, spec }: Work): Program<Trial> =>
  Effect.gen(function* () {
    const { validations, issues } = yield* checkWork(id);
    const red = validations.find(({ status }) => status !== 'passed');
    const check = issues.length ? validationsOf(spec).find((each) => each.id === red?.id) : undefined;
    return { verified: !issues.length, failure: red && check ? yield* failureOf(check, red) : null, issues };
  });

/** Records how far the feature in progress has come. The third failure in a row blocks it. */
export const checkpointFeature = (request: CheckpointRequest = {}): Program<CheckpointOutcome> =>
  Effect.gen(function* () {
    const { nextStep, completedSteps = [], openIssues = [], filesTouched = [], manualChecksDone = [] } = request;
    const found = yield* readCampaign(request.name);
    const feature = yield* orRefuse(inProgress(found, request.featureId));
    const { id } = feature.spec;
    const done = yield* orRefuse(Either.all(manualChecksDone.map((typed) => manualCheckNamed(feature, typed))));
    const { work } = yield* readFolded(feature.started?.work_id ?? '');
    const mask = yield* maskFor(work);
    const kept = (text: string): string => clip(mask(text), NOTE_CHARS).trim();

    const files = filesTouched.length ? [...new Set(filesTouched.map(kept).map(plainPath))] : yield* changedBy(work);
    const trial = request.quickVerify ? yield* tryChecks(work) : UNTRIED;
    const reported = request.failure && {
      command: request.failure.command ?? feature.spec.commands[0] ?? '',
      error_summary: request.failure.summary ?? '',
    };
    const failure = trial.failure ?? reported;
    const data = {
      id,
      next_step: kept(nextStep ?? '') || null,
      completed_steps: completedSteps.map(kept).filter(Boolean),
      open_issues: openIssues.map(kept).filter(Boolean),
      files_touched: files,
      out_of_scope: outOfScope(feature.spec, files),
      manual_checks_done: done,
      verified: trial.verified,
      failure: failure
        ? { command: kept(failure.command), error_summary: kept(failure.error_summary), affected_files: files }
        : null,
    };
    const campaign = yield* changeCampaign(found.name, (now) =>
      Effect.map(orRefuse(inProgress(now, id)), (same) => checkpointEvents(same, data)),
    );
    return { ...(yield* outcomeFor(campaign, id)), issues: trial.issues };
  });
