import { PassThrough, Writable } from 'node:stream';
import { finished } from 'node:stream/promises';
import { setImmediate } from 'node:timers/promises';
import { StdioServerTransport } from '@modelcontextprotocol/sdk/server/stdio.js';
import * as Effect from 'effect/Effect';
import { type AssayError, failure } from '../core/errors.ts';
import { connect, type ServerOptions } from './server.ts';

interface Wire {
  readonly input: NodeJS.ReadableStream;
  readonly send: (text: string) => void;
}

const MESSAGE_BYTES = 1024 * 1024;

/** A script may close stdin as soon as it has asked, and still wait for the answers. */
const LAST_ANSWERS = '10 seconds';

/** The SDK passes each message on through promises, in both directions. */
const handedOn = Effect.promise(() => setImmediate());

/** Serves one client, until it closes the input. */
export const serve = (options: ServerOptions, { input, send }: Wire): Effect.Effect<void, AssayError> =>
  Effect.gen(function* () {
    const requests = input.pipe(new PassThrough());
    input.once('error', () => requests.end());
    const replies = new Writable({
      decodeStrings: false,
      write(text: string, _, written) {
        send(text);
        written();
      },
    });
    const transport = new StdioServerTransport(requests, replies, { maxBufferSize: MESSAGE_BYTES });
    const { idle, closed } = yield* connect(options, transport);
    // The transport closes itself for this reason alone.
    const overrun = failure('limit_exceeded', 'A message was larger than 1 MiB.', 'Send one message to a line.');
    yield* Effect.raceFirst(
      Effect.promise(() => finished(requests)),
      Effect.zipRight(closed, Effect.fail(overrun)),
    );
    yield* Effect.all([handedOn, Effect.timeoutOption(idle, LAST_ANSWERS), handedOn]);
  }).pipe(Effect.scoped);
