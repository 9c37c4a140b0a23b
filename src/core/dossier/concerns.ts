import type { Concern, GuardVerdict } from '../guards/verdict.ts';
import { plural, some } from '../text.ts';
import { approvalOf } from '../work/guarding.ts';
import type { Work } from '../work/state.ts';
import { fenced, inline } from './markdown.ts';

/** Several broken tests often share one rewrite or one reason, which is then worth reading once. */
export const withoutRepeats = (concerns: ReadonlyArray<Concern>): ReadonlyArray<Concern> =>
  concerns.map((each, at) => {
    const isRepeat = (field: 'failure' | 'rewrite' | 'reason'): boolean =>
      concerns.slice(0, at).some((earlier) => earlier[field] === each[field]);
    return {
      ...each,
      failure: isRepeat('failure') ? '' : each.failure,
      rewrite: isRepeat('rewrite') ? '' : each.rewrite,
      // Among several reasons, a test without its own would seem to have its neighbour's.
      reason: isRepeat('reason') && concerns.every(({ reason }) => reason === each.reason) ? null : each.reason,
    };
  });

/** Each concern with its failure, its rewrite and the reason that was given. */
export const renderConcerns = (concerns: ReadonlyArray<Concern>, omitted = 0): string =>
  [
    ...withoutRepeats(concerns).flatMap(({ standing, message, paths, failure, rewrite, reason }) => [
      inline(
        standing === 'undeclared' && paths.length && !message.startsWith(paths[0] ?? '')
          ? `${message} Changed: ${some(paths, 10)}.`
          : message,
      ),
      failure && fenced(failure),
      rewrite && fenced(rewrite, 'diff'),
      reason && `Reason given: ${inline(reason)}`,
    ]),
    omitted > 0 && `And ${plural(omitted, 'more concern')}.`,
  ]
    .filter(Boolean)
    .join('\n\n');

/** A guard's outcome in a few words, with who approved it and why. */
export function describeVerdict(work: Work, verdict: GuardVerdict): string {
  const approval = approvalOf(work, verdict);
  if (verdict.outcome === 'fail') return 'failed';
  if (verdict.outcome === 'pass')
    return verdict.concerns.length ? 'passed, as the contract allows the change' : 'passed';
  return approval ? `approved by the ${approval.by}: ${approval.reason}` : 'needs approval';
}
