// A sandbox has a loopback of its own. A relay in it listens on the granted ports, and Assay calls the host's.
import { once } from 'node:events';
import * as fs from 'node:fs';
import { connect, createServer, type Socket } from 'node:net';
import { pipeline } from 'node:stream';
import * as Effect from 'effect/Effect';
import type * as Scope from 'effect/Scope';
import type { AssayError } from '../../core/errors.ts';
import { RELAY_FOLDER } from '../../core/sandbox/command-line.ts';
import { shellWord } from '../../core/shell/quote.ts';
import { ioFailure, onDisk, removeAll, removeTree } from '../filesystem/disk.ts';

/** For `node -e`. It prints a line once the ports are open, and outlives a signal to the command. */
const innerRelay = (carry: string): string => `
const [folder, ...ports] = process.argv.slice(1), ignore = () => {};
for (const signal of ['SIGHUP', 'SIGINT', 'SIGTERM']) process.on(signal, ignore);
${carry}
const listen = (port, host) => new Promise((done) =>
  net.createServer({ allowHalfOpen: true, noDelay: true }, carry).on('error', done).listen(Number(port), host, done));
Promise.all(ports.flatMap((port) => [listen(port, '127.0.0.1'), listen(port, '::1')])).then(() => console.log());`;

/**
 * A shell command that opens the ports from inside. `carry` defines the function of that name, which takes a caller
 * to Assay through `folder`. The relay is no child of the shell, so `wait` passes it over.
 */
export function relayCommand(carry: string, folder: string, ports: ReadonlyArray<number>): string {
  const words = [process.execPath, '-e', innerRelay(carry), folder, ...ports.map(String)].map(shellWord);
  return `(NODE_OPTIONS= ${words.join(' ')} </dev/null 2>/dev/null &) | read -r _`;
}

/** Tried in turn, with no timer: Node's own way gives up on the first if this process is busy for a moment. */
const LOOPBACKS = ['127.0.0.1', '::1'];

export interface HostSide {
  /** Has the stream closed with the scope. */
  readonly track: (stream: Socket) => Socket;
  /** Joins a caller's two directions to a port of the host, or hangs up if that is not granted or does not answer. */
  readonly passOn: (up: Socket, down: Socket, port: number) => void;
}

/** `folder` is made anew, and goes with the scope. */
export const openHostSide = (
  folder: string,
  ports: ReadonlyArray<number>,
): Effect.Effect<HostSide, AssayError, Scope.Scope> =>
  Effect.gen(function* () {
    const streams = new Set<Socket>();
    yield* Effect.addFinalizer(() => {
      for (const stream of streams) stream.destroy();
      return Effect.ignore(removeAll(folder));
    });
    yield* onDisk('create', folder, () => {
      removeTree(folder);
      fs.mkdirSync(folder, { mode: 0o700 });
    });
    const track = (stream: Socket): Socket => {
      streams.add(stream);
      return stream.on('error', () => {}).on('close', () => streams.delete(stream));
    };
    function passOn(up: Socket, down: Socket, port: number, [host, ...others] = LOOPBACKS): void {
      if (!host || !ports.includes(port)) {
        for (const stream of [up, down]) stream.destroy();
        return;
      }
      const far = track(connect({ port, host, allowHalfOpen: true, noDelay: true }));
      const tryNext = (): void => passOn(up, down, port, others);
      far.on('error', tryNext).on('connect', () => pipeline(up, far.off('error', tryNext), down, () => {}));
    }
    return { track, passOn };
  });

const CARRY = `const carry = (near) =>
  stream.pipeline(near, net.connect({ path: folder + '/' + near.localPort, allowHalfOpen: true }), near, ignore);`;

export const socketRelayCommand = (ports: ReadonlyArray<number>): string => relayCommand(CARRY, RELAY_FOLDER, ports);

/** Serves a Unix socket for each port in `folder`. */
export const relayBySockets = (
  folder: string,
  ports: ReadonlyArray<number>,
): Effect.Effect<void, AssayError, Scope.Scope> =>
  Effect.gen(function* () {
    const { track, passOn } = yield* openHostSide(folder, ports);
    // A socket's path may have 107 bytes at most, so the folder is named by a descriptor.
    const descriptor = yield* Effect.acquireRelease(
      onDisk('read', folder, () => fs.openSync(folder, 'r')),
      (opened) => Effect.sync(() => fs.closeSync(opened)),
    );
    for (const port of ports) {
      const server = createServer({ allowHalfOpen: true }, (near) => passOn(track(near), near, port));
      yield* Effect.acquireRelease(
        Effect.tryPromise({
          try: () => once(server.listen(`/proc/self/fd/${descriptor}/${port}`), 'listening'),
          catch: (cause) => ioFailure('listen in', folder, cause),
        }),
        () => Effect.sync(() => server.close()),
      );
    }
  });
