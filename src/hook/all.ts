// The entry of the bundle for every event.
import { recall } from '../features/learning/hook/recall.ts';
import type { Handlers } from '../features/sessions/hook/call.ts';
import {
  onPrompt,
  onSessionEnd,
  onSessionStart,
  onStop,
  onTurnFailed,
  type PromptReader,
} from '../features/sessions/hook/turn-events.ts';
import { answerWith } from './main.ts';
import { TOOL_HANDLERS } from './tools.ts';

const READERS: ReadonlyArray<PromptReader> = [recall];

export const HANDLERS: Handlers = new Map([
  ...TOOL_HANDLERS,
  ['SessionStart', onSessionStart],
  ['UserPromptSubmit', (hook) => onPrompt(hook, READERS)],
  ['Stop', (hook) => onStop(hook, READERS)],
  ['StopFailure', onTurnFailed],
  ['Interrupt', onTurnFailed],
  ['SessionEnd', onSessionEnd],
]);

export const answer = (input: string): string => answerWith(HANDLERS, input);
