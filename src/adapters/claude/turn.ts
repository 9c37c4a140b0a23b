import { addUsage, NO_USAGE, type Usage } from '../../core/work/agent-outcome.ts';
import type { ClaudeEvent, ClaudeResult, PlanLimit, Streamed, UsageByModel } from './events.ts';

/** What the event stream has said so far. */
export interface TurnState {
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

export const STARTING: TurnState = {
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

export function advance(state: TurnState, event: ClaudeEvent): TurnState {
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
