// Carries granted ports to Codex's commands, which may use no Unix socket. Each connection takes a pair of named pipes,
// since those open on a read-only mount. The numbers of the free pairs wait in one more pipe, as tickets.
import { execFileSync } from 'node:child_process';
import * as fs from 'node:fs';
import { Socket } from 'node:net';
import { join } from 'node:path';
import * as Effect from 'effect/Effect';
import type * as Scope from 'effect/Scope';
import type { AssayError } from '../../core/errors.ts';
import { onDisk } from '../filesystem/disk.ts';
import { type HostSide, openHostSide, relayCommand } from '../sandbox/relay.ts';

/** The first open keeps the second from waiting for a writer that has gone. */
const CARRY = `
const held = fs.openSync(folder + '/tickets', 'r+'), tickets = fs.openSync(folder + '/tickets');
fs.closeSync(held);
function carry(near) {
  const ticket = new Uint32Array(1), { O_RDONLY, O_WRONLY, O_NONBLOCK } = fs.constants;
  if (!fs.readSync(tickets, ticket)) return near.destroy();
  const open = (end, mode) => fs.openSync(folder + '/' + ticket[0] + end, mode | O_NONBLOCK);
  const down = open('.down', O_RDONLY), up = open('.up', O_WRONLY);
  fs.writeSync(up, String(near.localPort).padStart(5));
  stream.pipeline(new net.Socket({ fd: down, writable: false }), near, new net.Socket({ fd: up, readable: false }), ignore);
}`;

/** Node cannot make a pipe with a name, so `mkfifo` makes this many pairs at once. */
const BATCH = 32;

/** The user's `PATH` may have folders that an agent can write. */
const SYSTEM_PATH = '/usr/bin:/bin:/run/current-system/sw/bin';

const { O_RDONLY, O_WRONLY, O_RDWR, O_NONBLOCK } = fs.constants;

const pairOf = (ticket: number): string[] => [`${ticket}.up`, `${ticket}.down`];

function serve(folder: string, { track, passOn }: HostSide): void {
  const makePipes = (names: ReadonlyArray<string>): Buffer =>
    execFileSync('mkfifo', names, { cwd: folder, env: { PATH: SYSTEM_PATH }, stdio: 'pipe' });
  const open = (name: string, mode: number): Socket => {
    const fd = fs.openSync(join(folder, name), mode | O_NONBLOCK);
    return track(new Socket({ fd, readable: mode === O_RDONLY, writable: mode !== O_RDONLY }));
  };
  makePipes(['tickets']);
  const tickets = open('tickets', O_RDWR);
  let issued = 0;

  function restock(): void {
    const batch = Array.from({ length: BATCH }, () => issued++);
    makePipes(batch.flatMap(pairOf));
    for (const ticket of batch) {
      const up = open(`${ticket}.up`, O_RDONLY).once('readable', () => accept(ticket, up));
    }
    tickets.write(new Uint8Array(Uint32Array.from(batch).buffer));
  }

  function accept(ticket: number, up: Socket): void {
    try {
      passOn(up, open(`${ticket}.down`, O_WRONLY), Number(String(up.read(5))));
    } catch {
      // Its command has ended.
      up.destroy();
    }
    try {
      for (const name of pairOf(ticket)) fs.unlinkSync(join(folder, name));
      // A command that is killed may take a ticket with it, so the stock is counted from the last one used.
      if (issued - ticket <= BATCH / 2) restock();
    } catch {
      // Later connections then fail, and do not wait for ever.
      tickets.destroy();
    }
  }

  restock();
}

const folderIn = (exchange: string): string => join(exchange, 'ports');

export const pipeRelayCommand = (exchange: string, ports: ReadonlyArray<number>): string =>
  relayCommand(CARRY, folderIn(exchange), ports);

export const relayByPipes = (
  exchange: string,
  ports: ReadonlyArray<number>,
): Effect.Effect<void, AssayError, Scope.Scope> =>
  Effect.flatMap(openHostSide(folderIn(exchange), ports), (host) =>
    onDisk('make pipes in', folderIn(exchange), (folder) => serve(folder, host)),
  );
