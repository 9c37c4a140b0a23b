import { NO_USAGE, type Usage } from '../../core/work/agent-outcome.ts';
import type { CodexEvent } from './events.ts';

/** What the event stream has said so far. */
export type TurnState =
  | { readonly stage: 'starting' }
  | { readonly stage: 'working' | 'completed'; readonly answer: string | null; readonly usage: Usage }
  | { readonly stage: 'failed'; readonly message: string };

export const STARTING: TurnState = { stage: 'starting' };

const working = (answer: string | null): TurnState => ({ stage: 'working', answer, usage: NO_USAGE });

export function advance(state: TurnState, event: CodexEvent): TurnState {
  if (state.stage === 'completed' || state.stage === 'failed') return state;
  // The thread starts, and warnings come, before Codex has accepted the prompt.
  if (state.stage === 'starting' && !event.type.startsWith('turn.')) return state;
  const answer = state.stage === 'working' ? state.answer : null;
  switch (event.type) {
    case 'item.started':
      // What the agent said before it went on working was not its answer.
      return working(null);
    case 'item.completed':
      return working(
        event.item.type === 'agent_message' && event.item.phase !== 'commentary' ? event.item.text : answer,
      );
    case 'turn.completed':
      return { stage: 'completed', answer, usage: event.usage ?? NO_USAGE };
    case 'turn.failed':
      return { stage: 'failed', message: event.error.message };
    default:
      return working(answer);
  }
}
