import { randomUUID } from 'node:crypto';
import { realpath } from 'node:fs/promises';
import { createServer } from 'node:net';
import * as path from 'node:path';
import * as Clock from 'effect/Clock';
import * as Effect from 'effect/Effect';
import * as Schema from 'effect/Schema';
import { parse as parseToml } from 'smol-toml';
import { parse } from 'unbash';
import type { AssayError } from '../../core/errors.ts';
import type { Policy } from '../../core/sandbox/policy.ts';
import { mayWrite } from '../../core/spec/config.ts';
import { NO_USAGE, type Usage } from '../../core/work/records.ts';
import type { AgentChoice, AgentRequest, AgentTurn } from '../../services/agent.ts';
import type { FilesService } from '../../services/files.ts';
import type { RunnerService } from '../../services/runner.ts';
import type { Environment } from '../process/environment.ts';
import { account } from '../sandbox/machine.ts';
import {
  advance,
  type CodexEvent,
  type CodexItem,
  type CodexTurn,
  classifyFailure,
  decodeEvent,
  STARTING,
  TokenCounts,
} from './codex-events.ts';
import { relayByPipes } from './codex-ports.ts';
import {
  type CodexSandbox,
  profileArguments,
  relayedPorts,
  sandboxArguments,
  setting,
  startupAdvice,
  startupPath,
  startupScript,
} from './codex-sandbox.ts';
import type { SelfConfined } from './confined.ts';
import {
  type EventFormat,
  failureOfUnfinished,
  followTurn,
  lineDecoder,
  prober,
  quotedOutput,
  shownPath,
  startFault,
  tagged,
} from './json-lines.ts';
import { agentFailure, agentProcess, agentUnavailable, outputTail } from './process.ts';

const codexProgram = ({ profile }: AgentChoice): string => profile?.command ?? 'codex';

/** Codex leaves their tokens out of its count. Any one of these switches would turn them on. */
const NO_SUB_AGENTS = ['agents.enabled', 'features.multi_agent', 'features.multi_agent_v2'].flatMap((key) =>
  setting(key, false),
);

const execCommandLine = (request: AgentRequest, schemaPath: string, sandbox: CodexSandbox): string[] => [
  codexProgram(request),
  'exec',
  ...(request.profile?.args ?? []),
  '--json',
  ...(request.answerSchema ? ['--output-schema', schemaPath] : []),
  ...sandboxArguments(sandbox),
  ...setting('approval_policy', 'never'),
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

/** A Codex that does not know the probe's arguments says nothing about its sandbox. */
const USAGE_ERROR_STATUS = 2;

const provesSandboxWorks = (event: CodexEvent): boolean =>
  event.type === 'item.completed' &&
  ((event.item.type === 'command_execution' && event.item.exit_code === 0) ||
    (event.item.type === 'file_change' && event.item.status === 'completed'));

/**
 * Why Codex's sandbox can run nothing, or `null` if it can. Only a probe tells: Codex leaves such commands out of its
 * events and exits 0, and what the agent says about them is not evidence.
 */
const sandboxFault = (runner: RunnerService, choice: AgentChoice): Effect.Effect<string | null, AssayError> =>
  Effect.map(prober(runner, choice, 'codex')('sandbox', '-P', ':read-only', '--', 'true'), ({ exitCode, output }) =>
    exitCode && exitCode !== USAGE_ERROR_STATUS ? `Codex's sandbox cannot run a command.${outputTail(output)}` : null,
  );

/** Calls a port of the host through Codex's proxy and, where the sandbox has a loopback of its own, directly. */
const CALL_HOST = `
const port = process.argv[1], proxy = new URL(process.env.HTTP_PROXY), ignore = () => {};
if (!process.env.CODEX_NETWORK_PROXY_ACTIVE) process.exit(1);
if (process.platform === 'linux') net.connect(port, '127.0.0.1').on('error', ignore).end();
http.get({ host: proxy.hostname, port: proxy.port, path: 'http://127.0.0.1:' + port, headers: { host: '127.0.0.1:' + port } },
  ({ statusCode }) => process.exit(statusCode === 403 ? 0 : 1));
`;

/** Whether this Codex, with these files of settings, keeps a private network closed. Its proxy is experimental. */
const keepsNetworkPrivate = (runner: RunnerService, choice: AgentChoice, name: string): Effect.Effect<boolean> =>
  Effect.gen(function* () {
    let reached = false;
    const server = createServer((socket) => {
      reached = true;
      socket.destroy();
    });
    yield* Effect.addFinalizer(() => Effect.sync(() => server.close()));
    const address = yield* Effect.async<ReturnType<typeof server.address>>((resume) => {
      const settle = (): void => resume(Effect.succeed(server.address()));
      server.on('error', settle).listen(0, '127.0.0.1', settle);
    });
    if (address === null || typeof address === 'string') return false;
    const settings = profileArguments({ name, network: 'private', sockets: [] });
    const call = [process.execPath, '-e', CALL_HOST, String(address.port)];
    const { exitCode } = yield* prober(runner, choice, 'codex')('sandbox', ...settings, '--', ...call);
    return exitCode === 0 && !reached;
  }).pipe(
    Effect.scoped,
    Effect.orElseSucceed(() => false),
  );

/** The policy's paths have no links in them, so those that are compared with them must have none. */
const realPath = (file: string): Effect.Effect<string> => Effect.promise(() => realpath(file).catch(() => file));

const NO_SOCKETS =
  'warning: This Codex cannot give its commands a private network, so they have no sockets. Update it, or set `network: on`.\n';

const CONFIG_LIMIT_BYTES = 1 << 20;
const INSTALL_HINT = 'Run `npm install -g @openai/codex`, or set command under [agents.codex] in .assay/config.toml.';

/** Whether a Codex configuration file may send requests elsewhere than to OpenAI. One that cannot be read may. */
const mayChooseProvider = (files: FilesService, file: string): Effect.Effect<boolean> =>
  files.read(file, CONFIG_LIMIT_BYTES).pipe(
    Effect.andThen((bytes) => Effect.try(() => parseToml(new TextDecoder().decode(bytes ?? undefined)))),
    Effect.map((config) => (config.model_provider ?? 'openai') !== 'openai' || 'profile' in config),
    Effect.orElseSucceed(() => true),
  );

const codexHome = (env: Environment): string | undefined =>
  env.CODEX_HOME || (env.HOME && path.join(env.HOME, '.codex'));

/** True only when it is certain. A wrong refusal stops good work, while a missed one costs one failed request. */
function needsLogin(env: Environment, files: FilesService, choice: AgentChoice): Effect.Effect<boolean> {
  const home = codexHome(env);
  if (!home || env.CODEX_API_KEY || env.OPENAI_API_KEY) return Effect.succeed(false);
  const configs = [home, '.codex', '/etc/codex'].map((folder) => path.resolve(choice.cwd, folder, 'config.toml'));
  return Effect.negate(Effect.exists(configs, (file) => mayChooseProvider(files, file)));
}

const checkCodex = (
  env: Environment,
  runner: RunnerService,
  files: FilesService,
  choice: AgentChoice,
): Effect.Effect<void, AssayError> =>
  Effect.gen(function* () {
    const probe = prober(runner, choice, 'codex');
    const broken = startFault('Codex', codexProgram(choice), yield* probe('--version'));
    if (broken) return yield* agentUnavailable(broken, INSTALL_HINT);
    // A profile's arguments may choose another provider or sandbox, and the probes cannot take them.
    if (choice.profile?.args.length) return;
    if (yield* needsLogin(env, files, choice)) {
      const login = yield* probe('login', 'status');
      if (login.exitCode !== 0 && /^Not logged in/m.test(login.output)) {
        return yield* agentUnavailable('Codex is not logged in.', 'Run `codex login`, or set CODEX_API_KEY.');
      }
    }
    const fault = yield* sandboxFault(runner, choice);
    if (fault) {
      return yield* agentUnavailable(
        fault,
        'Make `codex sandbox -- true` succeed. On Linux it needs unprivileged user namespaces.',
      );
    }
  });

const ROLLOUT_LIMIT_BYTES = 256 << 20;

const decodeRecord = lineDecoder(
  tagged('token_usage_record', { payload: Schema.Struct({ thread_token_usage: TokenCounts }) }),
);

/** Codex files a thread under the local date on which it began. */
function dayFolder(home: string, ms: number): string {
  const date = new Date(ms);
  const parts = [date.getFullYear(), date.getMonth() + 1, date.getDate()];
  return path.join(home, 'sessions', ...parts.map((part) => String(part).padStart(2, '0')));
}

/** The tokens of a thread by Codex's own record of it, since the events of an unfinished turn give none. */
const recordedUsage = (files: FilesService, home: string, thread: string, startMs: number): Effect.Effect<Usage> =>
  Effect.gen(function* () {
    // It may have begun just after midnight.
    for (const folder of [dayFolder(home, startMs), dayFolder(home, startMs + 3_600_000)]) {
      const name = (yield* files.children(folder)).find((each) => each.endsWith(`-${thread}.jsonl`));
      const bytes = name && (yield* files.read(path.join(folder, name), ROLLOUT_LIMIT_BYTES));
      if (!bytes) continue;
      const lines = new TextDecoder().decode(bytes).split('\n');
      const records = lines.flatMap((line) => (line.includes('token_usage_record') && decodeRecord(line)) || []);
      return records.at(-1)?.payload.thread_token_usage ?? NO_USAGE;
    }
    return NO_USAGE;
  }).pipe(Effect.orElseSucceed(() => NO_USAGE));

const SHELL_WRAPPER = /^\S*sh -l?c /;
const VERBS: Readonly<Record<string, string>> = { add: 'adding', delete: 'deleting' };

/** The command as the model wrote it, without the `bash -lc '…'` that Codex puts around it. */
function unwrap(command: string): string {
  if (!SHELL_WRAPPER.test(command)) return command;
  const call = parse(command).commands[0]?.command;
  const script = call?.type === 'Command' ? call.suffix[1] : undefined;
  return script?.type === 'Word' ? script.value : command;
}

function action(item: CodexItem, cwd: string): string | null {
  switch (item.type) {
    case 'command_execution':
      return `$ ${unwrap(item.command)}`;
    case 'file_change':
      return item.changes
        .map((change) => `${VERBS[change.kind] ?? 'editing'} ${shownPath(cwd, change.path)}`)
        .join(', ');
    case 'mcp_tool_call':
      return `calling ${item.server}.${item.tool}`;
    case 'web_search':
      return `searching the web for ${item.query}`;
    default:
      return null;
  }
}

function resultText(item: CodexItem): string | null {
  switch (item.type) {
    case 'command_execution':
      return `${quotedOutput(item.aggregated_output)}  [exit ${item.exit_code ?? 'unknown'}]`;
    case 'file_change':
      return item.status === 'failed' ? '  [the edit failed]' : null;
    case 'agent_message':
      return `codex: ${item.text}`;
    case 'reasoning':
      return `thinking: ${item.text}`;
    case 'error':
      return `warning: ${item.message}`;
    default:
      return null;
  }
}

/** What to tell someone who is watching, if the event starts something. */
function activityOf(event: CodexEvent, cwd: string): string | null {
  if (event.type === 'item.started') return action(event.item, cwd);
  return event.type === 'error' && event.message.startsWith('Reconnecting') ? event.message : null;
}

/** The event as an entry in the turn's log. */
function logEntryOf(event: CodexEvent, cwd: string): string | null {
  switch (event.type) {
    case 'thread.started':
      return `thread ${event.thread_id}`;
    case 'item.started':
      return action(event.item, cwd);
    case 'item.completed':
      return resultText(event.item);
    case 'error':
      return `warning: ${event.message}`;
    case 'turn.failed':
      return `failed: ${event.error.message}`;
    default:
      return null;
  }
}

interface SeenSoFar {
  readonly turn: CodexTurn;
  readonly thread: string | null;
  readonly sandboxWorks: boolean;
}

const EXEC_JSON: EventFormat<CodexEvent, SeenSoFar> = {
  decode: decodeEvent,
  starting: { turn: STARTING, thread: null, sandboxWorks: false },
  advance: ({ turn, thread, sandboxWorks }, event) => ({
    turn: advance(turn, event),
    thread: event.type === 'thread.started' ? event.thread_id : thread,
    sandboxWorks: sandboxWorks || provesSandboxWorks(event),
  }),
  logEntries: (event, cwd) => [logEntryOf(event, cwd) || []].flat(),
  activities: (event, cwd) => [activityOf(event, cwd) || []].flat(),
};

/** Codex, through `codex exec --json`. */
export function codexAgent(env: Environment, runner: RunnerService, files: FilesService): SelfConfined {
  const openSandbox = (request: AgentRequest, policy: Policy): Effect.Effect<CodexSandbox, AssayError> =>
    Effect.gen(function* () {
      const name = `assay-${randomUUID()}`;
      const paths = policy.rules.flatMap((rule) => (rule.access === 'none' ? [] : rule.path));
      const found = yield* files.inspect(paths);
      const sockets = paths.filter((_, index) => found[index]?.kind === 'other');
      const executes = mayWrite(request.role);
      const isPrivate = executes && !request.network && (yield* keepsNetworkPrivate(runner, request, name));
      const network = isPrivate ? 'private' : executes && request.network ? 'open' : 'none';
      const { cwd, top = cwd, exchange, role } = request;
      const real = yield* Effect.all({
        cwd: realPath(cwd),
        top: realPath(top),
        exchange: realPath(exchange),
      });
      const [home = null, state = null] = yield* Effect.forEach([env.HOME, codexHome(env)], (folder) =>
        folder ? realPath(folder) : Effect.succeed(null),
      );
      const sandbox: CodexSandbox = { ...real, role, home, state, policy, env, network, sockets, name };
      yield* files.write(startupPath(real.exchange), startupScript(sandbox), { private: true });
      return sandbox;
    });

  const run = (request: AgentRequest, policy: Policy): Effect.Effect<AgentTurn, AssayError> =>
    Effect.gen(function* () {
      const schemaPath = path.join(request.exchange, 'answer.schema.json');
      if (request.answerSchema) yield* files.write(schemaPath, JSON.stringify(request.answerSchema));

      const sandbox = yield* openSandbox(request, policy);
      const ports = relayedPorts(sandbox);
      if (ports.length) yield* relayByPipes(sandbox.exchange, ports);
      const stdin = request.prompt + startupAdvice(sandbox, String(account()?.shell));
      const launch = { ...agentProcess(request), stdin, argv: execCommandLine(request, schemaPath, sandbox) };
      const startMs = yield* Clock.currentTimeMillis;
      const { state, ended, log: events } = yield* followTurn(runner, request, launch, EXEC_JSON);
      const log = mayWrite(request.role) && sandbox.network === 'none' ? NO_SOCKETS + events : events;
      const { turn, thread, sandboxWorks } = state;
      if (turn.stage === 'completed') {
        const { usage } = turn;
        const fault = sandboxWorks ? null : yield* sandboxFault(runner, request);
        if (fault) return { answer: null, failure: agentFailure('sandbox', fault), usage, log };
        return { answer: turn.answer ?? '', failure: null, usage, log };
      }
      // Codex reads the project's instructions through its sandbox, so it cannot start without one.
      const fault = turn.stage === 'starting' && ended.exitCode === 1 && (yield* sandboxFault(runner, request));
      if (fault) return { answer: null, failure: agentFailure('sandbox', fault), usage: NO_USAGE, log };
      const failure =
        turn.stage === 'failed'
          ? classifyFailure(turn.message, yield* Clock.currentTimeMillis)
          : failureOfUnfinished('Codex', request, turn.stage !== 'starting', ended);
      const home = codexHome(env);
      const usage = home && thread ? yield* recordedUsage(files, home, thread, startMs) : NO_USAGE;
      return { answer: null, failure, usage, log };
    }).pipe(Effect.scoped);

  return { check: (choice) => checkCodex(env, runner, files, choice), run };
}
