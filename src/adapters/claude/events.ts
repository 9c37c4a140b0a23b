import * as Either from 'effect/Either';
import * as Option from 'effect/Option';
import * as Schema from 'effect/Schema';
import { Count } from '../../core/primitives.ts';
import { Tokens, tagged } from '../agent-events.ts';

const system = <Subtype extends string, Fields extends Schema.Struct.Fields>(subtype: Subtype, fields: Fields) =>
  tagged('system', { subtype: Schema.Literal(subtype), ...fields });

/** A part in a shape that Assay does not know must not cost it the whole line. */
const orNull = <A, I>(schema: Schema.Schema<A, I>) =>
  Schema.NullOr(schema).annotations({ decodingFallback: () => Either.right(null) });

const maybe = <A, I>(schema: Schema.Schema<A, I>) => Schema.optionalWith(orNull(schema), { default: () => null });

const Block = Schema.Union(
  tagged('text', { text: Schema.String }),
  tagged('thinking', { thinking: Schema.String }),
  tagged('tool_use', {
    name: Schema.String,
    input: Schema.Struct({
      command: maybe(Schema.String),
      file_path: maybe(Schema.String),
      pattern: maybe(Schema.String),
    }),
  }),
  tagged('tool_result', { content: maybe(Schema.String), is_error: maybe(Schema.Boolean) }),
);
export type ClaudeBlock = typeof Block.Type;

const Message = Schema.Struct({ content: Schema.Array(orNull(Block)) });

const UsageByModel = Schema.Record({
  key: Schema.String,
  value: Schema.Struct({
    inputTokens: Tokens,
    cacheCreationInputTokens: Tokens,
    cacheReadInputTokens: Tokens,
    outputTokens: Tokens,
  }),
});
export type UsageByModel = typeof UsageByModel.Type;

const Result = tagged('result', {
  subtype: Schema.String,
  is_error: Schema.Boolean,
  terminal_reason: maybe(Schema.String),
  startup_failure_reason: maybe(Schema.String),
  api_error_status: maybe(Schema.Number),
  num_turns: maybe(Count),
  result: maybe(Schema.String),
  errors: maybe(Schema.Array(Schema.String)),
  structured_output: maybe(Schema.Unknown),
  modelUsage: maybe(UsageByModel),
  model_usage_since_last_result: maybe(UsageByModel),
});
export type ClaudeResult = typeof Result.Type;

const Streamed = Schema.Union(
  tagged('message_start', {
    message: Schema.Struct({
      usage: Schema.Struct({
        input_tokens: Tokens,
        cache_creation_input_tokens: Tokens,
        cache_read_input_tokens: Tokens,
      }),
    }),
  }),
  tagged('message_delta', { usage: Schema.Struct({ output_tokens: Tokens }) }),
);
export type Streamed = typeof Streamed.Type;

const PlanLimit = Schema.Struct({ status: Schema.String, resetsAt: maybe(Count) });
export type PlanLimit = typeof PlanLimit.Type;

const Event = Schema.Union(
  system('init', { model: maybe(Schema.String), claude_code_version: maybe(Schema.String) }),
  system('api_retry', { attempt: Count, max_retries: Count, error: Schema.String }),
  system('model_fallback', { original_model: Schema.String, fallback_model: Schema.String }),
  tagged('assistant', { message: Message, error: maybe(Schema.String) }),
  tagged('user', { message: Message, tool_use_result: maybe(Schema.Struct({ stdout: Schema.String })) }),
  tagged('rate_limit_event', { rate_limit_info: PlanLimit }),
  tagged('stream_event', { event: Streamed }),
  Result,
);
export type ClaudeEvent = typeof Event.Type;

const decode = Schema.decodeUnknownOption(Schema.parseJson(Event));

/** One line of `--output-format stream-json`, or `null` for one of the many kinds that Assay has no use for. */
export const decodeEvent = (line: string): ClaudeEvent | null => Option.getOrNull(decode(line));
