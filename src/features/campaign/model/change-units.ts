import * as Either from 'effect/Either';
import type { CampaignData, ChangeStatus } from './events.ts';
import { type Ruling, refuse } from './rules.ts';
import type { Campaign, Feature } from './state.ts';

export function proposeChange(campaign: Campaign, { spec, status }: Feature, title: string): Ruling {
  if (campaign.mode === 'lite') {
    return refuse(
      'invalid_input',
      'A lite campaign has no change units.',
      'Split the feature with `assay campaign add`.',
    );
  }
  if (status === 'done' || status === 'skipped')
    return refuse('invalid_input', `${spec.id} is ${status}.`, 'Name an open feature.');
  if (!title.trim()) return refuse('usage', 'A change unit needs a title.', 'Pass --title TEXT.');
  const id = `CHG-${String(campaign.changes.size + 1).padStart(3, '0')}`;
  return Either.right([{ type: 'change_proposed', data: { id, feature_id: spec.id, title } }]);
}

const CHANGE_STEPS: Readonly<Record<ChangeStatus, { readonly to: ChangeStatus; readonly verb: string } | null>> = {
  proposed: { to: 'speccing', verb: 'to-spec' },
  speccing: { to: 'verifying', verb: 'to-verify' },
  verifying: { to: 'archived', verb: 'archive' },
  archived: null,
};

export function moveChange({ changes }: Campaign, data: CampaignData<'change_moved'>): Ruling {
  const unit = changes.get(data.id.toUpperCase());
  if (!unit) return refuse('not_found', `There is no change unit ${data.id}.`, 'Run `assay campaign change status`.');
  if (unit.status === data.to) return Either.right([]);
  const step = CHANGE_STEPS[unit.status];
  if (step?.to === data.to) return Either.right([{ type: 'change_moved', data: { ...data, id: unit.id } }]);
  const hint = step ? `Run \`assay campaign change ${step.verb} --change-id ${unit.id}\`.` : 'Propose another.';
  return refuse('invalid_input', `${unit.id} is ${unit.status}, and cannot become ${data.to}.`, hint);
}
