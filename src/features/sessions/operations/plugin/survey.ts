import * as Effect from 'effect/Effect';
import { type Issue, issue } from '../../../../core/issue.ts';
import type { HookAgent } from '../../../../core/shell/tool-call.ts';
import { joinPath } from '../../../../core/tree.ts';
import { RELEASE } from '../../../../engine/install/apply.ts';
import { orRefuse, type Program } from '../../../../engine/program.ts';
import { AGENT_LAYOUTS, CACHED_COPIES, stoppersIn, type Via } from '../../model/plugin/agents.ts';
import { type HookEntry, hookEntries } from '../../model/plugin/hook-entries.ts';
import { PLUGIN_FOLDER, PLUGIN_HOOKS } from '../../model/plugin/plugin-files.ts';
import { readSettingsFile, type Settings, stumblingBlock, valueAt } from '../../model/plugin/settings-file.ts';
import { readExactly } from './disk.ts';
import { agentHome, marketplaceFolder, projectHooksPath, userSettingsPath } from './places.ts';

export const settingsAt = (file: string): Program<Settings> =>
  Effect.flatMap(readExactly(file), (source) => orRefuse(readSettingsFile(source ?? { file, text: '' })));

/** The folder from which the agent loads this release's plugin. */
export const loadedPlugin = (agent: HookAgent): Program<string> =>
  AGENT_LAYOUTS[agent].needsCopy
    ? Effect.map(agentHome(agent), (home) => joinPath(home, CACHED_COPIES, RELEASE))
    : Effect.map(marketplaceFolder(agent), (folder) => joinPath(folder, PLUGIN_FOLDER));

/** Assay's handlers as the agent would load them. `null` if none were installed that way. */
export const installedHooks = (agent: HookAgent, via: Via): Program<ReadonlyArray<HookEntry> | null> =>
  Effect.gen(function* () {
    if (via === 'settings') {
      const entries = hookEntries(yield* settingsAt(yield* projectHooksPath(agent)));
      return entries.length ? entries : null;
    }
    if (valueAt(yield* settingsAt(yield* userSettingsPath(agent)), AGENT_LAYOUTS[agent].enabled) !== true) return null;
    return hookEntries(yield* settingsAt(joinPath(yield* loadedPlugin(agent), PLUGIN_HOOKS)));
  });

const hindrancesIn = (file: string, agent: HookAgent, via: Via, holdsHooks: boolean): Program<ReadonlyArray<Issue>> =>
  Effect.gen(function* () {
    const { title } = AGENT_LAYOUTS[agent];
    const source = (yield* readExactly(file)) ?? { file, text: '' };
    const stoppers = stoppersIn(yield* orRefuse(readSettingsFile(source)), agent, via).map((setting) =>
      issue(
        'invalid_input',
        `${file} sets ${setting}, so ${title} runs none of Assay's hooks.`,
        'Remove that setting.',
      ),
    );
    const block = holdsHooks && stumblingBlock(source, agent);
    if (!block) return stoppers;
    const message = `${file} has ${block}, so ${title} ignores all of it.`;
    return [...stoppers, issue('invalid_input', message, 'Save it as plain JSON, without that.')];
  });

/** What in the user's own settings keeps these hooks from running. Assay changes none of it. */
export const hindrances = (agent: HookAgent, via: Via): Program<ReadonlyArray<Issue>> =>
  Effect.gen(function* () {
    const inFile = (path: Program<string>, holdsHooks: boolean): Program<ReadonlyArray<Issue>> =>
      Effect.flatMap(path, (file) => hindrancesIn(file, agent, via, holdsHooks)).pipe(Effect.orElseSucceed(() => []));
    return [
      ...(yield* inFile(userSettingsPath(agent), via === 'plugin')),
      ...(yield* inFile(projectHooksPath(agent), via === 'settings')),
    ];
  });

export const installedTwice = (agent: HookAgent): Issue =>
  issue(
    'invalid_input',
    `${AGENT_LAYOUTS[agent].title} has Assay's hooks from both the plugin and this repository, and runs each twice.`,
    `Keep the plugin, with \`assay hooks uninstall --agent ${agent}\`.`,
  );
