import * as Either from 'effect/Either';
import { LIMITS } from '../../../core/documents/source.ts';
import type { Validation } from '../../../core/spec/contract.ts';
import type { WorkSpec } from '../../../core/spec/work-spec.ts';
import { some } from '../../../core/text.ts';
import { distinctChecks } from './checks.ts';
import type { FeatureSpec } from './plan.ts';
import { type Ruling, refuse } from './rules.ts';
import type { Feature } from './state.ts';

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
