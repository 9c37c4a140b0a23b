import { matcher } from '../globs.ts';
import { some } from '../text.ts';
import type { Declaration } from '../work/records.ts';
import type { Concern } from './verdict.ts';

const MOST_REASONS = 10;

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
      (
        named.findLast(({ file }) => file === path || file === `./${path}`) ??
        named.findLast(({ file, matches }) => matches(path) || file.endsWith(`/${path}`))
      )?.reason ?? null,
    declarations,
  };
}

/** The reason for a change to these paths. Where they were given different ones, each is named with its files. */
export function reasonForAll({ reasonFor }: Excuses, paths: ReadonlyArray<string>): string | null {
  const byReason = new Map<string, string[]>();
  for (const path of paths) {
    const reason = reasonFor(path);
    if (reason !== null) byReason.set(reason, [...(byReason.get(reason) ?? []), path]);
  }
  if (byReason.size < 2) return [...byReason.keys()][0] ?? null;
  const told = Array.from(byReason, ([reason, files]) => `${some(files)}: ${reason}`);
  return told.slice(0, MOST_REASONS).join('\n') + (told.length > MOST_REASONS ? '\nAnd more.' : '');
}

/** How a change to one path stands, for a guard that objects to the change as such. */
export function standingOf(
  { allows, reasonFor }: Excuses,
  path: string,
): Pick<Concern, 'standing' | 'reason' | 'paths'> {
  const reason = reasonFor(path);
  return { standing: allows(path) ? 'allowed' : reason ? 'approvable' : 'undeclared', reason, paths: [path] };
}
