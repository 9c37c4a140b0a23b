import * as Option from 'effect/Option';
import * as Schema from 'effect/Schema';
import { Tokens, tagged } from '../agent-events.ts';

const OptionalText = Schema.optionalWith(Schema.String, { default: () => '', nullable: true });

const Item = Schema.Union(
  tagged('agent_message', { text: Schema.String, phase: OptionalText }),
  tagged('reasoning', { text: Schema.String }),
  tagged('command_execution', {
    command: Schema.String,
    aggregated_output: OptionalText,
    exit_code: Schema.optional(Schema.NullOr(Schema.Number)),
  }),
  tagged('file_change', {
    changes: Schema.Array(Schema.Struct({ path: Schema.String, kind: Schema.String })),
    status: OptionalText,
  }),
  tagged('mcp_tool_call', { server: Schema.String, tool: Schema.String }),
  tagged('web_search', { query: OptionalText }),
  tagged('error', { message: Schema.String }),
);
export type CodexItem = typeof Item.Type;

export const TokenCounts = Schema.Struct({ input_tokens: Tokens, cached_input_tokens: Tokens, output_tokens: Tokens });

const Event = Schema.Union(
  tagged('thread.started', { thread_id: Schema.String }),
  tagged('turn.started', {}),
  tagged('item.started', { item: Item }),
  tagged('item.completed', { item: Item }),
  tagged('error', { message: Schema.String }),
  tagged('turn.completed', { usage: Schema.optionalWith(TokenCounts, { nullable: true }) }),
  tagged('turn.failed', { error: Schema.Struct({ message: Schema.String }) }),
);
export type CodexEvent = typeof Event.Type;

const decode = Schema.decodeUnknownOption(Schema.parseJson(Event));

/** One line of `codex exec --json`, or `null` for a kind that Assay has no use for: Codex keeps adding them. */
export const decodeEvent = (line: string): CodexEvent | null => Option.getOrNull(decode(line));
