import * as Effect from 'effect/Effect';
import * as Layer from 'effect/Layer';
import { type AssayError, errorOf } from '../../core/errors.ts';
import { withoutForgeTokens } from '../../core/sandbox/policy.ts';
import { isBuiltIn, launchIssues, timeoutOf } from '../../core/spec/config.ts';
import { Agent, type AgentChoice, type AgentRequest, type AgentService } from '../../services/agent.ts';
import { Files } from '../../services/files.ts';
import { Home } from '../../services/home.ts';
import { Project } from '../../services/project.ts';
import { Runner, type RunnerService } from '../../services/runner.ts';
import { Sandbox } from '../../services/sandbox.ts';
import type { Environment } from '../process/environment.ts';
import { commandAgent } from './command.ts';
import { confined, withOwnSandbox } from './confined.ts';
import { agentUnavailable } from './process.ts';
import { repairAfterKilled } from './settings-repair.ts';

/** Every real agent, and those that an embedder supplies, chosen by name. `env` must be the one that the runner was given. */
export const agentLayer = (
  env: Environment,
  supplied: Readonly<Record<string, AgentService>> = {},
): Layer.Layer<Agent, never, Files | Home | Project | Runner | Sandbox> =>
  Layer.effect(
    Agent,
    Effect.map(
      Effect.all({ runner: Runner, files: Files, sandbox: Sandbox, project: Project, home: Home }),
      (services): AgentService => {
        const { files } = services;
        const known = ['codex', 'claude', ...Object.keys(supplied)].join(' or ');
        const pick = ({ name, profile, role, access }: AgentChoice): Effect.Effect<AgentService, AssayError> => {
          const unfit = launchIssues({ name, profile }, role);
          if (unfit.length) return errorOf(unfit);
          const own = Object.hasOwn(supplied, name) && supplied[name];
          if (own) return Effect.succeed(own);
          const run: RunnerService['run'] = (request) =>
            services.runner.run({ ...request, env: { ...withoutForgeTokens(access), ...request.env } });
          const needs = { ...services, runner: { ...services.runner, run } };
          if (profile && !isBuiltIn({ name, profile }))
            return Effect.succeed(confined(needs, (inside) => commandAgent(profile, inside, files)));
          // Loaded when picked, since most commands start no agent.
          if (name === 'codex')
            return Effect.promise(async () =>
              withOwnSandbox(needs, (await import('./codex.ts')).codexAgent(env, needs.runner, files)),
            );
          if (name === 'claude')
            return Effect.promise(async () => confined(needs, (await import('./claude.ts')).claudeAgent));
          return agentUnavailable(
            `There is no agent named ${name}.`,
            `Use ${known}, or say how to start this one under [agents.${name}] in .assay/config.toml.`,
          );
        };
        // A check has nobody to tell, so what it repairs is told in the next turn.
        const untold: string[] = [];
        const repair = Effect.map(repairAfterKilled(services.home.folder), (lines) => untold.push(...lines));
        const repairFor = ({ onActivity }: AgentRequest): Effect.Effect<unknown, AssayError> =>
          Effect.andThen(repair, () => Effect.forEach(untold.splice(0), (line) => onActivity(line)));
        return {
          check: (choice) => Effect.flatMap(Effect.zipRight(repair, pick(choice)), (agent) => agent.check(choice)),
          run: (request) =>
            Effect.flatMap(Effect.zipRight(repairFor(request), pick(request)), (agent) =>
              agent.run({ ...request, timeoutMs: timeoutOf(request.profile, request.timeoutMs) }),
            ),
        };
      },
    ),
  );
