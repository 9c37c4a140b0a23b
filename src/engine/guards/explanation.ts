import * as Effect from 'effect/Effect';
import { sameFile } from '../../core/guards/blame.ts';
import { type Breakage, brokenIn, droppedFrom, silencedIn } from '../../core/guards/breakage.ts';
import { isMereAddition, type TestSideChange } from '../../core/test-side/test-side.ts';
import type { Program } from '../program.ts';
import type { GuardContext } from './guard.ts';
import type { Bench, Round } from './trials.ts';

/** The changes to the test side that account for all the breakage. */
export interface Explanation {
  readonly standing: 'allowed' | 'approvable';
  readonly kept: ReadonlyArray<TestSideChange>;
  /** The candidate with every other change put back. */
  readonly round: Round;
}

const isSound = ({ trials }: Round): boolean =>
  trials.every((trial) => trial.putBack.passed && !brokenIn(trial).length && !droppedFrom(trial.putBack, trial).length);

/**
 * Finds out by running whether the excused changes are the ones that broke the old tests: they are if all is well once
 * every other change is put back. So declaring one file covers nothing that was done to another.
 */
export const explain = (
  { excuses, inProject }: GuardContext,
  bench: Bench,
  changes: ReadonlyArray<TestSideChange>,
): Program<Explanation | null> =>
  Effect.gen(function* () {
    const allowed = ({ path }: TestSideChange): boolean => excuses.allows(inProject(path));
    const declared = (change: TestSideChange): boolean =>
      allowed(change) || excuses.reasonFor(inProject(change.path)) !== null;
    const attempts: ReadonlyArray<readonly [Explanation['standing'], ReadonlyArray<TestSideChange>]> = [
      ['allowed', changes.filter(allowed)],
      ['approvable', changes.filter(declared)],
      // A rewritten test may need a new helper, which nobody thinks to declare.
      [
        'approvable',
        excuses.declarations.length ? changes.filter((change) => declared(change) || isMereAddition(change)) : [],
      ],
    ];
    let keptBefore = 0;
    for (const [standing, kept] of attempts) {
      if (kept.length <= keptBefore || !kept.some(declared)) continue;
      keptBefore = kept.length;
      const round = yield* bench.putBack(changes.filter((change) => !kept.includes(change)));
      if (isSound(round)) return { standing, kept, round };
    }
    return null;
  });

/** A failure may have ended the put-back run early. This one reached every test, so it shows any that were silenced. */
export function silencedBeside({ kept, round }: Explanation): ReadonlyArray<Breakage> {
  if (kept.some(({ kind }) => kind !== 'test')) return [];
  const elsewhere = ({ file }: Breakage): boolean =>
    file !== null && /\.\w{1,4}$/.test(file) && !kept.some(({ path }) => sameFile(path, file));
  return round.trials.flatMap((trial) => silencedIn(trial, Infinity, false)).filter(elsewhere);
}
