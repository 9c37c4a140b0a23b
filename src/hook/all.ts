// The entry of the bundle for every event.
import { recall } from '../features/learning/hook/recall.ts';
import { onSessionEnd, onSessionStart } from '../features/sessions/hook/session-events.ts';
import { onPrompt, onStop, onTurnFailed, type PromptReader } from '../features/sessions/hook/turn-events.ts';
import type { Handlers } from '../features/sessions/hook/visit.ts';
import { answerWith } from './main.ts';
import { TOOL_HANDLERS } from './tools.ts';

const READERS: ReadonlyArray<PromptReader> = [recall];

export const HANDLERS: Handlers = new Map([
  ...TOOL_HANDLERS,
  ['SessionStart', onSessionStart],
  ['UserPromptSubmit', (visit) => onPrompt(visit, READERS)],
  ['Stop', (visit) => onStop(visit, READERS)],
  ['StopFailure', onTurnFailed],
  ['Interrupt', onTurnFailed],
  ['SessionEnd', onSessionEnd],
]);

export const answer = (input: string): string => answerWith(HANDLERS, input);
