import type { CallToolResult } from '@modelcontextprotocol/sdk/types.js';
import * as Cause from 'effect/Cause';
import * as Exit from 'effect/Exit';
import { type AssayError, issuesOf } from '../core/errors.ts';
import { issue } from '../core/issue.ts';
import { clip } from '../core/text.ts';

/** About 6,000 tokens, which is less than either agent takes from a tool without cutting it. */
export const RESULT_CHARS = 24_000;

/** How many items a list may have, and how many characters a text: the first of these that fits is taken. */
const MEASURES = [
  [200, 16_000],
  [100, 8000],
  [50, 8000],
  [50, 2000],
  [20, 2000],
  [20, 400],
  [10, 400],
  [3, 200],
  [1, 100],
] as const;

const CUTS_NAMED = 10;

function cutTo(result: object, items: number, chars: number): object {
  const cuts: string[] = [];
  const cut = (value: unknown, path: string): unknown => {
    if (typeof value === 'string') {
      if (value.length > chars) cuts.push(`${path}: ${chars} of ${value.length} characters`);
      return clip(value, chars);
    }
    if (typeof value !== 'object' || value === null) return value;
    if (!Array.isArray(value)) return members(value, `${path}.`);
    if (value.length > items) cuts.push(`${path}: the first ${items} of ${value.length}`);
    return value.slice(0, items).map((each, at) => cut(each, `${path}[${at}]`));
  };
  const members = (value: object, prefix: string): object =>
    Object.fromEntries(Object.entries(value).map(([key, each]) => [key, cut(each, prefix + key)]));
  return { ...members(result, ''), truncated: cuts.slice(0, CUTS_NAMED) };
}

/** JSON of `RESULT_CHARS` at most. Where lists and texts had to be shortened, `truncated` names them. */
export function bounded(result: { readonly ok: boolean }): string {
  const whole = JSON.stringify(result);
  if (whole.length <= RESULT_CHARS) return whole;
  for (const [items, chars] of MEASURES) {
    const shorter = JSON.stringify(cutTo(result, items, chars));
    if (shorter.length <= RESULT_CHARS) return shorter;
  }
  return JSON.stringify({ ok: result.ok, truncated: [`all ${whole.length} characters`] });
}

const CUT_SHORT = issue('interrupted', 'The call was cut short.', 'Make it again to go on.');

/** One JSON object, in the shape of `--json`. */
export function answerFor(exit: Exit.Exit<object, AssayError>): CallToolResult {
  const result = Exit.match(exit, {
    onSuccess: (data) => ({ ok: true, ...data }),
    onFailure: (cause) => ({ ok: false, issues: Cause.isInterruptedOnly(cause) ? [CUT_SHORT] : issuesOf(cause) }),
  });
  return { content: [{ type: 'text', text: bounded(result) }], isError: Exit.isFailure(exit) };
}
