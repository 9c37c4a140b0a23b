import * as path from 'node:path';
import { parse } from 'unbash';
import { quotedOutput } from '../process/event-stream.ts';
import type { CodexEvent, CodexItem } from './events.ts';

const SHELL_WRAPPER = /^\S*sh -l?c /;
const VERBS: Readonly<Record<string, string>> = { add: 'adding', delete: 'deleting' };

/** The command as the model wrote it, without the `bash -lc '…'` that Codex puts around it. */
function unwrap(command: string): string {
  if (!SHELL_WRAPPER.test(command)) return command;
  const call = parse(command).commands[0]?.command;
  const script = call?.type === 'Command' ? call.suffix[1] : undefined;
  return script?.type === 'Word' ? script.value : command;
}

function action(item: CodexItem, cwd: string): string | null {
  switch (item.type) {
    case 'command_execution':
      return `$ ${unwrap(item.command)}`;
    case 'file_change':
      return item.changes
        .map((change) => `${VERBS[change.kind] ?? 'editing'} ${path.relative(cwd, path.resolve(cwd, change.path))}`)
        .join(', ');
    case 'mcp_tool_call':
      return `calling ${item.server}.${item.tool}`;
    case 'web_search':
      return `searching the web for ${item.query}`;
    default:
      return null;
  }
}

function outcome(item: CodexItem): string | null {
  switch (item.type) {
    case 'command_execution':
      return `${quotedOutput(item.aggregated_output)}  [exit ${item.exit_code ?? 'unknown'}]`;
    case 'file_change':
      return item.status === 'failed' ? '  [the edit failed]' : null;
    case 'agent_message':
      return `codex: ${item.text}`;
    case 'reasoning':
      return `thinking: ${item.text}`;
    case 'error':
      return `warning: ${item.message}`;
    default:
      return null;
  }
}

/** What to tell someone who is watching, if the event starts something. */
export function activityOf(event: CodexEvent, cwd: string): string | null {
  if (event.type === 'item.started') return action(event.item, cwd);
  return event.type === 'error' && event.message.startsWith('Reconnecting') ? event.message : null;
}

/** The event as an entry in the turn's log. */
export function logEntryOf(event: CodexEvent, cwd: string): string | null {
  switch (event.type) {
    case 'thread.started':
      return `thread ${event.thread_id}`;
    case 'item.started':
      return action(event.item, cwd);
    case 'item.completed':
      return outcome(event.item);
    case 'error':
      return `warning: ${event.message}`;
    case 'turn.failed':
      return `failed: ${event.error.message}`;
    default:
      return null;
  }
}
