import type { AgentChoice, AgentRequest } from '../../services/agent.ts';

export const claudeProgram = ({ profile }: AgentChoice): string => profile?.command ?? 'claude';

/** With these off, a command that overruns is ended, and nothing keeps Claude Code alive after its answer. */
export const TURN_ENVIRONMENT = { CLAUDE_CODE_DISABLE_BACKGROUND_TASKS: '1' } as const;

const WRITING = [
  '--permission-mode=acceptEdits',
  '--tools=Bash,Read,Edit,Write,Grep,Glob',
  // Edit and Write need no rule in the project, and one would let them out of it.
  '--allowedTools=Bash',
  '--disallowedTools=Bash(git push *)',
];

const READING = [
  '--permission-mode=dontAsk',
  '--tools=Read,Grep,Glob',
  // The project's settings are part of what is judged. The user's may hold the login and the provider.
  '--setting-sources=user',
  `--settings=${JSON.stringify({ disableAllHooks: true })}`,
];

export const printCommandLine = (request: AgentRequest): string[] => [
  claudeProgram(request),
  ...(request.profile?.args ?? []),
  '--print',
  '--input-format=stream-json',
  '--output-format=stream-json',
  '--verbose',
  // Otherwise a model that is writing a long reply looks idle.
  '--include-partial-messages',
  '--no-session-persistence',
  // `--tools` does not hold back the tools of MCP servers.
  '--strict-mcp-config',
  ...(request.role === 'executor' ? WRITING : READING),
  // The prompt refers to attachments there.
  `--add-dir=${request.exchange}`,
  ...(request.answerSchema ? [`--json-schema=${JSON.stringify(request.answerSchema)}`] : []),
  ...(request.model ? [`--model=${request.model}`] : []),
  ...(request.reasoningEffort ? [`--effort=${request.reasoningEffort}`] : []),
];

/** The first version that knows `client_composed`. */
export const OLDEST_VERSION = '2.1.248';

/**
 * A prompt quotes briefs, diffs and test output. Sent as plain text, an `@path` in them would pull that file in, from
 * anywhere, and a leading `/name` would run a command. `client_composed` has it delivered as written.
 */
export function promptMessage(prompt: string): string {
  const message = { role: 'user', content: prompt.toWellFormed() };
  return `${JSON.stringify({ type: 'user', message, client_composed: true })}\n`;
}
