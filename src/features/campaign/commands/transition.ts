import * as Effect from 'effect/Effect';
import { arg, command, flag, type Reply } from '../../../commands/frame/command.ts';
import { withProgress } from '../../../commands/render/progress.ts';
import { listed, paragraphs } from '../../../commands/render/table.ts';
import { failure } from '../../../core/errors.ts';
import { oneLine, shortId } from '../../../core/text.ts';
import { inspectWork } from '../../../engine/operations/work/inspect.ts';
import type { Program } from '../../../engine/program.ts';
import { featureView } from '../model/overview.ts';
import { FeatureStatus } from '../model/plan.ts';
import { transitionCommand } from '../model/rules.ts';
import { type FeatureOutcome, transitionFeature } from '../operations/transition.ts';
import { FEATURE_FLAG, NAME_FLAG } from './flags.ts';
import { operatorOnly } from './operator-only.ts';

const WORKTREE_FLAG = flag.switch('Work in a worktree, and leave this checkout alone');

const replyTo = ({ campaign, feature }: FeatureOutcome): Program<Reply> =>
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
      return yield* replyTo(yield* withProgress(transitionFeature(request)));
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
      return yield* replyTo(yield* withProgress(transitionFeature({ ...request, featureId, to: 'in_progress' })));
    }),
});
