import { randomUUID } from 'node:crypto';
import * as Effect from 'effect/Effect';
import * as Either from 'effect/Either';
import * as Option from 'effect/Option';
import * as Schema from 'effect/Schema';
import type { AssayError } from '../../core/errors.ts';
import { Count } from '../../core/primitives.ts';
import { mayWrite } from '../../core/spec/config.ts';
import { ANSWER_SCHEMAS } from '../../core/work/answers.ts';
import { type AgentFailure, addUsage, NO_USAGE, type Usage } from '../../core/work/records.ts';
import type { AgentChoice, AgentRequest, AgentService, AgentTurn } from '../../services/agent.ts';
import type { RunnerService, RunResult } from '../../services/runner.ts';
import {
  type EventFormat,
  failureOfUnfinished,
  followTurn,
  lineDecoder,
  MESSAGE_CHARACTERS,
  prober,
  quotedOutput,
  shownPath,
  startFault,
  Tokens,
  tagged,
} from './json-lines.ts';
import { agentFailure, agentProcess, agentUnavailable, outputTail } from './process.ts';

const system = <Subtype extends string, Fields extends Schema.Struct.Fields>(subtype: Subtype, fields: Fields) =>
  tagged('system', { subtype: Schema.Literal(subtype), ...fields });

/** A part in a shape that Assay does not know must not cost it the whole line. */
const orNull = <A, I>(schema: Schema.Schema<A, I>) =>
  Schema.NullOr(schema).annotations({ decodingFallback: () => Either.right(null) });

const maybe = <A, I>(schema: Schema.Schema<A, I>) => Schema.optionalWith(orNull(schema), { default: () => null });

const Block = Schema.Union(
  tagged('text', { text: Schema.String }),
  tagged('thinking', { thinking: Schema.String }),
  tagged('tool_use', {
    name: Schema.String,
    input: Schema.Struct({
      command: maybe(Schema.String),
      file_path: maybe(Schema.String),
      pattern: maybe(Schema.String),
    }),
  }),
  tagged('tool_result', { content: maybe(Schema.String), is_error: maybe(Schema.Boolean) }),
);
type ClaudeBlock = typeof Block.Type;

const Message = Schema.Struct({ content: Schema.Array(orNull(Block)) });

const UsageByModel = Schema.Record({
  key: Schema.String,
  value: Schema.Struct({
    inputTokens: Tokens,
    cacheCreationInputTokens: Tokens,
    cacheReadInputTokens: Tokens,
    outputTokens: Tokens,
  }),
});
type UsageByModel = typeof UsageByModel.Type;

const Result = tagged('result', {
  subtype: Schema.String,
  is_error: Schema.Boolean,
  terminal_reason: maybe(Schema.String),
  startup_failure_reason: maybe(Schema.String),
  api_error_status: maybe(Schema.Number),
  num_turns: maybe(Count),
  result: maybe(Schema.String),
  errors: maybe(Schema.Array(Schema.String)),
  structured_output: maybe(Schema.Unknown),
  modelUsage: maybe(UsageByModel),
  model_usage_since_last_result: maybe(UsageByModel),
});
type ClaudeResult = typeof Result.Type;

const Streamed = Schema.Union(
  tagged('message_start', {
    message: Schema.Struct({
      usage: Schema.Struct({
        input_tokens: Tokens,
        cache_creation_input_tokens: Tokens,
        cache_read_input_tokens: Tokens,
      }),
    }),
  }),
  tagged('message_delta', { usage: Schema.Struct({ output_tokens: Tokens }) }),
);
type Streamed = typeof Streamed.Type;

const PlanLimit = Schema.Struct({ status: Schema.String, resetsAt: maybe(Count) });
type PlanLimit = typeof PlanLimit.Type;

const Event = Schema.Union(
  system('init', { model: maybe(Schema.String), claude_code_version: maybe(Schema.String) }),
  system('api_retry', { attempt: Count, max_retries: Count, error: Schema.String }),
  system('model_fallback', { original_model: Schema.String, fallback_model: Schema.String }),
  system('hook_response', { hook_event: Schema.String, exit_code: Schema.Positive, stderr: Schema.String }),
  tagged('assistant', { message: Message, error: maybe(Schema.String) }),
  tagged('user', { message: Message, tool_use_result: maybe(Schema.Struct({ stdout: Schema.String })) }),
  tagged('rate_limit_event', { rate_limit_info: PlanLimit }),
  tagged('stream_event', { event: Streamed }),
  Result,
);
type ClaudeEvent = typeof Event.Type;

/** One line of `--output-format stream-json`. */
const decodeEvent = lineDecoder(Event);

/** What the event stream has said so far. */
interface ClaudeTurn {
  readonly started: boolean;
  /** `null` while there is work under way. */
  readonly result: ClaudeResult | null;
  /** Claude Code's class for the latest request, if that failed. A model cannot set it. */
  readonly errorClass: string | null;
  readonly planLimit: PlanLimit | null;
  /** What a hook printed that blocked the work only because it could not write. */
  readonly brokenHook: string | null;
  readonly usage: Usage;
  /** The tokens of the responses since the last result, which a turn that is cut short never reports. */
  readonly unreported: Usage;
}

const STARTING: ClaudeTurn = {
  started: false,
  result: null,
  errorClass: null,
  planLimit: null,
  brokenHook: null,
  usage: NO_USAGE,
  unreported: NO_USAGE,
};

/** Anthropic counts fresh, cache-writing and cached input apart. */
const totalOf = (models: UsageByModel): Usage =>
  Object.values(models)
    .map((model) => ({
      input_tokens: model.inputTokens + model.cacheCreationInputTokens + model.cacheReadInputTokens,
      cached_input_tokens: model.cacheReadInputTokens,
      output_tokens: model.outputTokens,
    }))
    .reduce(addUsage, NO_USAGE);

/** `modelUsage` is a running total, and a result's plain `usage` leaves some responses out. */
function usageAfter(before: Usage, { model_usage_since_last_result: added, modelUsage }: ClaudeResult): Usage {
  if (added) return addUsage(before, totalOf(added));
  return modelUsage ? totalOf(modelUsage) : before;
}

function usageIn(event: Streamed): Usage {
  if (event.type === 'message_delta') return { ...NO_USAGE, ...event.usage };
  const { input_tokens, cache_creation_input_tokens: written, cache_read_input_tokens: cached } = event.message.usage;
  return { input_tokens: input_tokens + written + cached, cached_input_tokens: cached, output_tokens: 0 };
}

/** `sh` exits with 2 when it cannot open a file, and from these hooks that status is a refusal. */
const blocksByAccident = (hook: Extract<ClaudeEvent, { subtype: 'hook_response' }>): boolean =>
  hook.exit_code === 2 &&
  ['UserPromptSubmit', 'PreToolUse'].includes(hook.hook_event) &&
  /read-only file ?system|\/\S*: operation not permitted/i.test(hook.stderr);

function advance(state: ClaudeTurn, event: ClaudeEvent): ClaudeTurn {
  switch (event.type) {
    case 'system':
      if (event.subtype === 'hook_response' && blocksByAccident(event))
        return { ...state, brokenHook: event.stderr.trim().slice(0, MESSAGE_CHARACTERS) };
      // A background task can wake the agent after a result, which is then no longer its last word.
      return event.subtype === 'init' ? { ...state, started: true, result: null } : state;
    case 'assistant':
      return { ...state, errorClass: event.error };
    case 'rate_limit_event':
      return { ...state, planLimit: event.rate_limit_info };
    case 'stream_event':
      return { ...state, unreported: addUsage(state.unreported, usageIn(event.event)) };
    case 'result':
      return { ...state, result: event, usage: usageAfter(state.usage, event), unreported: NO_USAGE };
    default:
      return state;
  }
}

/** A model that ignores the schema still ends in success, with only its text. The engine judges that. */
const answerOf = ({ structured_output, result }: ClaudeResult): string =>
  structured_output === null ? (result ?? '') : JSON.stringify(structured_output);

type FailureKind = AgentFailure['kind'];

/** The classes that say more than their HTTP status: low credit is a 400, and a missing key makes no request. */
const KIND_OF_CLASS: ReadonlyMap<string | null, FailureKind> = new Map([
  ['authentication_failed', 'login'],
  ['billing_error', 'quota'],
  ['rate_limit', 'overloaded'],
  ['invalid_request', 'bad_request'],
  ['max_output_tokens', 'crashed'],
]);

function kindOfStatus(status: number | null): FailureKind {
  if (status === null || status === 408) return 'network';
  if (status === 401 || status === 403) return 'login';
  if (status === 402) return 'quota';
  return status === 429 || status >= 500 ? 'overloaded' : 'bad_request';
}

function apiFailure({ errorClass, planLimit }: ClaudeTurn, status: number | null, message: string): AgentFailure {
  if (errorClass === 'rate_limit' && planLimit?.status === 'rejected') {
    return { kind: 'usage_limit', message, resets_at_ms: planLimit.resetsAt && planLimit.resetsAt * 1000 };
  }
  // A key helper that fails is classed as an invalid request.
  if (status === 401) return agentFailure('login', message);
  return agentFailure(KIND_OF_CLASS.get(errorClass) ?? kindOfStatus(status), message);
}

/**
 * What went wrong, or `null`. Neither `subtype` nor the exit status tells: an API failure reads `success`, and an
 * interrupted run exits 0. The result's text is quoted, never read.
 */
function failureOfResult(state: ClaudeTurn, result: ClaudeResult): AgentFailure | null {
  const { terminal_reason: reason } = result;
  const message = (result.errors?.join(' ') || result.result || result.subtype).slice(0, MESSAGE_CHARACTERS);
  if (state.brokenHook) return agentFailure('sandbox', `A Claude Code hook blocked the work. ${state.brokenHook}`);
  if (reason === 'hook_stopped') return agentFailure('crashed', 'A Claude Code hook stopped the turn.');
  if (reason?.startsWith('aborted')) return agentFailure('crashed', 'Claude Code was interrupted.');
  if (!result.is_error) {
    // A hook that blocks the prompt gives a success in which no model was asked.
    return result.num_turns === 0 ? agentFailure('bad_request', `Claude Code refused the prompt. ${message}`) : null;
  }
  if (result.startup_failure_reason) return agentFailure('bad_request', `Claude Code refused to start. ${message}`);
  if (reason === 'prompt_too_long') return agentFailure('context_overflow', message);
  if (reason === 'api_error') return apiFailure(state, result.api_error_status, message);
  return agentFailure('crashed', message);
}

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

/** A second `--settings` would replace the profile's. */
function writingSettings({ access, profile, role, top, cwd }: AgentRequest): string[] {
  const settings = {
    // In a sandbox that root started, Claude Code's own cannot mount `/proc` anew.
    ...(process.getuid?.() === 0 && access?.agents !== false && { sandbox: { enableWeakerNestedSandbox: true } }),
    ...(role === 'examiner' && { claudeMdExcludes: [outside(top ?? cwd)] }),
  };
  const hasOwn = profile?.args.some((word) => word.includes('--settings'));
  return Object.keys(settings).length && !hasOwn ? [`--settings=${JSON.stringify(settings)}`] : [];
}

/** Claude Code refuses an answer that lacks a required key, and an executor may leave its lists out. */
const schemaFor = ({ role, answerSchema }: AgentRequest): object | null =>
  role === 'executor' && answerSchema === ANSWER_SCHEMAS.executor
    ? { ...answerSchema, required: ['status', 'summary'] }
    : answerSchema;

const printCommandLine = (request: AgentRequest): string[] => [
  claudeProgram(request),
  ...(request.profile?.args ?? []),
  '--print',
  '--input-format=stream-json',
  '--output-format=stream-json',
  '--verbose',
  // Otherwise a model that is writing a long reply looks idle.
  '--include-partial-messages',
  '--include-hook-events',
  '--no-session-persistence',
  // The sandbox opens this session's folder alone.
  `--session-id=${randomUUID()}`,
  // `--tools` does not hold back the tools of MCP servers.
  '--strict-mcp-config',
  ...(mayWrite(request.role) ? [...WRITING, ...writingSettings(request)] : reading(request.top ?? request.cwd)),
  // The project may be one package among others.
  ...(request.top && request.top !== request.cwd ? [`--add-dir=${request.top}`] : []),
  // The prompt refers to attachments there.
  `--add-dir=${request.exchange}`,
  ...(request.answerSchema ? [`--json-schema=${JSON.stringify(schemaFor(request))}`] : []),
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
  if (event.subtype === 'init') return null;
  if (event.subtype === 'hook_response')
    return `a ${event.hook_event} hook exited with ${event.exit_code}: ${event.stderr.trim().slice(0, MESSAGE_CHARACTERS)}`;
  if (event.subtype === 'model_fallback') return `switching from ${event.original_model} to ${event.fallback_model}`;
  return `retrying the request, ${event.attempt} of ${event.max_retries} (${event.error})`;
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
