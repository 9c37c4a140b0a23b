import type { ArtifactUse } from '../ledger/kind.ts';
import type { WorkEvent } from './events.ts';
import { isHeldOut } from './records.ts';

const uses =
  (secret: boolean) =>
  (...hashes: ReadonlyArray<string | null | undefined>): ReadonlyArray<ArtifactUse> =>
    hashes.filter((hash): hash is string => Boolean(hash)).map((hash) => ({ hash, secret }));

const open = uses(false);
const secret = uses(true);

/** The stored texts that an event names. */
export function artifactsIn({ type, data }: WorkEvent): ReadonlyArray<ArtifactUse> {
  switch (type) {
    case 'work_created':
    case 'work_amended':
      return [...open(...Object.values(data.spec.texts)), ...secret(data.spec.agents, data.spec.held_out)];
    case 'run_started':
      return open(data.options.imported_review);
    case 'pass_started':
      return [...open(data.prompt), ...secret(data.operator_files)];
    case 'review_started':
      return open(data.prompt);
    case 'pass_finished':
    case 'agent_failed':
    case 'review_recorded':
      return open(data.log);
    case 'validation_recorded':
      return uses(isHeldOut(data.purpose))(data.log, data.census?.hash);
    // The edited file may be the local settings, a carried file, or a contract with its held-out commands.
    case 'drift_noticed':
      return secret(data.kept);
    default:
      return [];
  }
}
