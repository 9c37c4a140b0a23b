// The entry of the bundle for every event.
import { answerWith } from './main.ts';
import { onSessionEnd, onSessionStart } from './session-events.ts';
import { TOOL_HANDLERS } from './tools.ts';
import { onPrompt, onStop, onTurnFailed } from './turn-events.ts';
import type { Handlers } from './visit.ts';

export const HANDLERS: Handlers = new Map([
  ...TOOL_HANDLERS,
  ['SessionStart', onSessionStart],
  ['UserPromptSubmit', onPrompt],
  ['Stop', onStop],
  ['StopFailure', onTurnFailed],
  ['Interrupt', onTurnFailed],
  ['SessionEnd', onSessionEnd],
]);

export const answer = (input: string): string => answerWith(HANDLERS, input);
