import * as Cause from 'effect/Cause';
import type { AssayError } from './errors.ts';
import { type Issue, issue } from './issue.ts';
import { oneLine } from './text.ts';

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
