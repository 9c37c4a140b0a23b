import { clip } from '../../../../core/text.ts';

/** Both agents cut or shelve a text of about 10,000 characters. */
export const CONTEXT_CHARS = 9500;

/** What a hook prints. Both agents read the same shapes, and Codex ignores one that has any other key. */
export type HookReply =
  | { readonly decision: 'block'; readonly reason: string }
  | { readonly hookSpecificOutput: Readonly<Record<string, string>> };

export const denyTool = (reason: string): HookReply => ({
  hookSpecificOutput: {
    hookEventName: 'PreToolUse',
    permissionDecision: 'deny',
    permissionDecisionReason: clip(reason, CONTEXT_CHARS),
  },
});

export const blockStop = (reason: string): HookReply => ({ decision: 'block', reason: clip(reason, CONTEXT_CHARS) });

/** `null` if none of the texts says anything. */
export function addContext(event: string, texts: ReadonlyArray<string | false | null | undefined>): HookReply | null {
  const additionalContext = clip(texts.filter(Boolean).join('\n\n'), CONTEXT_CHARS);
  return additionalContext ? { hookSpecificOutput: { hookEventName: event, additionalContext } } : null;
}
