import * as Effect from 'effect/Effect';
import * as Option from 'effect/Option';
import * as Schema from 'effect/Schema';
import type { AssayError } from '../../core/errors.ts';
import { addUsage } from '../../core/work/records.ts';
import type { AgentChoice, AgentRequest, AgentService, AgentTurn } from '../../services/agent.ts';
import type { RunnerService, RunResult } from '../../services/runner.ts';
import {
  advance,
  answerOf,
  type ClaudeBlock,
  type ClaudeEvent,
  type ClaudeTurn,
  decodeEvent,
  failureOfResult,
  STARTING,
} from './claude-events.ts';
import {
  type EventFormat,
  failureOfUnfinished,
  followTurn,
  prober,
  quotedOutput,
  shownPath,
  startFault,
} from './json-lines.ts';
import { agentProcess, agentUnavailable, outputTail } from './process.ts';

const claudeProgram = ({ profile }: AgentChoice): string => profile?.command ?? 'claude';

const TURN_ENVIRONMENT = {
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

const printCommandLine = (request: AgentRequest): string[] => [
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
const OLDEST_VERSION = '2.1.248';

/**
 * A prompt quotes briefs, diffs and test output. Sent as plain text, an `@path` in them would pull that file in, from
 * anywhere, and a leading `/name` would run a command. `client_composed` has it delivered as written.
 */
function promptMessage(prompt: string): string {
  const message = { role: 'user', content: prompt.toWellFormed() };
  return `${JSON.stringify({ type: 'user', message, client_composed: true })}\n`;
}

const VERSION = /^(\d+\.\d+\.\d+)\S* \(Claude Code\)/m;

const INSTALL_HINT =
  'Run `npm install -g @anthropic-ai/claude-code`, or set command under [agents.claude] in .assay/config.toml.';

/** Matches only when it is certain. A wrong refusal stops good work, while a missed one costs one failed turn. */
const decodeLoggedOut = Schema.decodeUnknownOption(
  Schema.parseJson(Schema.Struct({ loggedIn: Schema.Literal(false), apiProvider: Schema.Literal('firstParty') })),
);

function versionFault(program: string, { output }: RunResult): string | null {
  const version = VERSION.exec(output)?.[1];
  if (!version) return `\`${program} --version\` names no version of Claude Code.${outputTail(output)}`;
  return version.localeCompare(OLDEST_VERSION, 'en', { numeric: true }) < 0
    ? `Claude Code ${version} would read in any file that a prompt mentions. Assay needs ${OLDEST_VERSION} or newer.`
    : null;
}

const checkClaude = (runner: RunnerService, choice: AgentChoice): Effect.Effect<void, AssayError> =>
  Effect.gen(function* () {
    const program = claudeProgram(choice);
    const probe = prober(runner, choice, 'claude');
    const version = yield* probe('--version');
    const fault = startFault('Claude Code', program, version) ?? versionFault(program, version);
    if (fault) return yield* agentUnavailable(fault, INSTALL_HINT);
    // A profile's arguments may bring a login of their own, and the probe cannot take them.
    if (choice.profile?.args.length) return;
    if (Option.isSome(decodeLoggedOut((yield* probe('auth', 'status')).output))) {
      return yield* agentUnavailable(
        'Claude Code is not logged in.',
        'Run `claude auth login`, or set ANTHROPIC_API_KEY.',
      );
    }
  });

const FILE_VERBS: ReadonlyMap<string, string> = new Map([
  ['Read', 'reading'],
  ['Edit', 'editing'],
  ['Write', 'writing'],
]);

function action(block: ClaudeBlock | null, cwd: string): string | null {
  // The answer comes as a call of this tool.
  if (block?.type !== 'tool_use' || block.name === 'StructuredOutput') return null;
  const { command, file_path, pattern } = block.input;
  const verb = FILE_VERBS.get(block.name);
  if (verb && file_path) return `${verb} ${shownPath(cwd, file_path)}`;
  if (command) return `$ ${command}`;
  return pattern ? `searching for ${pattern}` : `calling ${block.name}`;
}

function speech(block: ClaudeBlock | null): string | null {
  if (block?.type === 'text') return `claude: ${block.text}`;
  return block?.type === 'thinking' && block.thinking ? `thinking: ${block.thinking}` : null;
}

/** What commands print and why calls fail is worth keeping. The files that were read are in the repository. */
function resultText(block: ClaudeBlock | null, ofCommand: boolean): string | null {
  if (block?.type !== 'tool_result') return null;
  if (block.is_error) return `${quotedOutput(block.content ?? '')}  [failed]`;
  return ofCommand ? quotedOutput(block.content ?? '').trimEnd() : null;
}

function notice(event: Extract<ClaudeEvent, { type: 'system' }>): string | null {
  switch (event.subtype) {
    case 'api_retry':
      return `retrying the request, ${event.attempt} of ${event.max_retries} (${event.error})`;
    case 'model_fallback':
      return `switching from ${event.original_model} to ${event.fallback_model}`;
    default:
      return null;
  }
}

const present = (lines: ReadonlyArray<string | null>): string[] => lines.filter((line): line is string => !!line);

/** What to tell someone who is watching: one line for each thing that the event starts. */
function activitiesOf(event: ClaudeEvent, cwd: string): ReadonlyArray<string> {
  if (event.type === 'system') return present([notice(event)]);
  return event.type === 'assistant' ? present(event.message.content.map((block) => action(block, cwd))) : [];
}

/** The event as entries in the turn's log. */
function logEntriesOf(event: ClaudeEvent, cwd: string): ReadonlyArray<string> {
  switch (event.type) {
    case 'system':
      return event.subtype === 'init'
        ? [`Claude Code ${event.claude_code_version}, model ${event.model}`]
        : [`warning: ${notice(event)}`];
    case 'assistant':
      return present(event.message.content.map((block) => action(block, cwd) ?? speech(block)));
    case 'user':
      return present(event.message.content.map((block) => resultText(block, event.tool_use_result !== null)));
    case 'result':
      if (event.is_error) return [`failed: ${event.errors?.join(' ') ?? event.terminal_reason}`];
      return event.structured_output === null ? [] : [`claude: ${JSON.stringify(event.structured_output)}`];
    default:
      return [];
  }
}

const STREAM_JSON: EventFormat<ClaudeEvent, ClaudeTurn> = {
  decode: decodeEvent,
  starting: STARTING,
  advance,
  logEntries: logEntriesOf,
  activities: activitiesOf,
};

/** Claude Code, through `claude --print`. */
export function claudeAgent(runner: RunnerService): AgentService {
  const run = (request: AgentRequest): Effect.Effect<AgentTurn, AssayError> =>
    Effect.gen(function* () {
      const launch = {
        ...agentProcess(request, TURN_ENVIRONMENT),
        argv: printCommandLine(request),
        stdin: promptMessage(request.prompt),
      };
      const { state, ended, log } = yield* followTurn(runner, request, launch, STREAM_JSON);
      const { result, started } = state;
      const usage = addUsage(state.usage, state.unreported);
      const failure = result
        ? failureOfResult(state, result)
        : failureOfUnfinished('Claude Code', request, started, ended);
      return { answer: result && !failure ? answerOf(result) : null, failure, usage, log };
    });

  return { check: (choice) => checkClaude(runner, choice), run };
}
