import * as Cause from 'effect/Cause';
import * as Data from 'effect/Data';
import { EXIT_STATUS, exitStatusOf, type Issue, type IssueCode, issue } from './issue.ts';
import { oneLine } from './text.ts';

/** The leading reason, and every reason that holds. */
export interface ErrorFields extends Issue {
  readonly issues: ReadonlyArray<Issue>;
}

/** The work was judged and is not there yet. */
export class Refused extends Data.TaggedError('Refused')<ErrorFields> {}

/** An argument or a file that the user wrote cannot be used. */
export class BadInput extends Data.TaggedError('BadInput')<ErrorFields> {}

/** A tool, a lock or the disk is in the way. The same call may succeed later. */
export class Unavailable extends Data.TaggedError('Unavailable')<ErrorFields> {}

/** A ledger cannot be trusted as it stands. */
export class LedgerDamaged extends Data.TaggedError('LedgerDamaged')<ErrorFields> {}

export type AssayError = Refused | BadInput | Unavailable | LedgerDamaged;

/** The error for one or more issues; the gravest of them leads and chooses the tag. */
export function errorOf(issues: ReadonlyArray<Issue>): AssayError {
  const status = exitStatusOf(issues);
  const lead = issues.find(({ code }) => EXIT_STATUS[code] === status);
  if (!lead) throw new RangeError('An error needs at least one issue.');
  const reasons = { ...lead, issues };
  if (lead.code.startsWith('ledger_')) return new LedgerDamaged(reasons);
  if (status === 1) return new Refused(reasons);
  return status === 2 ? new BadInput(reasons) : new Unavailable(reasons);
}

export const failure = (code: IssueCode, message: string, hint: string): AssayError =>
  errorOf([issue(code, message, hint)]);

export const headlineOf = (defect: unknown): string =>
  oneLine((defect instanceof Error ? defect.message : String(defect)).split('\n', 1).join(''), 1000);

/** Every failure in the cause, and every defect as `describe` words it. */
export const issuesOf = (
  cause: Cause.Cause<AssayError>,
  describe: (defect: unknown) => string = headlineOf,
  hint = 'Please report it.',
): Issue[] => [
  ...[...Cause.failures(cause)].flatMap(({ issues }) => issues),
  ...[...Cause.defects(cause)].map((defect) =>
    issue('internal_error', `Assay met a fault of its own: ${describe(defect)}`, hint),
  ),
];
