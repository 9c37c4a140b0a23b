// The entry of the bundle for tool calls.

import type { Handlers } from '../features/sessions/hook/call.ts';
import { afterTool, beforeTool } from '../features/sessions/hook/tool-events.ts';
import { answerWith } from './main.ts';

export const TOOL_HANDLERS: Handlers = new Map([
  ['PreToolUse', beforeTool],
  ['PostToolUse', afterTool],
  ['PostToolUseFailure', afterTool],
]);

export const answer = (input: string): string => answerWith(TOOL_HANDLERS, input);
