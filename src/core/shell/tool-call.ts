export const HOOK_AGENTS = ['codex', 'claude'] as const;
export type HookAgent = (typeof HOOK_AGENTS)[number];

/** What an agent asks of a tool, in one shape for both agents. `tool` is the agent's own name for it. */
export type ToolCall = { readonly tool: string } & (
  | { readonly kind: 'shell'; readonly command: string; readonly background: boolean }
  | { readonly kind: 'patch'; readonly patch: string }
  | { readonly kind: 'write'; readonly path: string; readonly creates: boolean }
  | { readonly kind: 'read'; readonly path: string | null }
  | { readonly kind: 'other' }
);

export type ToolOutcome = 'succeeded' | 'failed' | 'unknown';

export interface ToolResult {
  readonly outcome: ToolOutcome;
  readonly exitCode: number | null;
  readonly output: string;
}
