import * as Effect from 'effect/Effect';
import { arg, command, flag } from '../../../commands/frame/command.ts';
import { withProgress } from '../../../commands/render/progress.ts';
import { featureView } from '../model/overview.ts';
import { ReviewPolicy } from '../model/plan.ts';
import { addFeature } from '../operations/features.ts';
import { NAME_FLAG } from './flags.ts';

export const add = command({
  name: 'campaign add',
  summary: 'Add a feature to the plan',
  example: 'assay campaign add "Export as CSV" --check "npm test -- export" --depends-on F001',
  args: { title: arg.required("The feature's name") },
  flags: {
    check: flag.repeated('CMD', 'A command that must pass'),
    description: flag.text('TEXT', 'What it is to do'),
    manualCheck: flag.repeated('TEXT', 'Something that a person must check'),
    dependsOn: flag.repeated('ID', 'A feature that must be done first'),
    scopeIn: flag.repeated('TEXT', 'What belongs to it, in words or as a path'),
    scopeOut: flag.repeated('TEXT', 'What does not'),
    claim: flag.repeated('PATH', 'A file or folder that no feature may work on at the same time'),
    priority: flag.count('N', 'The lowest goes first (default: after all others)'),
    reviewPolicy: flag.choice(ReviewPolicy.literals, 'qa adds an independent review (default: by its subject)'),
    backlog: flag.switch('Keep it for later'),
    featureId: flag.text('ID', 'Its ID (default: the next)'),
    name: NAME_FLAG,
  },
  run: ({ name, ...given }) => {
    const feature = {
      id: given.featureId,
      name: given.title,
      description: given.description,
      commands: given.check,
      manual_checks: given.manualCheck,
      dependencies: given.dependsOn,
      scope_in: given.scopeIn,
      scope_out: given.scopeOut,
      claims: given.claim,
      priority: given.priority,
      review_policy: given.reviewPolicy,
      status: given.backlog ? 'backlog' : 'pending',
    } as const;
    return Effect.map(withProgress(addFeature({ name, feature })), ({ campaign, feature: added }) => ({
      data: { name: campaign.name, feature: featureView(added) },
      text: `Added ${added.spec.id} (${added.status}, ${added.spec.review_policy}): ${added.spec.name}`,
    }));
  },
});
