import * as Effect from 'effect/Effect';
import { issue } from '../../../core/issue.ts';
import { NO_HEAD } from '../../../core/ledger/chain.ts';
import type { CommitId } from '../../../core/primitives.ts';
import { defaultValidation, type Validation, validationsOf } from '../../../core/spec/work-spec.ts';
import { excerpt } from '../../../core/validation/outcome.ts';
import type { ValidationResult } from '../../../core/work/records.ts';
import { newWork } from '../../../core/work/state.ts';
import { baseTipOf } from '../../../engine/git/refs.ts';
import { pointAt } from '../../../engine/git/trees.ts';
import { detectIn } from '../../../engine/inputs/draft.ts';
import { Session } from '../../../engine/ledger/session.ts';
import { readCarried } from '../../../engine/privacy/carry.ts';
import { type Program, refuseIf } from '../../../engine/program.ts';
import { validateTree } from '../../../engine/steps/validate.ts';
import { Artifacts } from '../../../services/artifacts.ts';
import type { CheckFailure } from '../model/events.ts';
import { type Campaign, type Feature, featuresOf, workPrefix } from '../model/state.ts';
import { distinctChecks } from '../model/work-inputs.ts';
import { specIn } from './spec.ts';
import { changeCampaign } from './write.ts';

const SUMMARY_CHARS = 400;

export const failureOf = ({ command }: Validation, { detail, log }: ValidationResult): Program<CheckFailure> =>
  Effect.gen(function* () {
    const output = excerpt((yield* (yield* Artifacts).get(log)) ?? '', SUMMARY_CHARS);
    return { command, error_summary: `${detail}\n${output}`.trim(), affected_files: [] };
  });

/** Runs the project's own checks, and these others, on the campaign's branch. Gives the failures by validation. */
const runChecks = (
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

    // A work that exists only in memory: its results go into the campaign's ledger instead.
    const id = workPrefix(campaign);
    const unborn = newWork({ id, spec, base_branch: campaign.branch, branch: campaign.branch }, campaign.updatedAt);
    const base = yield* pointAt(unborn, commit);
    const work = { ...unborn, base, candidate: base };
    const session = new Session(
      id,
      { work, events: [], text: '', head: NO_HEAD, file: '', live: false, torn: false },
      false,
    );
    const validations = [...own, ...others];
    const question = { purpose: 'base', tree: base.tree, parent: commit, validations } as const;
    const results = yield* validateTree(session, yield* readCarried(work), question);

    const failures = new Map<string, CheckFailure>();
    for (const [at, result] of results.entries()) {
      const validation = validations[at];
      if (validation && result.status !== 'passed') failures.set(validation.id, yield* failureOf(validation, result));
    }
    return { own, failures };
  });

/** The commit of the campaign's branch, if the feature's checks pass on it as it is. */
export const verifyUnchanged = (campaign: Campaign, { spec }: Feature): Program<string> =>
  Effect.gen(function* () {
    const commit = yield* baseTipOf({ baseBranch: campaign.branch });
    const checks = distinctChecks([spec], []);
    const { failures } = yield* runChecks(campaign, commit, checks);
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
    const { own, failures } = yield* runChecks(campaign, commit, checks);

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
