import * as Schema from 'effect/Schema';
import {
  cut,
  hang,
  httpError,
  type ModelReply,
  type ModelServer,
  type Protocol,
  SCRIPTED_USAGE,
  type Step,
  serveScript,
} from './model-server.ts';

const ModelRequest = Schema.Struct(
  { model: Schema.String, input: Schema.Array(Schema.Unknown) },
  Schema.Record({ key: Schema.String, value: Schema.Unknown }),
);

/** The body of a request to the Responses API. `input` is the whole conversation so far. */
export type ModelRequest = typeof ModelRequest.Type;

/** The answer to one request. */
export type ModelStep = Step<ModelRequest>;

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
