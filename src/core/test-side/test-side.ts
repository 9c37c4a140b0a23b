import type { Change, TreeEdit } from '../tree.ts';

/**
 * `test` files hold tests. `support` is what they use: fixtures, helpers, snapshots. `config` decides what runs and
 * how: runner settings, files that a runner loads unasked, and the scripts and manifest entries that a check reaches.
 */
export type TestFileKind = 'test' | 'support' | 'config';

/** A change to what judges the code, and not to the code. Its path is relative to the top of the repository. */
export interface TestSideChange extends Change {
  readonly kind: TestFileKind;
  /** Makes the path as it was at base. Of a manifest or a makefile, only the test-side entries go back. */
  readonly putBack: TreeEdit;
}

/** New tests and fixtures cannot weaken the old ones. */
export const isMereAddition = ({ before, kind }: TestSideChange): boolean => !before && kind !== 'config';

/** A test inside a source file, which the candidate changed, disabled or removed. It cannot be put back. */
export interface InlineTestChange {
  readonly path: string;
  readonly name: string;
  /** A `doctest` matters only where the checks run doctests. */
  readonly kind: 'test' | 'doctest';
  readonly before: string;
  /** `null` if it is gone. */
  readonly after: string | null;
}

export interface TestSide {
  readonly changes: ReadonlyArray<TestSideChange>;
  /** New test-side files that are not among `changes`, since a check could not run without them. */
  readonly needed: ReadonlyArray<string>;
  /** By validation, the test scripts that it starts itself, outermost first. */
  readonly scripts: Readonly<Record<string, ReadonlyArray<string>>>;
  readonly inline: ReadonlyArray<InlineTestChange>;
  /** Whether any changed source file holds inline tests, on either side. They may then have new names. */
  readonly touchesInlineTests: boolean;
  /** The IDs of the validations that only read files, such as linters, type checkers and `grep`, and run no test. */
  readonly staticChecks: ReadonlyArray<string>;
}
