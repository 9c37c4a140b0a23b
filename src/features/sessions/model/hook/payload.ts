import { HOOK_AGENTS, type HookAgent, type ToolCall, type ToolResult } from '../../../../core/shell/tool-call.ts';
import { isTable, type Table } from '../../../../core/spec/observer.ts';
import { clip } from '../../../../core/text.ts';

// Schema would cost the hook more than all else that it does, so the few fields that it needs are read by hand.

/** What an agent writes to a hook, as far as every event has it. */
export interface Payload {
  readonly event: string;
  readonly agent: HookAgent;
  readonly sessionId: string;
  readonly turnId: string | null;
  readonly cwd: string | null;
  readonly transcript: string | null;
  readonly fromSubagent: boolean;
  /** All of it, for what only one event has. */
  readonly fields: Table;
}

export const textOf = (value: unknown): string => (typeof value === 'string' ? value : '');

const tableOf = (value: unknown): Table => (isTable(value) ? value : {});

/** `null` for anything but a JSON object. */
export function parseTable(json: string | null): Table | null {
  try {
    const value: unknown = JSON.parse(json ?? '');
    return isTable(value) ? value : null;
  } catch {
    return null;
  }
}

function authorOf(fields: Table): HookAgent {
  if ('prompt_id' in fields) return 'claude';
  if ('turn_id' in fields) return 'codex';
  return /\/projects\/[^/]+\/[^/]+$/.test(textOf(fields.transcript_path)) ? 'claude' : 'codex';
}

/** `args` are those of the hook's command line, which may name the agent. */
export function readPayload(json: string | null, args: ReadonlyArray<string>): Payload | null {
  const fields = parseTable(json);
  if (!fields) return null;
  const fromSubagent = textOf(fields.agent_id) !== '';
  // A Codex subagent has turns of its own, but what it does belongs to the turn that sent it.
  const turnId = textOf(fields.prompt_id) || (fromSubagent ? '' : textOf(fields.turn_id));
  return {
    event: textOf(fields.hook_event_name),
    agent: HOOK_AGENTS.find((agent) => args.includes(agent)) ?? authorOf(fields),
    sessionId: textOf(fields.session_id) || 'unknown',
    turnId: turnId || null,
    cwd: textOf(fields.cwd) || null,
    transcript: textOf(fields.transcript_path) || null,
    fromSubagent,
    fields,
  };
}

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
  // Claude Code comes here after exit code 0, and after one that it tolerates, such as that of a `grep` with no match.
  const isUnsure = call.background || response.interrupted === true || 'returnCodeInterpretation' in response;
  return exited(isUnsure ? null : 0, [response.stdout, textOf(response.stderr)].filter(Boolean).join('\n'));
}

/** Both agents cut a text of about 10,000 characters, or move it to a file. */
export const CONTEXT_CHARS = 9500;

/** What a hook prints. Both agents read the same shapes, and Codex ignores one that has any other key. */
export type HookReply =
  | { readonly decision: 'block'; readonly reason: string }
  | { readonly hookSpecificOutput: Readonly<Record<string, string>> };

export const denyTool = (reason: string): HookReply => ({
  hookSpecificOutput: {
    hookEventName: 'PreToolUse',
    permissionDecision: 'deny',
    permissionDecisionReason: clip(reason, CONTEXT_CHARS),
  },
});

export const blockStop = (reason: string): HookReply => ({ decision: 'block', reason: clip(reason, CONTEXT_CHARS) });

/** `null` if none of the texts says anything. */
export function addContext(event: string, texts: ReadonlyArray<string | false | null | undefined>): HookReply | null {
  const additionalContext = clip(texts.filter(Boolean).join('\n\n'), CONTEXT_CHARS);
  return additionalContext ? { hookSpecificOutput: { hookEventName: event, additionalContext } } : null;
}
