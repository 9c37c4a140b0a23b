// A sandbox has a loopback of its own. A granted port of the host reaches it through a Unix socket.
import { once } from 'node:events';
import * as fs from 'node:fs';
import { connect, createServer, type Socket } from 'node:net';
import * as Effect from 'effect/Effect';
import type * as Scope from 'effect/Scope';
import type { AssayError } from '../../core/errors.ts';
import { RELAY_FOLDER } from '../../core/sandbox/command-line.ts';
import { ioFailure, onDisk, removeTree } from '../filesystem/disk.ts';

/** For `node -e` in the sandbox, with the ports as arguments. It prints a line once they are open. */
export const INNER_RELAY = `
const net = require('net');
process.on('SIGTERM', () => {});
const open = (port, host) => new Promise((done) => net.createServer({ allowHalfOpen: true, noDelay: true }, (near) => {
  const far = net.connect({ path: '${RELAY_FOLDER}/' + port, allowHalfOpen: true });
  near.on('error', () => far.destroy()).pipe(far).on('error', () => near.destroy()).pipe(near);
}).on('error', done).listen(Number(port), host, done));
Promise.all(process.argv.slice(1).flatMap((port) => [open(port, '127.0.0.1'), open(port, '::1')])).then(() => console.log());`;

/** Tried in turn, with no timer: Node's own way gives up on the first if this process is busy for a moment. */
const LOOPBACKS = ['127.0.0.1', '::1'];

function passOn(near: Socket, port: number, open: Set<Socket>, [host, ...others] = LOOPBACKS): void {
  const far = connect({ port, host, allowHalfOpen: true, noDelay: true });
  open.add(far);
  far.on('close', () => open.delete(far));
  near.on('error', () => far.destroy());
  let isConnected = false;
  far.on('error', () =>
    isConnected || !others.length || near.destroyed ? near.destroy() : passOn(near, port, open, others),
  );
  far.on('connect', () => {
    isConnected = true;
    near.pipe(far).pipe(near);
  });
}

/** Serves a socket for each port in `folder`, which is made anew. */
export const relayPorts = (
  folder: string,
  ports: ReadonlyArray<number>,
): Effect.Effect<void, AssayError, Scope.Scope> =>
  Effect.gen(function* () {
    // A socket's path may have 107 bytes at most, so the folder is named by a descriptor.
    const descriptor = yield* Effect.acquireRelease(
      onDisk('create', folder, () => {
        removeTree(folder);
        fs.mkdirSync(folder, { mode: 0o700 });
        return fs.openSync(folder, 'r');
      }),
      (opened) => Effect.sync(() => fs.closeSync(opened)),
    );
    const open = new Set<Socket>();
    for (const port of ports) {
      const server = createServer({ allowHalfOpen: true }, (near) => {
        open.add(near.on('close', () => open.delete(near)));
        passOn(near, port, open);
      });
      yield* Effect.acquireRelease(
        Effect.tryPromise({
          try: () => once(server.listen(`/proc/self/fd/${descriptor}/${port}`), 'listening'),
          catch: (cause) => ioFailure('listen in', folder, cause),
        }),
        () =>
          Effect.sync(() => {
            server.close();
            for (const socket of open) socket.destroy();
          }),
      );
    }
  });
