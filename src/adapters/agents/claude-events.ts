import * as Either from 'effect/Either';
import * as Schema from 'effect/Schema';
import { Count } from '../../core/primitives.ts';
import { type AgentFailure, addUsage, NO_USAGE, type Usage } from '../../core/work/records.ts';
import { lineDecoder, MESSAGE_CHARACTERS, Tokens, tagged } from './json-lines.ts';
import { agentFailure } from './process.ts';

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
type UsageByModel = typeof UsageByModel.Type;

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
type ClaudeResult = typeof Result.Type;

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
type Streamed = typeof Streamed.Type;

const PlanLimit = Schema.Struct({ status: Schema.String, resetsAt: maybe(Count) });
type PlanLimit = typeof PlanLimit.Type;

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

/** One line of `--output-format stream-json`. */
export const decodeEvent = lineDecoder(Event);

/** What the event stream has said so far. */
export interface ClaudeTurn {
  readonly started: boolean;
  /** `null` while there is work under way. */
  readonly result: ClaudeResult | null;
  /** Claude Code's class for the latest request, if that failed. A model cannot set it. */
  readonly errorClass: string | null;
  readonly planLimit: PlanLimit | null;
  readonly usage: Usage;
  /** The tokens of the responses since the last result, which a turn that is cut short never reports. */
  readonly unreported: Usage;
}

export const STARTING: ClaudeTurn = {
  started: false,
  result: null,
  errorClass: null,
  planLimit: null,
  usage: NO_USAGE,
  unreported: NO_USAGE,
};

/** Anthropic counts fresh, cache-writing and cached input apart. */
const totalOf = (models: UsageByModel): Usage =>
  Object.values(models)
    .map((model) => ({
      input_tokens: model.inputTokens + model.cacheCreationInputTokens + model.cacheReadInputTokens,
      cached_input_tokens: model.cacheReadInputTokens,
      output_tokens: model.outputTokens,
    }))
    .reduce(addUsage, NO_USAGE);

/** `modelUsage` is a running total, and a result's plain `usage` leaves some responses out. */
function usageAfter(before: Usage, { model_usage_since_last_result: added, modelUsage }: ClaudeResult): Usage {
  if (added) return addUsage(before, totalOf(added));
  return modelUsage ? totalOf(modelUsage) : before;
}

function usageIn(event: Streamed): Usage {
  if (event.type === 'message_delta') return { ...NO_USAGE, ...event.usage };
  const {
    input_tokens: fresh,
    cache_creation_input_tokens: written,
    cache_read_input_tokens: cached,
  } = event.message.usage;
  return { input_tokens: fresh + written + cached, cached_input_tokens: cached, output_tokens: 0 };
}

export function advance(state: ClaudeTurn, event: ClaudeEvent): ClaudeTurn {
  switch (event.type) {
    case 'system':
      // A background task can wake the agent after a result, which is then no longer its last word.
      return event.subtype === 'init' ? { ...state, started: true, result: null } : state;
    case 'assistant':
      return { ...state, errorClass: event.error };
    case 'rate_limit_event':
      return { ...state, planLimit: event.rate_limit_info };
    case 'stream_event':
      return { ...state, unreported: addUsage(state.unreported, usageIn(event.event)) };
    case 'result':
      return { ...state, result: event, usage: usageAfter(state.usage, event), unreported: NO_USAGE };
    default:
      return state;
  }
}

/** A model that ignores the schema still ends in success, with only its text. The engine judges that. */
export const answerOf = ({ structured_output, result }: ClaudeResult): string =>
  structured_output === null ? (result ?? '') : JSON.stringify(structured_output);

type FailureKind = AgentFailure['kind'];

/** The classes that say more than their HTTP status: low credit is a 400, and a missing key makes no request. */
const KIND_OF_CLASS: ReadonlyMap<string | null, FailureKind> = new Map([
  ['authentication_failed', 'login'],
  ['billing_error', 'quota'],
  ['rate_limit', 'overloaded'],
  ['invalid_request', 'bad_request'],
  ['max_output_tokens', 'crashed'],
]);

function kindOfStatus(status: number | null): FailureKind {
  if (status === null || status === 408) return 'network';
  if (status === 401 || status === 403) return 'login';
  if (status === 402) return 'quota';
  return status === 429 || status >= 500 ? 'overloaded' : 'bad_request';
}

function apiFailure({ errorClass, planLimit }: ClaudeTurn, status: number | null, message: string): AgentFailure {
  if (errorClass === 'rate_limit' && planLimit?.status === 'rejected') {
    return { kind: 'usage_limit', message, resets_at_ms: planLimit.resetsAt && planLimit.resetsAt * 1000 };
  }
  return agentFailure(KIND_OF_CLASS.get(errorClass) ?? kindOfStatus(status), message);
}

/**
 * What went wrong, or `null`. Neither `subtype` nor the exit status tells: an API failure reads `success`, and an
 * interrupted run exits 0. The result's text is quoted, never read.
 */
export function failureOfResult(state: ClaudeTurn, result: ClaudeResult): AgentFailure | null {
  const { terminal_reason: reason } = result;
  const message = (result.errors?.join(' ') || result.result || result.subtype).slice(0, MESSAGE_CHARACTERS);
  if (reason === 'hook_stopped') return agentFailure('crashed', 'A Claude Code hook stopped the turn.');
  if (reason?.startsWith('aborted')) return agentFailure('crashed', 'Claude Code was interrupted.');
  if (!result.is_error) {
    // A hook that blocks the prompt gives a success in which no model was asked.
    return result.num_turns === 0 ? agentFailure('bad_request', `Claude Code refused the prompt. ${message}`) : null;
  }
  if (result.startup_failure_reason) return agentFailure('bad_request', `Claude Code refused to start. ${message}`);
  if (reason === 'prompt_too_long') return agentFailure('context_overflow', message);
  if (reason === 'api_error') return apiFailure(state, result.api_error_status, message);
  return agentFailure('crashed', message);
}
