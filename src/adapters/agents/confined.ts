// Puts an agent's processes in the sandbox, or gives its policy to one that brings a sandbox of its own.
import { randomUUID } from 'node:crypto';
import { join, resolve } from 'node:path';
import * as Effect from 'effect/Effect';
import type * as Scope from 'effect/Scope';
import type { AssayError } from '../../core/errors.ts';
import { withNote } from '../../core/sandbox/diagnose.ts';
import type { Access, Policy } from '../../core/sandbox/policy.ts';
import { NO_GRANTS } from '../../core/spec/work-spec.ts';
import type { AgentChoice, AgentRequest, AgentService, AgentTurn } from '../../services/agent.ts';
import type { FilesService } from '../../services/files.ts';
import type { ProjectLocation } from '../../services/project.ts';
import { Runner, type RunnerService } from '../../services/runner.ts';
import type { Confinement, SandboxService } from '../../services/sandbox.ts';

interface Needs {
  readonly runner: RunnerService;
  readonly files: FilesService;
  readonly sandbox: SandboxService;
  readonly project: ProjectLocation;
}

export interface SelfConfined extends Pick<AgentService, 'check'> {
  readonly run: (request: AgentRequest, policy: Policy) => Effect.Effect<AgentTurn, AssayError>;
}

const accessOf = ({ access }: AgentChoice): Access => access ?? { ...NO_GRANTS, network: false };

/** Only a turn has an exchange folder, and only an executor's may write. */
const open = (
  { files, sandbox, project, runner }: Needs,
  choice: AgentChoice & Partial<Pick<AgentRequest, 'exchange' | 'top'>>,
  words: ReadonlyArray<string>,
  hasOwnSandbox: boolean,
): Effect.Effect<Confinement, AssayError, Scope.Scope> =>
  Effect.gen(function* () {
    const { name, role, cwd, top = cwd, exchange } = choice;
    const folder = exchange ? `${exchange}.private` : join(project.workspace, 'private', `probe-${randomUUID()}`);
    yield* Effect.acquireRelease(files.remove([folder]), () => Effect.ignore(files.remove([folder])));
    return yield* sandbox.open({
      purpose: 'agent',
      access: accessOf(choice),
      ...{ name, words, top, folder, hasOwnSandbox },
      writes: role === 'executor' && exchange !== undefined,
      exchange: exchange ?? join(folder, 'exchange'),
    });
  }).pipe(Effect.provideService(Runner, runner));

const runnerFor = (needs: Needs, choice: AgentChoice): RunnerService => ({
  ...needs.runner,
  run: (request) =>
    Effect.gen(function* () {
      const { argv, cwd } = request;
      const [name = '', ...args] = argv;
      const program = yield* needs.runner.which(name, cwd);
      if (!program) {
        const output = `Cannot start ${name}: it is missing or not executable.\n`;
        return { ending: 'not_found', exitCode: null, signal: null, output, truncated: false, durationMs: 0 } as const;
      }
      const words = [program, ...args.map((word) => (/^[^-].*[./]/.test(word) ? resolve(cwd, word) : word))];
      const { run, diagnose } = yield* open(needs, choice, words, false);
      const ran = yield* run(request);
      if (!ran.exitCode) return ran;
      const withheld = yield* diagnose({ output: ran.output, command: '', scripts: [], cwd });
      return { ...ran, output: withNote(ran.output, withheld) };
    }).pipe(Effect.scoped),
});

/** An agent whose every process runs in Assay's sandbox, unless the workflow says `agents: off`. */
export function confined(needs: Needs, agentOn: (runner: RunnerService) => AgentService): AgentService {
  const agentFor = (choice: AgentChoice): AgentService =>
    agentOn(accessOf(choice).agents ? runnerFor(needs, choice) : needs.runner);
  return {
    check: (choice) =>
      Effect.andThen(
        accessOf(choice).agents ? Effect.provideService(needs.sandbox.probe, Runner, needs.runner) : Effect.void,
        agentFor(choice).check(choice),
      ),
    run: (request) => agentFor(request).run(request),
  };
}

export const withOwnSandbox = (needs: Needs, agent: SelfConfined): AgentService => ({
  check: agent.check,
  run: (request) =>
    Effect.scoped(Effect.flatMap(open(needs, request, [], true), ({ policy }) => agent.run(request, policy))),
});
