import * as Effect from 'effect/Effect';
import * as Layer from 'effect/Layer';
import type { AssayError } from '../core/errors.ts';
import { Agent, type AgentChoice, type AgentService } from '../services/agent.ts';
import { Files } from '../services/files.ts';
import { Runner } from '../services/runner.ts';
import { codexAgent } from './codex/agent.ts';
import { commandAgent } from './command/agent.ts';
import { agentUnavailable } from './process/agent-process.ts';
import type { Environment } from './process/environment.ts';

/** Every real agent, and those that an embedder supplies, chosen by name. `env` must be the one that the runner was given. */
export const agentLayer = (
  env: Environment,
  supplied: Readonly<Record<string, AgentService>> = {},
): Layer.Layer<Agent, never, Runner | Files> =>
  Layer.effect(
    Agent,
    Effect.zipWith(Runner, Files, (runner, files): AgentService => {
      const known = ['codex, the only built-in agent', ...Object.keys(supplied)].join(', or ');
      const pick = ({ name, profile, role }: AgentChoice): Effect.Effect<AgentService, AssayError> => {
        if (role === 'executor' && profile?.permission_mode === 'read_only') {
          return agentUnavailable(
            `The agent ${name} is read-only, so it cannot be the executor.`,
            `Set permission_mode = "workspace_write" under [agents.${name}] in .assay/config.toml, or choose another agent.`,
          );
        }
        const own = Object.hasOwn(supplied, name) && supplied[name];
        if (own) return Effect.succeed(own);
        if (name === 'codex') return Effect.succeed(codexAgent(env, runner, files));
        if (profile) return Effect.succeed(commandAgent(profile, runner, files));
        return agentUnavailable(
          `There is no agent named ${name}.`,
          `Use ${known}, or say how to start this one under [agents.${name}] in .assay/config.toml.`,
        );
      };
      return {
        check: (choice) => Effect.flatMap(pick(choice), (agent) => agent.check(choice)),
        run: (request) => Effect.flatMap(pick(request), (agent) => agent.run(request)),
      };
    }),
  );
