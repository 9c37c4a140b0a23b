import * as fs from 'node:fs';
import { tmpdir } from 'node:os';
import { basename, dirname, join } from 'node:path';
import * as Effect from 'effect/Effect';
import type * as Scope from 'effect/Scope';
import { type AssayError, failure } from '../../core/errors.ts';
import { withheldFrom } from '../../core/sandbox/diagnose.ts';
import { type Policy, policyOf, type SandboxRequest } from '../../core/sandbox/policy.ts';
import { type Machine, withHome } from '../../core/sandbox/view.ts';
import { NO_GRANTS } from '../../core/spec/work-spec.ts';
import { oneLine } from '../../core/text.ts';
import type { HomeService } from '../../services/home.ts';
import type { ProjectLocation } from '../../services/project.ts';
import { type ProcessRequest, Runner, type RunResult } from '../../services/runner.ts';
import type { Confinement, SandboxService } from '../../services/sandbox.ts';
import { onDisk, removeAll } from '../filesystem/disk.ts';
import { borrowedBy } from '../git/mirror.ts';
import { fill, removeSettings } from './contents.ts';
import { liveMachine } from './machine.ts';
import { findSandbox, wrapperOf } from './wrapper.ts';

const PROBE_TIMEOUT_MS = 30_000;

const ON_LINUX = [
  'Install bubblewrap (`sudo apt install bubblewrap`, or `sudo dnf install bubblewrap`).',
  'On Ubuntu 24.04 and GitHub runners, run `sudo sysctl kernel.apparmor_restrict_unprivileged_userns=0`.',
  'In Docker, pass `--security-opt seccomp=unconfined --security-opt apparmor=unconfined --security-opt systempaths=unconfined`.',
].join(' ');

const ON_MACOS = 'Start Assay outside any other sandbox, such as that of an agent.';

const TO_TURN_OFF =
  'To run unconfined, set "- validation_sandbox: off" under "## Execution" and "- agents: off" under "## Sandbox" in WORKFLOW.md, and amend any work that exists.';

const unavailable = (reason: string, fix = process.platform === 'darwin' ? ON_MACOS : ON_LINUX): AssayError =>
  failure('sandbox_unavailable', `No sandbox can start: ${reason}`, `${fix} ${TO_TURN_OFF}`);

/** Root has no privileges in a sandbox, so it could not write there. */
function refuseOthersFiles({ top }: SandboxRequest): Effect.Effect<void, AssayError> {
  const owner =
    process.platform === 'linux' && process.getuid?.() === 0 && fs.statSync(top, { throwIfNoEntry: false })?.uid;
  return owner
    ? unavailable(`Assay runs as root, and ${top} belongs to user ${owner}.`, 'Run Assay as that user.')
    : Effect.void;
}

/** What is granted and is not there yet could never be made from inside. A socket is its server's to make. */
function makeGranted(path: string): void {
  const name = basename(path);
  if (/\.sock(?:et)?$|^\.s\./.test(name)) return;
  const isFile = /.\.(?!d$)[a-z]\w{0,6}$/i.test(name);
  fs.mkdirSync(isFile ? dirname(path) : path, { recursive: true });
  if (isFile) fs.writeFileSync(path, '', { flag: 'wx' });
}

export function liveSandbox(home: HomeService, project: ProjectLocation): SandboxService {
  const machineNow = (): Machine => liveMachine(home.env, project, home.folder);

  const prepare = (machine: Machine, request: SandboxRequest): Effect.Effect<Policy, AssayError, Scope.Scope> =>
    Effect.gen(function* () {
      for (const path of request.access.write.map((each) => withHome(machine.home, each))) {
        if (!machine.kindOf(path)) yield* Effect.ignore(Effect.try(() => makeGranted(path)));
      }
      const policy = yield* onDisk('write', request.folder, () => {
        if (request.purpose === 'agent') fs.mkdirSync(request.exchange, { recursive: true, mode: 0o700 });
        const borrowed = request.purpose !== 'agent' && request.isClean ? borrowedBy(dirname(request.top)) : [];
        return policyOf(
          machine,
          request.purpose === 'agent' ? request : { ...request, read: [...request.read, ...borrowed] },
        );
      });
      if (request.purpose === 'setup') {
        yield* Effect.addFinalizer(() => Effect.ignore(Effect.try(() => removeSettings(policy))));
      }
      yield* onDisk('write', request.folder, () => fill(policy));
      return policy;
    });

  const confine = (
    program: Effect.Effect<string, AssayError, Runner>,
    machine: Machine,
    request: SandboxRequest,
  ): Effect.Effect<Confinement, AssayError, Runner | Scope.Scope> =>
    Effect.gen(function* () {
      const policy = yield* prepare(machine, request);
      const diagnose: Confinement['diagnose'] = (clues) =>
        Effect.sync(() => withheldFrom(machineNow(), request, policy, clues));
      if (request.purpose === 'agent' && request.hasOwnSandbox) {
        return { policy, diagnose, run: () => Effect.dieMessage('This agent starts its own sandbox.') };
      }
      yield* refuseOthersFiles(request);
      const runner = yield* Runner;
      const wrapper = yield* wrapperOf(yield* program, machine, request, policy);
      const run: Confinement['run'] = (launch) =>
        Effect.gen(function* () {
          const ran = yield* runner.run(yield* wrapper.wrap(launch));
          if (ran.ending !== 'exited' || ran.exitCode === 0 || wrapper.hasStarted(ran.output)) return ran;
          return yield* unavailable(oneLine(ran.output.slice(-400), 400) || `it exited with ${ran.exitCode}.`);
        });
      return { policy, diagnose, run };
    });

  let proven: string | null = null;
  const probe: SandboxService['probe'] = Effect.gen(function* () {
    proven = null;
    const machine = machineNow();
    const program = findSandbox(machine, [...machine.checkouts, project.workspace]);
    if (!program)
      return yield* unavailable(`${process.platform === 'darwin' ? 'sandbox-exec' : 'bubblewrap'} is not installed.`);
    const folder = yield* Effect.acquireRelease(
      onDisk('create', tmpdir(), (parent) => fs.realpathSync(fs.mkdtempSync(join(parent, 'assay-probe-')))),
      (made) => Effect.ignore(removeAll(made)),
    );
    const [top, closed] = [join(folder, 'tree'), join(folder, 'closed')];
    yield* onDisk('create', folder, () =>
      [top, closed].map((path) => fs.mkdirSync(path, { recursive: true, mode: 0o700 })),
    );
    const access = { ...NO_GRANTS, network: false };
    const request = { access, top, folder, isClean: true, read: [closed], settings: [] };
    const { run } = yield* confine(
      Effect.succeed(program),
      { ...machine, workspace: folder },
      { ...request, purpose: 'check' },
    );
    const argv = ['/bin/sh', '-c', 'echo > allowed; echo > "$1/forbidden"; exit 0', 'sh', closed];
    const { output } = yield* run({ argv, cwd: top, owner: 'sandbox probe', timeoutMs: PROBE_TIMEOUT_MS });
    if (fs.existsSync(join(closed, 'forbidden')))
      return yield* unavailable(`${program} let a forbidden write through.`);
    if (!fs.existsSync(join(top, 'allowed'))) {
      return yield* unavailable(`${program} ran no command. ${oneLine(output.slice(-400), 400)}`.trimEnd());
    }
    proven = program;
    return program;
  }).pipe(Effect.scoped);

  const program = Effect.suspend(() => (proven === null ? probe : Effect.succeed(proven)));

  const open: SandboxService['open'] = (request) =>
    Effect.gen(function* () {
      const context = yield* Effect.context<Runner | Scope.Scope>();
      const opening = Effect.suspend(() => confine(program, machineNow(), request)).pipe(Effect.provide(context));
      let confinement = yield* opening;
      // A socket or a worktree that the policy names may have gone since.
      const retry = (launch: ProcessRequest): Effect.Effect<RunResult, AssayError> =>
        Effect.flatMap(opening, (anew) => {
          confinement = anew;
          return anew.run(launch);
        });
      const run: Confinement['run'] = (launch) =>
        Effect.catchIf(
          confinement.run(launch),
          ({ code }) => code === 'sandbox_unavailable',
          () => retry(launch),
        );
      return { ...confinement, run };
    });

  return { probe, open };
}
