import type { CallToolResult } from '@modelcontextprotocol/sdk/types.js';
import * as Cause from 'effect/Cause';
import * as Exit from 'effect/Exit';
import type { AssayError } from '../core/errors.ts';
import { type Issue, issue } from '../core/issue.ts';
import { oneLine } from '../core/text.ts';
import { bounded } from './bounded.ts';

function issuesOf(cause: Cause.Cause<AssayError>): ReadonlyArray<Issue> {
  const issues = [
    ...[...Cause.failures(cause)].flatMap((error) => error.issues),
    ...[...Cause.defects(cause)].map((defect) =>
      issue('internal_error', `Assay met a fault of its own: ${oneLine(String(defect))}`, 'Please report it.'),
    ),
  ];
  return issues.length ? issues : [issue('interrupted', 'The call was cut short.', 'Make it again to go on.')];
}

/** One JSON object, in the shape of `--json`. */
export function answerFor(exit: Exit.Exit<object, AssayError>): CallToolResult {
  const result = Exit.match(exit, {
    onSuccess: (data) => ({ ok: true, ...data }),
    onFailure: (cause) => ({ ok: false, issues: issuesOf(cause) }),
  });
  return { content: [{ type: 'text', text: bounded(result) }], isError: Exit.isFailure(exit) };
}
