import type { AgentChoice, AgentRequest } from '../../services/agent.ts';

export const claudeProgram = ({ profile }: AgentChoice): string => profile?.command ?? 'claude';

export const TURN_ENVIRONMENT = {
  // A command that overruns is then ended, and nothing keeps Claude Code alive after its answer.
  CLAUDE_CODE_DISABLE_BACKGROUND_TASKS: '1',
  // An executor's notes would reach its reviewer, and the user's own sessions.
  CLAUDE_CODE_DISABLE_AUTO_MEMORY: '1',
} as const;

const WRITING = [
  '--permission-mode=acceptEdits',
  '--tools=Bash,Read,Edit,Write,Grep,Glob',
  // Edit and Write need no rule in the project, and one would let them out of it.
  '--allowedTools=Bash',
  '--disallowedTools=Bash(git push *)',
];

/** Matches every path outside a folder. Claude Code reads a backslash as a slash, so none can escape a character. */
const outside = (folder: string): string => `!${folder.replace(/[^\w/.-]/g, '?')}/**`;

/** `top` is a copy whose instructions are the base's. An executor's commands can write those in any other folder. */
const reading = (top: string): string[] => [
  '--permission-mode=dontAsk',
  '--tools=Read,Grep,Glob',
  // The user's settings may hold the login and the provider. Without the project's, no CLAUDE.md is read.
  '--setting-sources=user,project',
  `--settings=${JSON.stringify({ disableAllHooks: true, claudeMdExcludes: [outside(top)] })}`,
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
  ...(request.role === 'executor' ? WRITING : reading(request.top ?? request.cwd)),
  // The project may be one package among others.
  ...(request.top && request.top !== request.cwd ? [`--add-dir=${request.top}`] : []),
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
