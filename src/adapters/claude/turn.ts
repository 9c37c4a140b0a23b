import { addUsage, NO_USAGE, type Usage } from '../../core/work/agent-outcome.ts';
import type { ClaudeEvent, ClaudeResult, PlanLimit, UsageByModel } from './events.ts';

/** What the event stream has said so far. */
export interface TurnState {
  readonly started: boolean;
  /** `null` while there is work under way. */
  readonly result: ClaudeResult | null;
  /** Claude Code's class for the latest request, if that failed. A model cannot set it. */
  readonly errorClass: string | null;
  readonly planLimit: PlanLimit | null;
  readonly usage: Usage;
}

export const STARTING: TurnState = { started: false, result: null, errorClass: null, planLimit: null, usage: NO_USAGE };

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

export function advance(state: TurnState, event: ClaudeEvent): TurnState {
  switch (event.type) {
    case 'system':
      // A background task can wake the agent after a result, which is then no longer its last word.
      return event.subtype === 'init' ? { ...state, started: true, result: null } : state;
    case 'assistant':
      return { ...state, errorClass: event.error };
    case 'rate_limit_event':
      return { ...state, planLimit: event.rate_limit_info };
    case 'result':
      return { ...state, result: event, usage: usageAfter(state.usage, event) };
    default:
      return state;
  }
}

/** A model that ignores the schema still ends in success, with only its text. The engine judges that. */
export const answerOf = ({ structured_output, result }: ClaudeResult): string | null =>
  structured_output === null ? result || null : JSON.stringify(structured_output);
