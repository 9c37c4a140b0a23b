import * as Schema from 'effect/Schema';
import { Count } from '../primitives.ts';

export const Role = Schema.Literal('executor', 'reviewer');
export type Role = typeof Role.Type;

/** `input_tokens` includes the cached ones. */
export const Usage = Schema.Struct({ input_tokens: Count, cached_input_tokens: Count, output_tokens: Count });
export type Usage = typeof Usage.Type;

export const NO_USAGE: Usage = { input_tokens: 0, cached_input_tokens: 0, output_tokens: 0 };

export const addUsage = (a: Usage, b: Usage): Usage => ({
  input_tokens: a.input_tokens + b.input_tokens,
  cached_input_tokens: a.cached_input_tokens + b.cached_input_tokens,
  output_tokens: a.output_tokens + b.output_tokens,
});

export const totalTokens = (usage: Usage): number => usage.input_tokens + usage.output_tokens;

/** Why an agent's turn ended without an answer. */
export const AgentFailure = Schema.Struct({
  kind: Schema.Literal(
    'usage_limit',
    'overloaded',
    'network',
    'login',
    'quota',
    'bad_request',
    'sandbox',
    'missing',
    'context_overflow',
    'idle',
    'out_of_time',
    'crashed',
  ),
  message: Schema.String,
  /** When a usage limit lifts, in epoch milliseconds, if the agent said. */
  resets_at_ms: Schema.NullOr(Count),
});
export type AgentFailure = typeof AgentFailure.Type;
