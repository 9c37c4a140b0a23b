import * as path from 'node:path';
import { quotedOutput } from '../process/event-stream.ts';
import type { ClaudeBlock, ClaudeEvent } from './events.ts';

const FILE_VERBS: ReadonlyMap<string, string> = new Map([
  ['Read', 'reading'],
  ['Edit', 'editing'],
  ['Write', 'writing'],
]);

function action(block: ClaudeBlock | null, cwd: string): string | null {
  // The answer comes as a call of this tool.
  if (block?.type !== 'tool_use' || block.name === 'StructuredOutput') return null;
  const { command, file_path, pattern } = block.input;
  const verb = FILE_VERBS.get(block.name);
  if (verb && file_path) return `${verb} ${path.relative(cwd, path.resolve(cwd, file_path))}`;
  if (command) return `$ ${command}`;
  return pattern ? `searching for ${pattern}` : `calling ${block.name}`;
}

function speech(block: ClaudeBlock | null): string | null {
  if (block?.type === 'text') return `claude: ${block.text}`;
  return block?.type === 'thinking' && block.thinking ? `thinking: ${block.thinking}` : null;
}

/** What commands print and why calls fail is worth keeping. The files that were read are in the repository. */
function outcome(block: ClaudeBlock | null, ofCommand: boolean): string | null {
  if (block?.type !== 'tool_result') return null;
  if (block.is_error) return `${quotedOutput(block.content ?? '')}  [failed]`;
  return ofCommand ? quotedOutput(block.content ?? '').trimEnd() : null;
}

function notice(event: Extract<ClaudeEvent, { type: 'system' }>): string | null {
  switch (event.subtype) {
    case 'api_retry':
      return `retrying the request, ${event.attempt} of ${event.max_retries} (${event.error})`;
    case 'model_fallback':
      return `switching from ${event.original_model} to ${event.fallback_model}`;
    default:
      return null;
  }
}

const present = (lines: ReadonlyArray<string | null>): string[] => lines.filter((line): line is string => !!line);

/** What to tell someone who is watching: one line for each thing that the event starts. */
export function activitiesOf(event: ClaudeEvent, cwd: string): ReadonlyArray<string> {
  if (event.type === 'system') return present([notice(event)]);
  return event.type === 'assistant' ? present(event.message.content.map((block) => action(block, cwd))) : [];
}

/** The event as entries in the turn's log. */
export function logEntriesOf(event: ClaudeEvent, cwd: string): ReadonlyArray<string> {
  switch (event.type) {
    case 'system':
      return event.subtype === 'init'
        ? [`Claude Code ${event.claude_code_version}, model ${event.model}`]
        : [`warning: ${notice(event)}`];
    case 'assistant':
      return present(event.message.content.map((block) => action(block, cwd) ?? speech(block)));
    case 'user':
      return present(event.message.content.map((block) => outcome(block, event.tool_use_result !== null)));
    case 'result':
      if (event.is_error) return [`failed: ${event.errors?.join(' ') ?? event.terminal_reason}`];
      return event.structured_output === null ? [] : [`claude: ${JSON.stringify(event.structured_output)}`];
    default:
      return [];
  }
}
