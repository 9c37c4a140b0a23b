import { bullets, code, inline, page, section } from '../../../core/dossier/markdown.ts';
import { defaultValidation, type Validation, type WorkSpec } from '../../../core/spec/work-spec.ts';
import type { FeatureSpec } from './plan/schema.ts';
import { type Campaign, type Feature, featuresOf } from './state.ts';

const list = (items: ReadonlyArray<string>): string => bullets(items.map(inline));

/** What the agent of one feature is told. It does not grow with the campaign. */
export const featureBrief = ({ goal, features }: Campaign, { spec, blockHistory }: Feature): string =>
  page(
    `# ${inline(`${spec.id}: ${spec.name}`)}`,
    spec.description,
    section(
      'From the operator',
      list(blockHistory.flatMap(({ action, reason }) => (action === 'unblocked' && reason) || [])),
    ),
    section('In scope', list(spec.scope_in)),
    section('Out of scope', list(spec.scope_out)),
    section('Paths to keep to', bullets(spec.claims.map(code))),
    section('A person will also check', list(spec.manual_checks)),
    section('Already done, to build on', list(spec.dependencies.map((id) => `${id}: ${features.get(id)?.spec.name}`))),
    section(
      'The campaign',
      goal,
      'This is one feature of it. Do only this one, and break no other: their checks are run before it lands.',
    ),
  );

export const wholeBrief = (campaign: Campaign): string =>
  page(
    `# ${inline(campaign.goal || `Campaign ${campaign.name}`)}`,
    'These features have landed one by one. Judge them as a whole.',
    list(featuresOf(campaign, 'done').map(({ spec }) => `${spec.id}: ${spec.name}`)),
  );

/** A feature's checks. They are named after it, so that a failure elsewhere says whose they are. */
const checksOf = ({ id, commands, cwd, timeout_ms }: FeatureSpec): ReadonlyArray<Validation> =>
  commands.map((command, at) => {
    const plain = defaultValidation(`VAL${at ? at + 1 : ''}-${id}`, command);
    return { ...plain, cwd, timeout_ms: timeout_ms ?? plain.timeout_ms };
  });

/** The checks of these features, each command once, and none that `known` already requires to pass. */
export function distinctChecks(
  features: ReadonlyArray<FeatureSpec>,
  known: ReadonlyArray<Validation>,
): ReadonlyArray<Validation> {
  const keyOf = ({ command, cwd }: Validation): string => JSON.stringify([command.trim(), cwd]);
  const seen = new Set(known.filter(({ expect }) => expect !== 'no-worse').map(keyOf));
  return features.flatMap(checksOf).filter((check) => !seen.has(keyOf(check)) && seen.add(keyOf(check)));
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
