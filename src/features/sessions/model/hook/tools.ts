import type { ToolCall, ToolResult } from '../../../../core/shell/tool-call.ts';
import { type Payload, parseTable, tableOf, textOf } from './payload.ts';

const WRITERS = ['Edit', 'MultiEdit', 'NotebookEdit', 'Write'];
const READERS = ['Glob', 'Grep', 'LS', 'LSP', 'NotebookRead', 'Read', 'view_image'];

/** A server's tool that has one of these words in its name shows the agent something. */
const MCP_READER = /^mcp__.+__(?:.*[_-])?(?:find|get|grep|inspect|list|read|search|view)(?:[_-]|$)/;

/** Claude Code's other tools that run a command. `Monitor` does so in the background. */
const SHELLS = ['Monitor', 'PowerShell'];

/** A server's tool that has one of these words in its name runs its `command`. */
const MCP_SHELL = /^mcp__.*(?:bash|shell|terminal|exec|run|command|process)/i;

export function toolCallOf({ fields }: Payload): ToolCall {
  const tool = textOf(fields.tool_name);
  const [input, response] = [tableOf(fields.tool_input), tableOf(fields.tool_response)];
  const path = textOf(input.file_path ?? input.notebook_path ?? input.path);
  const command = textOf(input.command ?? input.cmd);
  if (tool === 'Bash' || (command && (SHELLS.includes(tool) || MCP_SHELL.test(tool)))) {
    const background =
      tool === 'Monitor' || input.run_in_background === true || textOf(response.backgroundTaskId) !== '';
    return { tool, kind: 'shell', command, background };
  }
  if (tool === 'apply_patch') return { tool, kind: 'patch', patch: command };
  if (WRITERS.includes(tool) && path) {
    return { tool, kind: 'write', path, creates: tool === 'Write' && response.type !== 'update' };
  }
  if (READERS.includes(tool) || MCP_READER.test(tool)) return { tool, kind: 'read', path: path || null };
  return { tool, kind: 'other' };
}

/** How a command ended, as a Codex rollout has it. */
export interface Execution {
  readonly exitCode: number | null;
  /** A `file:` URL. The payload gives only the session's folder. */
  readonly cwd: string | null;
}

/** `null` unless this line of a rollout closes that call. */
export function executionIn(line: string, callId: string): Execution | null {
  const item = tableOf(tableOf(parseTable(line)?.payload).item);
  if (item.type !== 'CommandExecution' || item.id !== callId) return null;
  return { exitCode: typeof item.exit_code === 'number' ? item.exit_code : null, cwd: textOf(item.cwd) || null };
}

const exited = (exitCode: number | null, output: string): ToolResult => ({
  outcome: exitCode === null ? 'unknown' : exitCode === 0 ? 'succeeded' : 'failed',
  exitCode,
  output,
});

function statedExitCode(text: string): number | null {
  const [, code] = /^Exit code:? (\d+)/.exec(text) ?? [];
  return code === undefined ? null : Number(code);
}

export function toolResultOf({ event, fields }: Payload, call: ToolCall, execution: Execution | null): ToolResult {
  if (event === 'PostToolUseFailure') {
    const output = textOf(fields.error);
    return { outcome: fields.is_interrupt === true ? 'unknown' : 'failed', exitCode: statedExitCode(output), output };
  }
  const { tool_response: given = '' } = fields;
  const response = tableOf(given);
  if (call.kind !== 'shell') {
    const output = typeof given === 'string' ? given : JSON.stringify(given);
    const failed = response.isError === true || (call.kind === 'patch' && Boolean(statedExitCode(output)));
    return { outcome: failed ? 'failed' : 'succeeded', exitCode: null, output };
  }
  // Codex gives the output alone, and a command can print whatever it likes there.
  if (typeof response.stdout !== 'string') return exited(execution?.exitCode ?? null, textOf(given));
  // Claude Code comes here after exit code 0, and after one that it excuses, such as that of a `grep` with no match.
  const isUnsure = call.background || response.interrupted === true || 'returnCodeInterpretation' in response;
  return exited(isUnsure ? null : 0, [response.stdout, textOf(response.stderr)].filter(Boolean).join('\n'));
}
