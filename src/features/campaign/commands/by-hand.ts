import * as Effect from 'effect/Effect';
import { arg, command, flag, type Reply } from '../../../commands/frame/command.ts';
import type { Terminal } from '../../../commands/frame/terminal.ts';
import { located } from '../../../commands/parameters.ts';
import { withProgress } from '../../../commands/render/progress.ts';
import { columns, listed, paragraphs } from '../../../commands/render/table.ts';
import type { AssayError } from '../../../core/errors.ts';
import { failure } from '../../../core/errors.ts';
import { issue } from '../../../core/issue.ts';
import { oneLine, plural, shortId, some } from '../../../core/text.ts';
import { inspectWork } from '../../../engine/operations/work/inspect.ts';
import type { Program, Services } from '../../../engine/program.ts';
import { MOST_FAILURES_IN_A_ROW } from '../model/decide.ts';
import { featureView, troubleOf } from '../model/overview.ts';
import { FeatureStatus } from '../model/plan/schema.ts';
import { openManualChecks, transitionCommand } from '../model/rules.ts';
import type { ChangeUnit } from '../model/state.ts';
import { checkpointOf } from '../model/views.ts';
import type { ChangeMove, FeatureOutcome } from '../operations/features.ts';
import {
  type CheckpointOutcome,
  checkpointFeature,
  listChangeUnits,
  moveChangeUnit,
  proposeChangeUnit,
  transitionFeature,
} from '../operations/features.ts';
import { FEATURE_FLAG, FILES_FLAG, NAME_FLAG, operatorOnly } from './flags.ts';

const WORKTREE_FLAG = flag.switch('Work in a worktree, and leave this checkout alone');

const transitionReply = ({ campaign, feature }: FeatureOutcome): Program<Reply> =>
  Effect.gen(function* () {
    const { spec, status, started, finished } = feature;
    const data = { name: campaign.name, feature: featureView(feature) };
    if (status !== 'in_progress' || !started) {
      const where = finished ? `, on ${campaign.branch} at ${shortId(finished.commit)}` : '';
      return { data, text: `${spec.id} is ${status}${where}.` };
    }
    const { branch, checkout } = (yield* inspectWork(started.work_id)).work;
    return {
      data: { ...data, branch, checkout },
      text: paragraphs(
        `${spec.id} is in progress: ${oneLine(spec.name)}\nWork on ${branch}${checkout ? `, in ${checkout}` : ''}.`,
        listed('These must pass:', spec.commands),
        listed('Check by hand:', spec.manual_checks),
        `Then run ${transitionCommand(spec.id, 'done')}.`,
      ),
    };
  });

export const transition = command({
  name: 'campaign transition',
  summary: 'Move a feature to another state; done verifies and lands it',
  example: 'assay campaign transition --feature-id F001 --to done',
  flags: {
    featureId: FEATURE_FLAG,
    to: { ...flag.required('STATE', ''), ...arg.choice(FeatureStatus.literals, FeatureStatus.literals.join(', ')) },
    reason: flag.text('TEXT', 'Why; the agent of a feature that is unblocked is told'),
    unchanged: flag.switch("With done: the campaign's branch already has it; verify it there"),
    worktree: WORKTREE_FLAG,
    name: NAME_FLAG,
  },
  run: (request) =>
    Effect.gen(function* () {
      if (request.unchanged) yield* operatorOnly('call a feature done with no change');
      // A campaign is complete without these, so they lower the bar.
      if (request.to === 'skipped' || request.to === 'backlog') yield* operatorOnly('take a feature out of the plan');
      return yield* transitionReply(yield* withProgress(transitionFeature(request)));
    }),
});

export const focus = command({
  name: 'campaign focus',
  summary: 'Start a feature by hand, or learn what is in the way',
  example: 'assay campaign focus F003',
  args: { id: arg.optional('The feature (default: the one in progress, or else the next)') },
  flags: { featureId: flag.text('ID', 'Another way to name the feature'), worktree: WORKTREE_FLAG, name: NAME_FLAG },
  run: ({ id, featureId = id, ...request }) =>
    Effect.gen(function* () {
      if (id !== undefined && id !== featureId)
        return yield* failure('usage', `Both ${id} and ${featureId} are named.`, 'Name one feature.');
      return yield* transitionReply(
        yield* withProgress(transitionFeature({ ...request, featureId, to: 'in_progress' })),
      );
    }),
});

function checkpointReply({ campaign, feature, issues }: CheckpointOutcome): Reply {
  const { spec, status, checkpoint, checkpoints, failuresInARow } = feature;
  const outside = checkpoint?.out_of_scope ?? [];
  const drift = issue(
    'guard_failed',
    `Outside the scope of ${spec.id}: ${some(outside)}.`,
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
    warnings: outside.length ? [drift] : [],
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
      return checkpointReply(yield* withProgress(checkpointFeature(request)));
    }),
});

const CHANGE_FLAG = flag.required('ID', 'The change unit, such as CHG-001');

const changeView = ({ paths, ...unit }: ChangeUnit): object => ({
  ...unit,
  spec_path: paths.speccing?.[0] ?? null,
  verify_evidence: paths.verifying?.[0] ?? null,
  files_touched: paths.archived ?? [],
});

const changeReply = (unit: ChangeUnit): Reply => ({
  data: { change: changeView(unit) },
  text: `${unit.id} of ${unit.feature_id} is ${unit.status}: ${unit.title}`,
});

const moveWithFile = (move: ChangeMove, file: string): Effect.Effect<Reply, AssayError, Services | Terminal> =>
  Effect.flatMap(located(file), ({ path }) => Effect.map(moveChangeUnit({ ...move, paths: [path] }), changeReply));

const propose = command({
  name: 'campaign change propose',
  summary: 'Set out one reviewable part of a feature',
  example: 'assay campaign change propose --feature-id F003 --title "Add the CSV parser"',
  flags: { featureId: FEATURE_FLAG, title: flag.required('TEXT', 'What it changes'), name: NAME_FLAG },
  run: (request) => Effect.map(proposeChangeUnit(request), changeReply),
});

const toSpec = command({
  name: 'campaign change to-spec',
  summary: 'Give a change unit its specification',
  example: 'assay campaign change to-spec --change-id CHG-001 --spec-path docs/csv.md',
  flags: { changeId: CHANGE_FLAG, specPath: flag.required('FILE', 'The specification'), name: NAME_FLAG },
  run: ({ specPath, ...choice }) => moveWithFile({ ...choice, to: 'speccing' }, specPath),
});

const toVerify = command({
  name: 'campaign change to-verify',
  summary: 'Give a change unit its evidence',
  example: 'assay campaign change to-verify --change-id CHG-001 --verify-evidence verify.json',
  flags: { changeId: CHANGE_FLAG, verifyEvidence: flag.required('FILE', 'The evidence'), name: NAME_FLAG },
  run: ({ verifyEvidence, ...choice }) => moveWithFile({ ...choice, to: 'verifying' }, verifyEvidence),
});

const archive = command({
  name: 'campaign change archive',
  summary: 'Close a change unit',
  example: 'assay campaign change archive --change-id CHG-001 --files-touched src/csv.ts',
  flags: { changeId: CHANGE_FLAG, filesTouched: FILES_FLAG, name: NAME_FLAG },
  run: ({ filesTouched: paths, ...choice }) =>
    Effect.map(moveChangeUnit({ ...choice, to: 'archived', paths }), changeReply),
});

const status = command({
  name: 'campaign change status',
  summary: 'List the change units',
  example: 'assay campaign change status --feature-id F003',
  flags: { featureId: flag.text('ID', 'Only those of this feature'), name: NAME_FLAG },
  run: (choice) =>
    Effect.map(listChangeUnits(choice), (units) => {
      const rows = units.map((unit) => [unit.id, unit.feature_id, unit.status, unit.title]);
      return {
        data: { changes: units.map(changeView) },
        text: rows.length ? columns([['ID', 'FEATURE', 'STATUS', 'TITLE'], ...rows]) : 'There are no change units.',
      };
    }),
});

export const CHANGE_COMMANDS = [propose, toSpec, toVerify, archive, status];
