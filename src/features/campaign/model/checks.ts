import { defaultValidation, type Validation } from '../../../core/spec/contract.ts';
import type { FeatureSpec } from './plan.ts';

/** A feature's checks. They are named after it, so that a failure elsewhere says whose they are. */
export const checksOf = ({ id, commands, cwd, timeout_ms }: FeatureSpec): ReadonlyArray<Validation> =>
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
