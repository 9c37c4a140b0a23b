import type { Point } from '../../core/work/records.ts';
import type { Work } from '../../core/work/state.ts';
import type { Session } from '../ledger/session.ts';
import type { Carried } from '../room/carry.ts';

/** What every step of a run works with. */
export interface Run {
  readonly session: Session;
  /** The top of the checkout that holds the work's branch. */
  readonly checkout: string;
  readonly carried: Carried;
}

/** The two ends of a work that has been checked out. */
export function endsOf({ id, base, candidate }: Work): { readonly base: Point; readonly candidate: Point } {
  if (!base || !candidate) throw new RangeError(`${id} has not been checked out.`);
  return { base, candidate };
}
