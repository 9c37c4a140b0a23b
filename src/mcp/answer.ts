import type { CallToolResult } from '@modelcontextprotocol/sdk/types.js';
import * as Cause from 'effect/Cause';
import * as Exit from 'effect/Exit';
import type { AssayError } from '../core/errors.ts';
import { issuesOf } from '../core/fault.ts';
import { issue } from '../core/issue.ts';
import { bounded } from './bounded.ts';

const CUT_SHORT = issue('interrupted', 'The call was cut short.', 'Make it again to go on.');

/** One JSON object, in the shape of `--json`. */
export function answerFor(exit: Exit.Exit<object, AssayError>): CallToolResult {
  const result = Exit.match(exit, {
    onSuccess: (data) => ({ ok: true, ...data }),
    onFailure: (cause) => ({ ok: false, issues: Cause.isInterruptedOnly(cause) ? [CUT_SHORT] : issuesOf(cause) }),
  });
  return { content: [{ type: 'text', text: bounded(result) }], isError: Exit.isFailure(exit) };
}
