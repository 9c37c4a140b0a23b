// The entry of the bundle for tool calls.
import { answerWith } from './main.ts';
import { afterTool, beforeTool } from './tool-events.ts';
import type { Handlers } from './visit.ts';

export const TOOL_HANDLERS: Handlers = new Map([
  ['PreToolUse', beforeTool],
  ['PostToolUse', afterTool],
  ['PostToolUseFailure', afterTool],
]);

export const answer = (input: string): string => answerWith(TOOL_HANDLERS, input);
