import { once } from 'node:events';
import { createServer, type IncomingMessage, type ServerResponse } from 'node:http';
import type { AddressInfo } from 'node:net';
import { dirname } from 'node:path';
import { json } from 'node:stream/consumers';

type Fields = Readonly<Record<string, unknown>>;

export type ModelReply =
  | { readonly kind: 'item'; readonly item: Readonly<Record<string, unknown>> }
  | { readonly kind: 'error'; readonly status: number; readonly error: object }
  | { readonly kind: 'hang' | 'cut' };

export const httpError = (status: number, error: object): ModelReply => ({ kind: 'error', status, error });

/** Opens the stream and sends nothing. */
export const hang = (): ModelReply => ({ kind: 'hang' });

/** Closes the stream before the response is complete. */
export const cut = (): ModelReply => ({ kind: 'cut' });

export type ScriptedStep<Request> = ModelReply | ((request: Request) => ModelReply | Promise<ModelReply>);

export interface ModelServer<Request> {
  /** The base URL, as the agent wants it. */
  readonly url: string;
  readonly requests: ReadonlyArray<Request>;
  readonly close: () => Promise<void>;
}

/** What sets one vendor's API apart. */
export interface Protocol<Request> {
  /** The path of the base URL. */
  readonly base: string;
  readonly endpoint: string;
  readonly decode: (body: unknown) => Request;
  /** A reply of one item: the events of a stream, or one body. */
  readonly encode: (item: Fields, serial: number, request: Request) => ReadonlyArray<Fields> | Fields;
}

/** The tokens that each reply reports. They are made up. */
export const SCRIPTED_USAGE = { input_tokens: 1000, cached_input_tokens: 600, output_tokens: 50 } as const;

function sendBody(response: ServerResponse, status: number, body: object): void {
  response.writeHead(status, { 'content-type': 'application/json' }).end(JSON.stringify(body));
}

function openStream(response: ServerResponse, events: ReadonlyArray<Fields>): void {
  response.writeHead(200, { 'content-type': 'text/event-stream' }).flushHeaders();
  for (const event of events) response.write(`event: ${event.type}\ndata: ${JSON.stringify(event)}\n\n`);
}

/** Serves a script on loopback. Each request takes the next step. */
export async function serveScript<Request>(
  { base, endpoint, decode, encode }: Protocol<Request>,
  steps: ReadonlyArray<ScriptedStep<Request>>,
): Promise<ModelServer<Request>> {
  const requests: Request[] = [];

  async function answer(incoming: IncomingMessage, response: ServerResponse): Promise<void> {
    if (incoming.method !== 'POST' || incoming.url?.split('?')[0] !== endpoint) {
      return sendBody(response, 404, { error: { message: `The scripted model serves POST ${endpoint} only.` } });
    }
    const request = decode(await json(incoming));
    const serial = requests.push(request);
    const step = steps[serial - 1];
    if (!step) throw new RangeError(`The script ends before request ${serial}.`);
    const reply = typeof step === 'function' ? await step(request) : step;
    if (reply.kind === 'error') return sendBody(response, reply.status, { error: reply.error });
    const encoded = reply.kind === 'item' ? encode(reply.item, serial, request) : [];
    if (!Array.isArray(encoded)) return sendBody(response, 200, encoded);
    openStream(response, encoded);
    if (reply.kind !== 'hang') response.end();
  }

  const server = createServer((incoming, response) => {
    // No agent waits to retry a 400, so a faulty script shows at once.
    answer(incoming, response).catch((error) => sendBody(response, 400, { error: { message: String(error) } }));
  });
  await once(server.listen(0, '127.0.0.1'), 'listening');
  return {
    url: `http://127.0.0.1:${(server.address() as AddressInfo).port}${base}`,
    requests,
    close: () =>
      new Promise((resolve) => {
        server.close(() => resolve());
        server.closeAllConnections();
      }),
  };
}

export interface AgentHomeOptions {
  /** A scratch folder to serve as `HOME`. It is made if need be. */
  readonly home: string;
  readonly modelUrl: string;
  /** The folders of `PATH`, ahead of Node's own and the system's. One of them should hold the agent's program. */
  readonly programFolders: ReadonlyArray<string>;
}

/** An environment in which nothing of the user's is in reach. */
export const scratchEnv = (home: string, programFolders: ReadonlyArray<string>): Record<string, string> => ({
  PATH: [...programFolders, dirname(process.execPath), '/usr/bin', '/bin'].join(':'),
  HOME: home,
});
