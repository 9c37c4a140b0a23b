import * as Effect from 'effect/Effect';
import { failure } from '../../../../core/errors.ts';
import type { HookAgent } from '../../../../core/shell/tool-call.ts';
import { joinPath } from '../../../../core/tree.ts';
import { requireHome } from '../../../../engine/home.ts';
import { projectRoot } from '../../../../engine/install/survey.ts';
import type { Program } from '../../../../engine/program.ts';
import { AGENT_LAYOUTS } from '../../model/plugin/agents.ts';

/** The folder of the user's settings for an agent. It may not exist yet. */
export const agentHome = (agent: HookAgent): Program<string> =>
  Effect.gen(function* () {
    const { env } = yield* requireHome;
    const { title, homeVariable, home } = AGENT_LAYOUTS[agent];
    const folder = env[homeVariable] || (env.HOME ? joinPath(env.HOME, home) : '');
    if (folder.startsWith('/')) return folder.replace(/(?<=.)\/+$/, '');
    const cause = env[homeVariable] ? `${homeVariable} is "${folder}"` : 'HOME names no folder';
    const message = `Assay cannot tell where ${title} keeps its settings: ${cause}.`;
    return yield* failure('invalid_input', message, `Set ${homeVariable} to an absolute path.`);
  });

export const userSettingsPath = (agent: HookAgent): Program<string> =>
  Effect.map(agentHome(agent), (home) => joinPath(home, AGENT_LAYOUTS[agent].settings));

export const projectHooksPath = (agent: HookAgent): Program<string> =>
  Effect.map(projectRoot, (root) => joinPath(root, AGENT_LAYOUTS[agent].projectHooks));

export const marketplaceFolder = (agent: HookAgent): Program<string> =>
  Effect.map(requireHome, ({ folder }) => joinPath(folder, 'plugin', agent));
