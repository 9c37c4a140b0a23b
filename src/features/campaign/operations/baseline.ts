import * as Effect from 'effect/Effect';
import { errorOf } from '../../../core/errors.ts';
import { issue } from '../../../core/issue.ts';
import type { CommitId } from '../../../core/primitives.ts';
import { blockedIssue } from '../../../core/sandbox/diagnose.ts';
import { defaultValidation, type Validation, validationsOf } from '../../../core/spec/work-spec.ts';
import { excerpt } from '../../../core/validation/outcome.ts';
import { newWork } from '../../../core/work/state.ts';
import { setupError } from '../../../engine/checks/clean-room.ts';
import { confinementOf } from '../../../engine/checks/confine.ts';
import { runChecks } from '../../../engine/checks/run-checks.ts';
import { baseTipOf } from '../../../engine/git/refs.ts';
import { pointAt } from '../../../engine/git/trees.ts';
import { detectIn } from '../../../engine/inputs/draft.ts';
import { readCarried } from '../../../engine/privacy/carry.ts';
import { type Program, refuseIf } from '../../../engine/program.ts';
import { activity, note } from '../../../engine/progress.ts';
import { inCheckout } from '../../../engine/steps/validate.ts';
import type { CheckFailure } from '../model/events.ts';
import { type Campaign, type Feature, featuresOf, workPrefix } from '../model/state.ts';
import { distinctChecks } from '../model/work-inputs.ts';
import { specIn, withSetupHint } from './spec.ts';
import { changeCampaign } from './write.ts';

const SUMMARY_CHARS = 400;

/** There is no work to resume or amend. */
const SETUP_HINT = 'Fix the cause, or "## Setup" in WORKFLOW.md, and go on with `assay campaign run`.';

const GO_ON = 'go on with `assay campaign run`';

export const failureOf = ({ command }: Validation, detail: string, output: string): CheckFailure => ({
  command,
  error_summary: `${detail}\n${excerpt(output, SUMMARY_CHARS)}`.trim(),
  affected_files: [],
});

/** Runs the project's own checks, and these others, on the campaign's branch. Gives the failures by validation. */
const checkBranch = (
  campaign: Campaign,
  commit: CommitId,
  others: ReadonlyArray<Validation>,
): Program<{ readonly own: ReadonlyArray<Validation>; readonly failures: ReadonlyMap<string, CheckFailure> }> =>
  Effect.gen(function* () {
    const { test } = yield* detectIn(commit);
    const fallback = (ofWorkflow: ReadonlyArray<Validation>): Validation[] =>
      test && !ofWorkflow.length ? [defaultValidation('TEST', test.command)] : [];
    const spec = yield* specIn(campaign, { brief: '# Baseline', requirement: 'It holds.', validations: fallback });
    const own = validationsOf(spec);

    // Never recorded. It says what a feature's work would carry, and where that would be checked.
    const id = workPrefix(campaign);
    const work = newWork({ id, spec, base_branch: campaign.branch, branch: campaign.branch }, campaign.updatedAt);
    const { tree } = yield* pointAt(work, commit);
    const { setup, execution } = spec.workflow;
    const context = {
      owner: id,
      directory: spec.directory,
      carried: yield* readCarried(work),
      ...confinementOf(spec.workflow),
    };
    const checks = [...own, ...others].map((validation) => ({ validation }));
    const failures = new Map<string, CheckFailure>();
    yield* runChecks(
      { ...context, tree, parent: commit, setup, checks },
      {
        inRoom: execution.clean_room ? undefined : (use) => inCheckout(work, tree, use),
        onSetupFailure: (failed) =>
          failed.withheld.length
            ? errorOf([blockedIssue({ ...failed, what: failed.detail }, GO_ON)])
            : errorOf(
                setupError(id, failed).issues.map((each) => withSetupHint(campaign, { ...each, hint: SETUP_HINT })),
              ),
        onStart: ({ validation }) => activity(`running ${validation.id}`),
        onResult: ({ validation }, { status, detail, output, withheld }) => {
          if (withheld.length)
            return errorOf([blockedIssue({ what: `${validation.id} ${detail}`, output, withheld }, GO_ON)]);
          if (status !== 'passed') failures.set(validation.id, failureOf(validation, detail, output));
          return note(`${validation.id} on ${campaign.branch}: ${detail}`);
        },
      },
    );
    return { own, failures };
  });

/** The commit of the campaign's branch, if the feature's checks pass on it as it is. */
export const verifyUnchanged = (campaign: Campaign, { spec }: Feature): Program<string> =>
  Effect.gen(function* () {
    const commit = yield* baseTipOf({ baseBranch: campaign.branch });
    const checks = distinctChecks([spec], []);
    const { failures } = yield* checkBranch(campaign, commit, checks);
    const red = checks.flatMap(({ id }) => failures.get(id) ?? []);
    const hint = `Have it built with \`assay campaign run\`, or by hand with \`assay campaign focus ${spec.id}\`.`;
    yield* refuseIf(
      red.map(({ command }) => issue('validation_failed', `\`${command}\` fails on ${campaign.branch}.`, hint)),
    );
    return commit;
  });

/** Takes the baseline, and verifies what the plan called done. Does nothing where both are done. */
export const takeBaseline = (campaign: Campaign): Program<Campaign> =>
  Effect.gen(function* () {
    const claimed = featuresOf(campaign)
      .filter((feature) => feature.claimed)
      .map(({ spec }) => spec);
    if (campaign.baseline && !claimed.length) return campaign;
    const commit = yield* baseTipOf({ baseBranch: campaign.branch });
    const checks = distinctChecks(claimed, []);
    const { own, failures } = yield* checkBranch(campaign, commit, checks);

    const baseline = {
      commit,
      commands: own.map(({ command }) => command),
      failures: own.flatMap(({ id }) => failures.get(id) ?? []),
    };
    const claims = claimed.map(({ id, commands, cwd }) => {
      const its = checks.filter(
        (check) => check.cwd === cwd && commands.some((each) => each.trim() === check.command.trim()),
      );
      const unchecked = { command: '', error_summary: 'It has no verification command.', affected_files: [] };
      const [failure = null] = its.length ? its.flatMap((check) => failures.get(check.id) ?? []) : [unchecked];
      return { id, failure };
    });
    return yield* changeCampaign(campaign.name, { kind: 'record_baseline', data: baseline, claims });
  });
