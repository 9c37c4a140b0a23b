import { mkdir, writeFile } from 'node:fs/promises';
import * as path from 'node:path';
import * as Schema from 'effect/Schema';
import { stringify } from 'smol-toml';
import {
  type AgentHomeOptions,
  cut,
  hang,
  httpError,
  type ModelReply,
  type ModelServer,
  type Protocol,
  SCRIPTED_USAGE,
  type ScriptedStep,
  scratchEnv,
  serveScript,
} from './model-server.ts';

const MessagesRequest = Schema.Struct(
  { model: Schema.String, messages: Schema.Array(Schema.Unknown) },
  Schema.Record({ key: Schema.String, value: Schema.Unknown }),
);

/** The body of a request to the Messages API. `messages` is the whole conversation so far. */
export type MessagesRequest = typeof MessagesRequest.Type;

const useTool = (name: string, input: object): ModelReply => ({
  kind: 'item',
  item: { type: 'tool_use', name, input },
});

/** Ends the turn. An object is given as the answer to a schema, and text as a message. */
const answer = (message: string | object): ModelReply =>
  typeof message === 'string'
    ? { kind: 'item', item: { type: 'text', text: message } }
    : useTool('StructuredOutput', message);

const runBash = (command: string): ModelReply => useTool('Bash', { command });

/** The steps of a scripted Anthropic model, under one name. */
export const anthropicReply = { say: answer, runCommand: runBash, useTool, httpError, hang, cut };

const MESSAGES: Protocol<MessagesRequest> = {
  base: '',
  endpoint: '/v1/messages',
  decode: Schema.decodeUnknownSync(MessagesRequest),
  encode: (item, serial, { model, stream }) => {
    const isCall = item.type === 'tool_use';
    const block = isCall ? { id: `toolu_${serial}`, ...item } : item;
    const stop_reason = isCall ? 'tool_use' : 'end_turn';
    const { cached_input_tokens, input_tokens, output_tokens } = SCRIPTED_USAGE;
    const usage = {
      input_tokens: input_tokens - cached_input_tokens,
      cache_read_input_tokens: cached_input_tokens,
      output_tokens,
    };
    const message = { id: `msg_${serial}`, type: 'message', role: 'assistant', model, usage };
    // After a broken stream, Claude Code asks again without one.
    if (!stream) return { ...message, content: [block], stop_reason };
    const [empty, delta] = isCall
      ? [{ input: {} }, { type: 'input_json_delta', partial_json: JSON.stringify(item.input) }]
      : [{ text: '' }, { type: 'text_delta', text: item.text }];
    return [
      { type: 'message_start', message: { ...message, content: [], stop_reason: null } },
      { type: 'content_block_start', index: 0, content_block: { ...block, ...empty } },
      { type: 'content_block_delta', index: 0, delta },
      { type: 'content_block_stop', index: 0 },
      { type: 'message_delta', delta: { stop_reason }, usage: { output_tokens } },
      { type: 'message_stop' },
    ];
  },
};

/** Serves as much of the Messages API on loopback as Claude Code needs. Each request takes the next step. */
export const startScriptedAnthropicModel = (
  steps: ReadonlyArray<ScriptedStep<MessagesRequest>>,
): Promise<ModelServer<MessagesRequest>> => serveScript(MESSAGES, steps);

/** Makes a scratch Claude Code home, and gives a whole environment in which no real login or key is in reach. */
export async function createClaudeHome(options: AgentHomeOptions): Promise<Record<string, string>> {
  const config = path.join(options.home, '.claude');
  const temporary = path.join(options.home, 'tmp');
  for (const folder of [config, temporary]) await mkdir(folder, { recursive: true });
  return {
    ...scratchEnv(options.home, options.programFolders),
    // Claude Code's sessions find each other through sockets here.
    TMPDIR: temporary,
    CLAUDE_CONFIG_DIR: config,
    ANTHROPIC_BASE_URL: options.modelUrl,
    ANTHROPIC_API_KEY: 'not-a-key',
    CLAUDE_CODE_DISABLE_NONESSENTIAL_TRAFFIC: '1',
    // A retry would take the script's next step.
    CLAUDE_CODE_MAX_RETRIES: '0',
  };
}

const ModelRequest = Schema.Struct(
  { model: Schema.String, input: Schema.Array(Schema.Unknown) },
  Schema.Record({ key: Schema.String, value: Schema.Unknown }),
);

/** The body of a request to the Responses API. `input` is the whole conversation so far. */
export type ModelRequest = typeof ModelRequest.Type;

/** The answer to one request. */
export type ModelStep = ScriptedStep<ModelRequest>;

export type ScriptedModel = ModelServer<ModelRequest>;

/** Ends the turn with a message. An object is sent as JSON. */
export const say = (message: string | object): ModelReply => ({
  kind: 'item',
  item: {
    type: 'message',
    role: 'assistant',
    content: [{ type: 'output_text', text: typeof message === 'string' ? message : JSON.stringify(message) }],
  },
});

export const runCommand = (command: string): ModelReply => ({
  kind: 'item',
  item: { type: 'function_call', name: 'exec_command', arguments: JSON.stringify({ cmd: command, login: false }) },
});

/** `hunks` is in Codex's patch format, such as `*** Add File: a.txt\n+text`. */
export const applyPatch = (hunks: string): ModelReply => ({
  kind: 'item',
  item: { type: 'custom_tool_call', name: 'apply_patch', input: `*** Begin Patch\n${hunks.trim()}\n*** End Patch` },
});

export { cut, hang, httpError };

/** The steps of a scripted model, under one name. */
export const modelReply = { say, runCommand, applyPatch, httpError, hang, cut };

const RESPONSES: Protocol<ModelRequest> = {
  base: '/v1',
  endpoint: '/v1/responses',
  decode: Schema.decodeUnknownSync(ModelRequest),
  encode: (item, serial) => {
    const identity = item.type === 'message' ? { id: `msg_${serial}` } : { call_id: `call_${serial}` };
    const { cached_input_tokens, input_tokens, output_tokens } = SCRIPTED_USAGE;
    const usage = {
      input_tokens,
      input_tokens_details: { cached_tokens: cached_input_tokens },
      output_tokens,
      total_tokens: input_tokens + output_tokens,
    };
    return [
      { type: 'response.output_item.done', item: { ...identity, ...item } },
      { type: 'response.completed', response: { id: `resp_${serial}`, usage } },
    ];
  },
};

/** Serves as much of the Responses API on loopback as the Codex CLI needs. Each request takes the next step. */
export const startScriptedModel = (steps: ReadonlyArray<ModelStep>): Promise<ScriptedModel> =>
  serveScript(RESPONSES, steps);

const KEY_VARIABLE = 'SCRIPTED_MODEL_KEY';

/** A `config.toml` that points Codex at a scripted model and switches off everything else that it would contact. */
export const codexConfig = (modelUrl: string): string =>
  stringify({
    model_provider: 'scripted',
    check_for_update_on_startup: false,
    web_search: 'disabled',
    model_providers: {
      scripted: {
        name: 'Scripted model',
        base_url: modelUrl,
        env_key: KEY_VARIABLE,
        wire_api: 'responses',
        supports_websockets: false,
        // A retry would take the script's next step.
        request_max_retries: 0,
        stream_max_retries: 0,
      },
    },
    analytics: { enabled: false },
    feedback: { enabled: false },
    otel: { exporter: 'none', metrics_exporter: 'none', trace_exporter: 'none' },
    features: {
      api_key_model_discovery: false,
      apps: false,
      daemon_auto_start: false,
      daemon_updates: false,
      plugins: false,
      remote_plugin: false,
    },
  });

/** Writes a scratch Codex home, and gives a whole environment in which no real login, key or setting is in reach. */
export async function createCodexHome(options: AgentHomeOptions): Promise<Record<string, string>> {
  const codexHome = path.join(options.home, '.codex');
  await mkdir(codexHome, { recursive: true });
  await writeFile(path.join(codexHome, 'config.toml'), codexConfig(options.modelUrl));
  return {
    ...scratchEnv(options.home, options.programFolders),
    CODEX_HOME: codexHome,
    [KEY_VARIABLE]: 'not-a-key',
  };
}
