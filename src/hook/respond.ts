import type { Payload } from '../core/hook/payload.ts';
import type { HookReply } from '../core/hook/replies.ts';
import { toolCallOf } from '../core/hook/tools.ts';
import { onSessionEnd, onSessionStart } from './session-events.ts';
import { afterTool, beforeTool } from './tool-events.ts';
import { onPrompt, onStop, onTurnFailed } from './turn-events.ts';
import { aside, type Surroundings, type Visit, visitOf } from './visit.ts';

const HANDLERS = new Map<string, (visit: Visit) => HookReply | null>([
  ['SessionStart', onSessionStart],
  ['UserPromptSubmit', onPrompt],
  ['PreToolUse', beforeTool],
  ['PostToolUse', afterTool],
  ['PostToolUseFailure', afterTool],
  ['Stop', onStop],
  ['StopFailure', onTurnFailed],
  ['Interrupt', onTurnFailed],
  ['SessionEnd', onSessionEnd],
]);

/** The reply to one payload, if it needs any. Never throws: a fault here must not break the agent's session. */
export function respond(payload: Payload, surroundings: Surroundings): HookReply | null {
  const handler = HANDLERS.get(payload.event);
  return handler ? aside(surroundings, () => handler(visitOf(payload, surroundings))) : null;
}

/** Payloads of one use run much the same code. There are few uses, whatever the payloads hold. */
export const useOf = (payload: Payload): string =>
  HANDLERS.has(payload.event) ? `${payload.agent} ${payload.event} ${toolCallOf(payload).kind}` : '';
