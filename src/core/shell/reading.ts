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
  visit(node: SyntaxNode, scope: Scope, flow: Flow): Printed;
  /** `status` is what becomes of a substitution's failure. */
  expanding(scope: Scope, flow: Flow, status?: Status): Expanding;
  /** Loops, functions and variables multiply text. They draw on one allowance, so that no line takes long. */
  afford(chars: number): boolean;
}

export const together = (parts: ReadonlyArray<Printed>): Printed => (parts.includes(null) ? null : parts.join(''));
