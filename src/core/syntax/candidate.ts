import { oneLine } from '../text.ts';
import { kindOf, kindOfType, typeOf } from './kinds.ts';
import { isDynamic } from './languages.ts';
import { bare, type Node } from './node.ts';
import { changedLiteral, changedValue } from './values.ts';

/** Each sort of mutant, by how soon it is tried: first those that a real test surely notices and an empty one does not. */
export const RANKS = {
  result: 0,
  condition: 14,
  effect: 18,
  term: 20,
  callback: 21,
  stored: 22,
  arithmetic: 26,
  comparison: 28,
  skippedBranch: 28,
  guard: 30,
  literal: 36,
  argument: 40,
  initialisation: 42,
  protection: 44,
  boundary: 60,
  /** Printing, cleaning up and passing on an error: worth a try beside others, but no ground to send work back. */
  incidental: 70,
} as const;

export interface Candidate {
  readonly operator: keyof typeof RANKS;
  /** What is replaced. */
  readonly node: Node;
  readonly replacement: string;
  readonly description: string;
  /** Its value's type is not shown, and may be one that stays the same. */
  readonly isDoubtful?: boolean;
  /** Added to its rank, for one that is off the main path. */
  readonly penalty?: number;
}

export type Operator = (node: Node) => Candidate[];

export const quoted = (text: string): string => `\`${oneLine(text, 48)}\``;
export const became = (node: Node, replacement: string): string => `${quoted(node.text)} became ${quoted(replacement)}`;

const NOT_A_VALUE =
  /^(spread_element|\w+_splat|variadic_argument|keyword_argument|assignment|yield|let_\w+|literal_value|array_initializer|\w+_type|iota)$/;

export function valueMutants(
  operator: Candidate['operator'],
  what: string,
  wrapped: Node,
  declared?: string,
  penalty = 0,
): Candidate[] {
  const node = bare(wrapped);
  if (NOT_A_VALUE.test(node.type) || node.is('null')) return [];
  const type = declared ?? typeOf(node);
  const kind = kindOfType(type ?? '') === 'unknown' ? kindOf(node) : kindOfType(type ?? '');
  const replacement = kind === 'opaque' ? undefined : changedValue(node, type);
  if (replacement === undefined || replacement === node.text) return [];
  const isDoubtful = isDynamic(node.language) && kind === 'unknown';
  const description = changedLiteral(node) === undefined ? `${what} was changed` : became(node, replacement);
  return [{ operator, node, replacement, description, isDoubtful, penalty }];
}

export const leftOut = (operator: Candidate['operator'], node: Node, replacement: string): Candidate => ({
  operator,
  node,
  replacement,
  description: `${quoted(node.text)} was left out`,
});
