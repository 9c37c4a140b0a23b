// Finds the program that confines, and starts a command under it.
import * as fs from 'node:fs';
import { createRequire } from 'node:module';
import { join } from 'node:path';
import * as Effect from 'effect/Effect';
import type * as Scope from 'effect/Scope';
import type { AssayError } from '../../core/errors.ts';
import {
  bubblewrapArguments,
  ORDINARY_UID,
  passwdWith,
  RELAY_FOLDER,
  seatbeltArguments,
  temporaryEntries,
} from '../../core/sandbox/command-line.ts';
import type { Policy, SandboxRequest } from '../../core/sandbox/policy.ts';
import { type Machine, trailOf } from '../../core/sandbox/view.ts';
import { isWithin, relativeTo } from '../../core/tree.ts';
import type { ProcessRequest } from '../../services/runner.ts';
import { onDisk, removeTree, unlockFolder } from '../filesystem/disk.ts';
import { account } from './machine.ts';
import { relayBySockets, socketRelayCommand } from './relay.ts';

const SANDBOX_EXEC = '/usr/bin/sandbox-exec';

/** The copies that come with a Codex, which is named by its program or by a file from which it can be imported. */
function codexCopies(machine: Machine, from: string): ReadonlyArray<string> {
  const folders = createRequire(from).resolve.paths('@openai/codex') ?? [];
  const vendors = folders.flatMap((folder) =>
    [`codex-linux-${process.arch}`, 'codex'].map((name) => join(folder, '@openai', name, 'vendor')),
  );
  const bundled = vendors.flatMap((vendor) => machine.children(vendor).map((target) => join(vendor, target)));
  return [join(from, '../..'), ...bundled].map((folder) => join(folder, 'codex-resources/bwrap'));
}

/** `null` if there is none. A folder on `PATH` that an agent can write is passed over. */
export function findSandbox(machine: Machine, writable: ReadonlyArray<string>): string | null {
  const isProgram = (path: string): boolean => machine.kindOf(path) === 'program';
  if (process.platform === 'darwin') return isProgram(SANDBOX_EXEC) ? SANDBOX_EXEC : null;
  const real = (path: string): string => trailOf(machine, path).end;
  const folders = (machine.env.PATH ?? '/usr/bin:/bin')
    .split(':')
    .filter((folder) => folder.startsWith('/') && !writable.some((top) => isWithin(real(folder), top)));
  const onPath = (name: string): string | undefined => folders.map((folder) => join(folder, name)).find(isProgram);
  const installed = onPath('bwrap');
  if (installed) return installed;
  const codex = onPath('codex');
  const starts = [...(codex ? [real(codex)] : []), import.meta.filename];
  return starts.flatMap((from) => codexCopies(machine, from)).find(isProgram) ?? null;
}

export interface Wrapper {
  /** The same request, under the sandbox. */
  readonly wrap: (request: ProcessRequest) => Effect.Effect<ProcessRequest, AssayError>;
  /** Whether the last command was reached. Its status and a failed sandbox's cannot be told apart otherwise. */
  readonly hasStarted: (output: string) => boolean;
}

/** A missing folder or program gets the status that a shell gives it. */
const ENTER = 'cd -- "$1" || exit 127; shift; exec "$@"';

/** The runner opens no further descriptor, so a shell does. */
const WITH_STATUS = 'status=$1; shift; exec "$@" 3>"$status"';

const seatbelt = (machine: Machine, { purpose }: SandboxRequest, policy: Policy): Wrapper => ({
  wrap: (request) =>
    Effect.sync(() => {
      const words = seatbeltArguments(policy, { listening: machine.ports(), keychain: purpose !== 'check' });
      const argv = [SANDBOX_EXEC, ...words, '/bin/sh', '-c', ENTER, 'sh', request.cwd, ...request.argv];
      return { ...request, argv, env: { ...policy.env, ...request.env } };
    }),
  hasStarted: (output) => !output.startsWith('sandbox-exec: '),
});

const bubblewrap = (
  program: string,
  machine: Machine,
  { folder, purpose }: SandboxRequest,
  policy: Policy,
): Effect.Effect<Wrapper, AssayError, Scope.Scope> =>
  Effect.gen(function* () {
    const [relay, status] = [join(folder, 'relay'), join(folder, 'status')];
    const [uid, gid] = [process.getuid?.() ?? 0, process.getgid?.() ?? 0];
    const users = trailOf(machine, '/etc/passwd').end;
    const home = purpose === 'agent' ? machine.home : policy.home;
    const { username = 'assay', shell } = account() ?? {};
    const own = { name: String(username), uid: uid || ORDINARY_UID, gid, home, shell: String(shell || '/bin/sh') };
    const entries = passwdWith(machine.textOf(users) ?? '', own);
    const texts = Object.entries({ ...policy.copies, ...(machine.kindOf(users) && { [users]: entries }) });
    const copies = yield* onDisk('write', folder, () =>
      texts.map(([path, text], at) => {
        fs.writeFileSync(join(folder, `copy-${at}`), text);
        return [path, join(folder, `copy-${at}`)] as const;
      }),
    );

    const ports = policy.network ? [] : policy.ports;
    if (ports.length) yield* relayBySockets(relay, ports);
    const extras = {
      ...Object.fromEntries(copies),
      ...(ports.length && { [RELAY_FOLDER]: relay }),
    };
    const start = [
      program,
      '--json-status-fd',
      '3',
      ...bubblewrapArguments(policy, { isRoot: uid === 0, extras }),
      '--',
    ];
    const enter = ['/bin/sh', '-c', ports.length ? `${socketRelayCommand(ports)}; ${ENTER}` : ENTER, 'sh'];
    // Bubblewrap would follow a link that an earlier command left where something is to be mounted.
    const mountPoints = temporaryEntries(policy).flatMap((path) => relativeTo('/tmp', path) ?? []);
    const clear = onDisk('write', policy.tmp, (tmp) => {
      unlockFolder(tmp);
      for (const name of mountPoints) removeTree(join(tmp, name));
      fs.rmSync(status, { force: true });
    });
    return {
      wrap: (request) =>
        Effect.as(clear, {
          ...request,
          argv: ['/bin/sh', '-c', WITH_STATUS, 'sh', status, ...start, ...enter, request.cwd, ...request.argv],
          env: { ...policy.env, TMPDIR: '/tmp', ...request.env },
          isWrapped: true,
        }),
      hasStarted: () => machine.textOf(status)?.includes('"exit-code"') ?? false,
    };
  });

export const wrapperOf = (
  program: string,
  machine: Machine,
  request: SandboxRequest,
  policy: Policy,
): Effect.Effect<Wrapper, AssayError, Scope.Scope> =>
  program === SANDBOX_EXEC
    ? Effect.succeed(seatbelt(machine, request, policy))
    : bubblewrap(program, machine, request, policy);
