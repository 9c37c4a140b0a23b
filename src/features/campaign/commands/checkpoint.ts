import * as Effect from 'effect/Effect';
import { command, flag, type Reply } from '../../../commands/frame/command.ts';
import { withProgress } from '../../../commands/render/progress.ts';
import { listed } from '../../../commands/render/table.ts';
import { issue } from '../../../core/issue.ts';
import { plural, some } from '../../../core/text.ts';
import { MOST_FAILURES_IN_A_ROW } from '../model/checkpoints.ts';
import { featureView, troubleOf } from '../model/overview.ts';
import { openManualChecks, transitionCommand } from '../model/rules.ts';
import { checkpointOf } from '../model/views/features.ts';
import { type CheckpointOutcome, checkpointFeature } from '../operations/checkpoint.ts';
import { FEATURE_FLAG, FILES_FLAG, NAME_FLAG } from './flags.ts';
import { operatorOnly } from './operator-only.ts';

function replyOf({ campaign, feature, issues }: CheckpointOutcome): Reply {
  const { spec, status, checkpoint, checkpoints, failuresInARow } = feature;
  const strays = checkpoint?.out_of_scope ?? [];
  const drift = issue(
    'guard_failed',
    `Outside the scope of ${spec.id}: ${some(strays)}.`,
    'Put that back, or give it a feature with `assay campaign add`.',
  );
  const blocked = issue(
    'agent_blocked',
    `${spec.id} is blocked: ${troubleOf(feature)}`,
    `To try again, run ${transitionCommand(spec.id, 'in_progress')}.`,
  );
  const lines = [
    `Checkpoint ${checkpoints} of ${spec.id}: ${plural(checkpoint?.files_touched.length ?? 0, 'file')} touched.`,
    checkpoint?.verified && 'Its checks pass.',
    failuresInARow && `Failures in a row: ${failuresInARow} of ${MOST_FAILURES_IN_A_ROW}.`,
    checkpoint?.next_step && `Next step: ${checkpoint.next_step}`,
    listed('Still to check by hand:', openManualChecks(feature)),
  ];
  return {
    data: { name: campaign.name, feature: featureView(feature), checkpoint: checkpointOf(feature) },
    text: lines.filter(Boolean).join('\n'),
    issues: [...issues, ...(status === 'blocked' ? [blocked] : [])],
    warnings: strays.length ? [drift] : [],
  };
}

export const checkpoint = command({
  name: 'campaign checkpoint',
  summary: 'Record how far the feature in progress has come',
  example: 'assay campaign checkpoint --next-step "Handle quoted fields" --quick-verify',
  flags: {
    featureId: FEATURE_FLAG,
    nextStep: flag.text('TEXT', 'What to do next'),
    completedStep: flag.repeated('TEXT', 'A step that is done'),
    openIssue: flag.repeated('TEXT', "A problem that is open; these replace the last checkpoint's"),
    filesTouched: { ...FILES_FLAG, help: `${FILES_FLAG.help} (default: what git shows)` },
    quickVerify: flag.switch("Run the feature's checks first"),
    selftestRetry: flag.switch(`Count a failure; ${MOST_FAILURES_IN_A_ROW} in a row block the feature`),
    failureCommand: flag.text('CMD', 'The command that failed'),
    failureSummary: flag.text('TEXT', 'How it failed'),
    manualCheckDone: flag.repeated('CHECK', 'A manual check that has been made, by its text or number'),
    name: NAME_FLAG,
  },
  run: ({ completedStep, openIssue, manualCheckDone, selftestRetry, failureCommand, failureSummary, ...rest }) =>
    Effect.gen(function* () {
      // Nobody is watching an agent that Assay started.
      if (manualCheckDone.length) yield* operatorOnly('vouch for a manual check', ['ASSAY_ROLE']);
      const failed = selftestRetry || failureCommand || failureSummary;
      const request = {
        ...rest,
        completedSteps: completedStep,
        openIssues: openIssue,
        manualChecksDone: manualCheckDone,
        failure: failed ? { command: failureCommand, summary: failureSummary } : undefined,
      };
      return replyOf(yield* withProgress(checkpointFeature(request)));
    }),
});
