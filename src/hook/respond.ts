import { readPayload } from '../core/hook/payload.ts';
import type { HookReply } from '../core/hook/replies.ts';
import { HOOK_AGENTS } from '../core/hook/tool-call.ts';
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
export const respond = (read: () => string, surroundings: Surroundings): HookReply | null =>
  aside(surroundings, () => {
    const named = HOOK_AGENTS.find((agent) => surroundings.args.includes(agent));
    const payload = readPayload(read(), named);
    const handler = payload && HANDLERS.get(payload.event);
    return handler ? handler(visitOf(payload, surroundings)) : null;
  });
