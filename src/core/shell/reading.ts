import type { SyntaxNode } from 'unbash';
import type { Flow } from './flow.ts';
import type { Invocation, Place, Status } from './invocation.ts';
import type { Scope } from './scope.ts';
import type { Expanding } from './words.ts';

/** What some commands print. `null` if it is not known. */
export type Printed = string | null;

/** One pass over a line. */
export interface Reading {
  readonly place: Place;
  readonly found: Invocation[];
  /** The text of the files that the line has written, by absolute path. */
  readonly files: Map<string, Printed>;
  visit(node: SyntaxNode, scope: Scope, flow: Flow): Printed;
  /** `status` is what becomes of a substitution's failure. */
  expanding(scope: Scope, flow: Flow, status?: Status): Expanding;
  /** Counts words and input, which every later step reads. Past the limit it throws a `RangeError`. */
  count(words: number): void;
  /** Loops, functions and variables multiply text. They draw on one allowance, so that no line takes long. */
  afford(chars: number): boolean;
}

/** Reading even a short text again takes about as long as so many characters. */
export const LEAST_COST = 40;

export const together = (parts: ReadonlyArray<Printed>): Printed => (parts.includes(null) ? null : parts.join(''));
