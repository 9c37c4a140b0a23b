import { once } from 'node:events';
import { createServer, type IncomingMessage, type ServerResponse } from 'node:http';
import type { AddressInfo } from 'node:net';
import { json } from 'node:stream/consumers';
import * as Schema from 'effect/Schema';

const ModelRequest = Schema.Struct(
  { model: Schema.String, input: Schema.Array(Schema.Unknown) },
  Schema.Record({ key: Schema.String, value: Schema.Unknown }),
);

/** The body of a request to the Responses API. `input` is the whole conversation so far. */
export type ModelRequest = typeof ModelRequest.Type;

export type ModelReply =
  | { readonly kind: 'item'; readonly item: Readonly<Record<string, unknown>> }
  | { readonly kind: 'error'; readonly status: number; readonly error: object }
  | { readonly kind: 'hang' | 'cut' };

/** The answer to one request. */
export type ModelStep = ModelReply | ((request: ModelRequest) => ModelReply | Promise<ModelReply>);

export interface ScriptedModel {
  /** The base URL, for `codexConfig`. */
  readonly url: string;
  readonly requests: ReadonlyArray<ModelRequest>;
  readonly close: () => Promise<void>;
}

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

export const httpError = (status: number, error: object): ModelReply => ({ kind: 'error', status, error });

/** Opens the stream and sends nothing. */
export const hang = (): ModelReply => ({ kind: 'hang' });

/** Closes the stream before the response is complete. */
export const cut = (): ModelReply => ({ kind: 'cut' });

/** The tokens that each reply reports. They are made up. */
export const SCRIPTED_USAGE = { input_tokens: 1000, cached_input_tokens: 600, output_tokens: 50 } as const;

function send(response: ServerResponse, reply: ModelReply, serial: number): void {
  if (reply.kind === 'error') {
    response.writeHead(reply.status, { 'content-type': 'application/json' });
    response.end(JSON.stringify({ error: reply.error }));
    return;
  }
  const emit = (type: string, fields: object): void => {
    response.write(`event: ${type}\ndata: ${JSON.stringify({ type, ...fields })}\n\n`);
  };
  response.writeHead(200, { 'content-type': 'text/event-stream' }).flushHeaders();
  if (reply.kind === 'item') {
    const identity = reply.item.type === 'message' ? { id: `msg_${serial}` } : { call_id: `call_${serial}` };
    const { cached_input_tokens, input_tokens, output_tokens } = SCRIPTED_USAGE;
    const usage = {
      input_tokens,
      input_tokens_details: { cached_tokens: cached_input_tokens },
      output_tokens,
      total_tokens: input_tokens + output_tokens,
    };
    emit('response.output_item.done', { item: { ...identity, ...reply.item } });
    emit('response.completed', { response: { id: `resp_${serial}`, usage } });
  }
  if (reply.kind !== 'hang') response.end();
}

/** Serves as much of the Responses API on loopback as the Codex CLI needs. Each request takes the next step. */
export async function startScriptedModel(steps: ReadonlyArray<ModelStep>): Promise<ScriptedModel> {
  const requests: ModelRequest[] = [];

  async function answer(incoming: IncomingMessage, response: ServerResponse): Promise<void> {
    if (incoming.method !== 'POST' || incoming.url !== '/v1/responses') {
      return send(response, httpError(404, { message: 'The scripted model serves POST /v1/responses only.' }), 0);
    }
    const request = Schema.decodeUnknownSync(ModelRequest)(await json(incoming));
    const serial = requests.push(request);
    const step = steps[serial - 1];
    if (!step) throw new RangeError(`The script ends before request ${serial}.`);
    send(response, typeof step === 'function' ? await step(request) : step, serial);
  }

  const server = createServer((incoming, response) => {
    // Codex does not retry a 400, so a faulty script shows at once.
    answer(incoming, response).catch((error) => send(response, httpError(400, { message: String(error) }), 0));
  });
  await once(server.listen(0, '127.0.0.1'), 'listening');
  return {
    url: `http://127.0.0.1:${(server.address() as AddressInfo).port}/v1`,
    requests,
    close: () =>
      new Promise((resolve) => {
        server.close(() => resolve());
        server.closeAllConnections();
      }),
  };
}
