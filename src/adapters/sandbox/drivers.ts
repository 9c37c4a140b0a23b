// The sandbox of git's filters and merge drivers. It is a reviewer's, without the network or a login.
import { spawnSync } from 'node:child_process';
import * as fs from 'node:fs';
import { join } from 'node:path';
import * as Effect from 'effect/Effect';
import type * as Scope from 'effect/Scope';
import type { AssayError } from '../../core/errors.ts';
import { withheldFrom } from '../../core/sandbox/diagnose.ts';
import { policyOf, type SandboxRequest } from '../../core/sandbox/policy.ts';
import { shellWord } from '../../core/shell/quote.ts';
import { NO_GRANTS } from '../../core/spec/work-spec.ts';
import type { ProjectLocation } from '../../services/project.ts';
import { onDisk, removeAll } from '../filesystem/disk.ts';
import type { Environment } from '../process/environment.ts';
import { fill } from './contents.ts';
import { liveMachine } from './machine.ts';
import { findSandbox, wrapperOf } from './wrapper.ts';

export interface DriverSandbox {
  /** A shell script that runs, confined, the command which it reads from descriptor 4. */
  readonly script: string;
  /** Whether a driver that failed with this output lacked something that the sandbox withholds. */
  readonly isCause: (output: string, command: string) => boolean;
}

/** Nothing that an agent can write has a part in this trial, so none can make it fail. */
const TRIAL =
  process.platform === 'darwin'
    ? ['-p', '(version 1) (allow default)']
    : ['--unshare-user', '--unshare-pid', '--unshare-net', '--ro-bind', '/', '/', '--proc', '/proc'];

const started = new Set<string>();

function starts(program: string): boolean {
  if (!started.has(program) && spawnSync(program, [...TRIAL, '/bin/sh', '-c', ':']).status === 0) started.add(program);
  return started.has(program);
}

/** `null` where no sandbox starts, and so no agent is confined either. */
export const openDriverSandbox = (
  env: Environment,
  project: ProjectLocation,
  top: string,
  writes: boolean,
): Effect.Effect<DriverSandbox | null, AssayError, Scope.Scope> =>
  Effect.gen(function* () {
    const { workspace } = project;
    const machine = liveMachine(env, project, workspace);
    const program = findSandbox(machine, [...machine.checkouts, workspace]);
    if (!program || !starts(program)) return null;
    const folder = yield* Effect.acquireRelease(
      onDisk('create', workspace, () => {
        fs.mkdirSync(workspace, { recursive: true });
        return fs.mkdtempSync(join(workspace, 'scratch-'));
      }),
      (made) => Effect.ignore(removeAll(made)),
    );
    const request: SandboxRequest = {
      ...{ purpose: 'agent', name: 'git', words: [], hasOwnSandbox: true, top, writes, folder },
      access: { ...NO_GRANTS, network: false },
      exchange: join(folder, 'tmp'),
    };
    const policy = policyOf(machine, request);
    yield* onDisk('write', folder, () => fill(policy));
    const { wrap } = yield* wrapperOf(program, machine, request, policy);
    // Git chooses the folder.
    const launch = yield* wrap({ argv: ['/bin/sh', '-c', 'eval "$(cat <&4)"'], cwd: '.', owner: 'git', timeoutMs: 0 });
    const variables = Object.entries(launch.env ?? {});
    const words = [
      '/usr/bin/env',
      ...variables.flatMap(([name, value]) => (value === null ? ['-u', name] : [])),
      ...variables.flatMap(([name, value]) => (value === null ? [] : `${name}=${value}`)),
      ...launch.argv,
    ];
    const script = join(folder, 'driver.sh');
    yield* onDisk('write', script, () => fs.writeFileSync(script, `exec ${words.map(shellWord).join(' ')}\n`));
    const isCause: DriverSandbox['isCause'] = (output, command) =>
      /^(?:bwrap|sandbox-exec): |read-only file ?system/im.test(output) ||
      withheldFrom(machine, request, policy, { output, command, scripts: [], cwd: top }).length > 0;
    return { script, isCause };
  });
