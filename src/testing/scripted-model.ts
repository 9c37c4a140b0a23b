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
