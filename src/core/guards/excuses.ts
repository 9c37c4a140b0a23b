import { matcher } from '../globs.ts';
import type { Declaration } from '../work/records.ts';
import type { Concern } from './verdict.ts';

/** What may answer for a change that a guard objects to. Paths are relative to the project root. */
export interface Excuses {
  /** Whether the contract's `May Change` covers it. */
  readonly allows: (path: string) => boolean;
  /** The reason with which it was declared. */
  readonly reasonFor: (path: string) => string | null;
  readonly declarations: ReadonlyArray<Declaration>;
}

export function excusesOf(mayChange: ReadonlyArray<string>, declarations: ReadonlyArray<Declaration>): Excuses {
  // Agents name a file as they last saw it: by its whole path, or with a line or a test after it.
  const named = declarations.map(({ path, reason }) => {
    const file = path.replace(/(::.*|:\d+(:\d+)?)$/, '');
    return { file, reason, matches: matcher([file.replace(/^!/, '\\!')]) };
  });
  return {
    allows: matcher(mayChange),
    reasonFor: (path) =>
      named.findLast(({ file, matches }) => matches(path) || file.endsWith(`/${path}`))?.reason ?? null,
    declarations,
  };
}

/** How a change to one path stands, for a guard that objects to the change as such. */
export function standingOf(
  { allows, reasonFor }: Excuses,
  path: string,
): Pick<Concern, 'standing' | 'reason' | 'paths'> {
  const reason = reasonFor(path);
  return { standing: allows(path) ? 'allowed' : reason ? 'approvable' : 'undeclared', reason, paths: [path] };
}
