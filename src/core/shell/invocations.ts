import { parse } from 'unbash';
import { WHOLE_LINE } from './flow.ts';
import type { Invocation, Place } from './invocation.ts';
import { LineReading } from './line-reading.ts';
import { scopeAt } from './scope.ts';

export type { Invocation, Output, Place, Status } from './invocation.ts';
export { UNKNOWN } from './paths.ts';

export const LONGEST_LINE = 1_000_000;

/** The parser reads the rest of a line again for each `$(` that is open. */
const MOST_REREAD = 4_000_000;

function isTooLarge(line: string): boolean {
  if (line.length > LONGEST_LINE) return true;
  let open = 0;
  for (const { 0: mark, index } of line.matchAll(/[$<>]\(|\)/g)) {
    open = Math.max(0, open + (mark === ')' ? -1 : 1));
    if (open * (line.length - index) > MOST_REREAD) return true;
  }
  return false;
}

/** `whole` is false if the line is past a limit, and then `invocations` holds at most its start. */
export function readLine(line: string, place: Place): { invocations: ReadonlyArray<Invocation>; whole: boolean } {
  if (isTooLarge(line)) return { invocations: [], whole: false };
  const reading = new LineReading(place);
  try {
    reading.visit(parse(line), scopeAt(place), WHOLE_LINE);
    return { invocations: reading.found, whole: true };
  } catch (error) {
    if (!(error instanceof RangeError)) throw error;
    return { invocations: reading.found, whole: false };
  }
}

/**
 * The programs that a line may run, in order and on any branch. Wrappers such as `sudo`, `xargs`, `npx` and `bash -c`
 * give way to what they run. Of a line with broken syntax, it gives what can be made out. Those with a
 * doubt are left out: only a guard must reckon with them.
 */
export const invocationsIn = (line: string, place: Place): ReadonlyArray<Invocation> =>
  readLine(line, place).invocations.filter(({ doubt }) => !doubt);
