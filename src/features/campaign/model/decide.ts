import * as Either from 'effect/Either';
import { covers, plainPath } from '../../../core/claims.ts';
import { LIMITS } from '../../../core/documents/source.ts';
import { matcher } from '../../../core/globs.ts';
import type { Validation } from '../../../core/spec/contract.ts';
import type { WorkSpec } from '../../../core/spec/work-spec.ts';
import { some } from '../../../core/text.ts';
import type { CampaignData, CampaignEvent, ChangeStatus } from './events.ts';
import { pathsAmong } from './plan/prose.ts';
import type { FeatureSpec } from './plan/schema.ts';
import { type Ruling, refuse } from './rules.ts';
import type { Campaign, Feature } from './state.ts';
import { distinctChecks } from './work-inputs.ts';

/** The feature's commands with `to` in place of `from`, or added if `from` is empty. Repeating changes nothing. */
export function amendedCommands(
  { spec: { id, commands }, status, commandHistory }: Feature,
  from: string,
  to: string,
): Ruling<ReadonlyArray<string>> {
  if (status === 'done')
    return refuse('invalid_input', `${id} is done, and its checks now guard the others.`, 'Add a feature.');
  if (!to) return refuse('usage', 'The new command is missing.', 'Pass --update-command OLD NEW.');
  if (to.length > LIMITS.commandChars)
    return refuse('limit_exceeded', `A command has at most ${LIMITS.commandChars} characters.`, 'Put it in a script.');
  if (!from) return Either.right(commands.includes(to) ? commands : [...commands, to]);
  if (from !== to && commands.includes(from) && commands.includes(to))
    return refuse('invalid_input', `${id} already has the command ${to}.`, 'Give another.');
  if (commands.includes(from)) return Either.right(commands.map((command) => (command === from ? to : command)));
  if (commands.includes(to) && commandHistory.some((made) => made.from === from && made.to === to))
    return Either.right(commands);
  return refuse('not_found', `${id} has no command ${from}.`, `Its commands are: ${some(commands)}`);
}

/** A contract's validations with the feature's own as the campaign has them. Any others stay. */
export function withChecksOf(feature: FeatureSpec, { contract, workflow }: WorkSpec): ReadonlyArray<Validation> {
  const { validations } = contract;
  const isOwn = ({ id }: Validation): boolean => id.replace(/^VAL\d*-/, '') === feature.id;
  const own = distinctChecks([feature], workflow.validations).map((check) => ({
    ...(validations.find(({ id }) => id === check.id) ?? check),
    command: check.command,
  }));
  return [...own, ...validations.filter((each) => !isOwn(each))];
}

export const MOST_FAILURES_IN_A_ROW = 3;

/** The paths that the feature's `scope_out` names, or that lie outside its claims, if it has any. */
export function outOfScope({ scope_out, claims }: FeatureSpec, paths: ReadonlyArray<string>): ReadonlyArray<string> {
  const isExcluded = matcher(pathsAmong(scope_out));
  const isClaimed = (path: string): boolean => !claims.length || claims.some((claim) => covers(plainPath(claim), path));
  return paths.filter((path) => isExcluded(path) || !isClaimed(path));
}

/** A manual check as the plan words it, from that text in any case, its number, or a part that only it has. */
export function manualCheckNamed({ spec }: Feature, typed: string): Ruling<string> {
  const bare = (text: string): string => text.toLowerCase().replace(/\s+/g, ' ').replace(/\.$/, '').trim();
  const containing = spec.manual_checks.filter((check) => bare(typed) && bare(check).includes(bare(typed)));
  const found =
    spec.manual_checks.find((check) => bare(check) === bare(typed)) ??
    (/^\d+$/.test(typed) ? spec.manual_checks[Number(typed) - 1] : containing.length === 1 ? containing[0] : undefined);
  if (found) return Either.right(found);
  const known = spec.manual_checks.map((check, at) => `${at + 1}. ${check}`);
  return refuse(
    'invalid_input',
    `"${typed}" names no one manual check of ${spec.id}.`,
    known.length ? `Its checks are: ${some(known, 10)}` : 'It has none.',
  );
}

/** The third failure in a row blocks the feature. */
export function checkpointEvents(
  feature: Feature,
  data: CampaignData<'checkpoint_recorded'>,
): ReadonlyArray<CampaignEvent> {
  const recorded: CampaignEvent = { type: 'checkpoint_recorded', data };
  if (!data.failure || feature.failuresInARow + 1 < MOST_FAILURES_IN_A_ROW) return [recorded];
  const reason = `${MOST_FAILURES_IN_A_ROW} failures in a row, the last of: ${data.failure.command}`;
  return [recorded, { type: 'feature_moved', data: { id: data.id, to: 'blocked', reason } }];
}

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
