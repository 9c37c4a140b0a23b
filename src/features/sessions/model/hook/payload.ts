// Schema would cost the hook more than all else that it does, so the few fields that it needs are read by hand.

import { HOOK_AGENTS, type HookAgent } from '../../../../core/shell/tool-call.ts';
import { isTable, type Table } from '../../../../core/spec/observer.ts';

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

export const tableOf = (value: unknown): Table => (isTable(value) ? value : {});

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
