// Puts an agent's processes in the sandbox, or gives its policy to one that brings a sandbox of its own.

import { randomUUID } from 'node:crypto';
import * as fs from 'node:fs';
import { join, resolve } from 'node:path';
import * as Effect from 'effect/Effect';
import type * as Scope from 'effect/Scope';
import type { AssayError } from '../../core/errors.ts';
import { privateFolderBeside } from '../../core/places.ts';
import { type NeededGrant, withNote } from '../../core/sandbox/diagnose.ts';
import type { Access, Policy } from '../../core/sandbox/policy.ts';
import { mayWrite } from '../../core/spec/config.ts';
import { NO_GRANTS } from '../../core/spec/work-spec.ts';
import type { AgentFailure } from '../../core/work/records.ts';
import type { AgentChoice, AgentRequest, AgentService, AgentTurn } from '../../services/agent.ts';
import type { FilesService } from '../../services/files.ts';
import type { HomeService } from '../../services/home.ts';
import type { ProjectLocation } from '../../services/project.ts';
import { Runner, type RunnerService, type RunResult } from '../../services/runner.ts';
import type { Confinement, SandboxService } from '../../services/sandbox.ts';
import { diagnosticsOf } from './json-lines.ts';
import { keepingSettings } from './settings-repair.ts';

interface Needs {
  readonly runner: RunnerService;
  readonly files: FilesService;
  readonly sandbox: SandboxService;
  readonly project: ProjectLocation;
  readonly home: HomeService;
}

export interface SelfConfined extends Pick<AgentService, 'check'> {
  readonly run: (request: AgentRequest, policy: Policy) => Effect.Effect<AgentTurn, AssayError>;
}

/** A turn, or a probe of the agent. */
type Call = AgentChoice & Partial<Pick<AgentRequest, 'exchange' | 'top' | 'network' | 'onActivity'>>;

const accessOf = ({ access, network = false }: Call): Access => access ?? { ...NO_GRANTS, network };

/** Only a turn has an exchange folder, and only an executor's or an examiner's may write. */
const open = (
  { files, sandbox, project, runner }: Needs,
  choice: Call,
  words: ReadonlyArray<string>,
  hasOwnSandbox: boolean,
): Effect.Effect<Confinement, AssayError, Scope.Scope> =>
  Effect.gen(function* () {
    const { name, role, cwd, top = cwd, exchange } = choice;
    const folder = exchange
      ? privateFolderBeside(exchange)
      : join(project.workspace, 'private', `probe-${randomUUID()}`);
    yield* Effect.acquireRelease(files.remove([folder]), () => Effect.ignore(files.remove([folder])));
    return yield* sandbox.open({
      purpose: 'agent',
      access: accessOf(choice),
      ...{ name, words, top, folder, hasOwnSandbox },
      writes: mayWrite(role) && exchange !== undefined,
      isBlind: role === 'examiner' && exchange !== undefined,
      exchange: exchange ?? join(folder, 'exchange'),
    });
  }).pipe(Effect.provideService(Runner, runner));

type OnEnd = (ran: RunResult, confinement: Confinement) => void;

const runnerFor = (needs: Needs, choice: Call, onEnd: OnEnd): RunnerService => ({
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
      const asFile = (word: string): string => (word && fs.existsSync(resolve(cwd, word)) ? resolve(cwd, word) : word);
      const opening = open(needs, choice, [program, ...args.map(asFile)], false);
      const confinement = yield* keepingSettings(needs.home.folder, opening, choice.onActivity ?? (() => Effect.void));
      const ran = yield* confinement.run(request);
      onEnd(ran, confinement);
      return ran;
    }).pipe(Effect.scoped),
});

/** An agent that has worked for longer than this did start, and its pass counts. */
const START_MS = 30_000;
const LAST_WORDS_CHARACTERS = 4000;
const MOST_VARIABLES = 8;

/** These would come again on every pass if the sandbox were their cause. */
const SUSPECT_KINDS: ReadonlyArray<AgentFailure['kind']> = ['login', 'bad_request', 'sandbox', 'crashed'];

/** The grant comes first, since a long message is cut. */
function explained(
  failure: AgentFailure,
  ran: RunResult,
  grants: ReadonlyArray<NeededGrant>,
  { withheld }: Policy,
): AgentFailure {
  const isAtStart = failure.kind !== 'crashed' || ran.durationMs < START_MS;
  if (grants.length) {
    const message = `${withNote('', grants).trim()} ${failure.message}`;
    return { ...failure, kind: isAtStart ? 'sandbox' : failure.kind, message };
  }
  // A program that misses its login seldom says where it looked.
  if (!withheld.length || !(failure.kind === 'login' || (failure.kind === 'crashed' && isAtStart))) return failure;
  const names = `${withheld.slice(0, MOST_VARIABLES).join(', ')}${withheld.length > MOST_VARIABLES ? ' and more' : ''}`;
  const hint = `[Assay's sandbox withholds ${names}. If the agent needs one, add "- env: NAME" under "## Sandbox" in WORKFLOW.md.]`;
  return { ...failure, message: `${failure.message} ${hint}` };
}

/** An agent whose every process runs in Assay's sandbox, unless the workflow says `agents: off`. */
export function confined(needs: Needs, agentOn: (runner: RunnerService) => AgentService): AgentService {
  const agentFor = (choice: Call, onEnd: OnEnd = () => {}): AgentService =>
    agentOn(accessOf(choice).agents ? runnerFor(needs, choice, onEnd) : needs.runner);
  return {
    check: (choice) =>
      Effect.andThen(
        accessOf(choice).agents ? Effect.provideService(needs.sandbox.probe, Runner, needs.runner) : Effect.void,
        agentFor(choice).check(choice),
      ),
    run: (request) =>
      Effect.gen(function* () {
        const ended: Array<Parameters<OnEnd>> = [];
        const turn = yield* agentFor(request, (...end) => ended.push(end)).run(request);
        const { failure } = turn;
        const [ran, confinement] = ended.at(-1) ?? [];
        if (!failure || !ran || !confinement || !SUSPECT_KINDS.includes(failure.kind)) return turn;
        // Its events quote the prompt and its commands, which are no cause of its own failure.
        const output = `${diagnosticsOf(ran).slice(-LAST_WORDS_CHARACTERS)}${failure.message}`;
        const grants = yield* confinement.diagnose({ output, command: '', scripts: [], cwd: request.cwd });
        return { ...turn, failure: explained(failure, ran, grants, confinement.policy) };
      }),
  };
}

/** It starts itself again inside its sandbox, and may be installed in a checkout that is hidden from an examiner. */
const programOf = ({ role, profile }: AgentRequest): ReadonlyArray<string> =>
  role === 'examiner' && profile ? [profile.command] : [];

export const withOwnSandbox = (needs: Needs, agent: SelfConfined): AgentService => ({
  check: agent.check,
  run: (request) =>
    Effect.scoped(
      Effect.flatMap(open(needs, request, programOf(request), true), ({ policy }) => agent.run(request, policy)),
    ),
});
