import type { AgentChoice, AgentRequest } from '../../services/agent.ts';
import type { RunRequest } from '../../services/runner.ts';

const PROBE_TIMEOUT_MS = 30_000;

export const codexProgram = ({ profile }: AgentChoice): string => profile?.command ?? 'codex';

/** A short call of Codex that asks no model. */
export const probeRequest = (choice: AgentChoice, args: ReadonlyArray<string>): RunRequest => ({
  argv: [codexProgram(choice), ...args],
  cwd: choice.cwd,
  owner: 'codex probe',
  timeoutMs: PROBE_TIMEOUT_MS,
});

/** An override for this run alone. These values read the same in JSON and TOML. */
const setting = (key: string, value: string | boolean | ReadonlyArray<string>): string[] => [
  '-c',
  `${key}=${JSON.stringify(value)}`,
];

/** Codex leaves their tokens out of its count. Any one of these switches would turn them on. */
const NO_SUB_AGENTS = ['agents.enabled', 'features.multi_agent', 'features.multi_agent_v2'].flatMap((key) =>
  setting(key, false),
);

export const execCommandLine = (request: AgentRequest, schemaPath: string): string[] => [
  codexProgram(request),
  'exec',
  ...(request.profile?.args ?? []),
  '--json',
  ...(request.answerSchema ? ['--output-schema', schemaPath] : []),
  '--sandbox',
  request.role === 'executor' ? 'workspace-write' : 'read-only',
  ...setting('approval_policy', 'never'),
  ...setting('sandbox_workspace_write.network_access', request.network),
  // Otherwise an offline Codex reports a retry every few seconds for ever, and is never idle.
  ...setting('features.unbounded_connection_retries', false),
  ...NO_SUB_AGENTS,
  // A memory would carry an executor's words to its reviewer.
  ...setting('features.memories', false),
  // The user's list may name any file, and only the usual ones are taken from the base.
  ...(request.role === 'executor' ? [] : setting('project_doc_fallback_filenames', ['CLAUDE.md'])),
  ...(request.model ? [`--model=${request.model}`] : []),
  ...(request.reasoningEffort ? setting('model_reasoning_effort', request.reasoningEffort) : []),
  '--skip-git-repo-check',
  '-',
];
