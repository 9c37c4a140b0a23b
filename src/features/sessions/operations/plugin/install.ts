import * as Arr from 'effect/Array';
import * as Effect from 'effect/Effect';
import { type Issue, issue } from '../../../../core/issue.ts';
import { HOOK_AGENTS, type HookAgent } from '../../../../core/shell/tool-call.ts';
import { joinPath } from '../../../../core/tree.ts';
import { RELEASE } from '../../../../engine/install/apply.ts';
import type { Program } from '../../../../engine/program.ts';
import { Files } from '../../../../services/files.ts';
import { AGENT_LAYOUTS, CACHED_COPIES, PLUGIN_CACHE, type Via } from '../../model/plugin/agents.ts';
import { withHooks, withoutHooks } from '../../model/plugin/hook-entries.ts';
import { marketplaceFiles, pluginFiles, under } from '../../model/plugin/plugin-files.ts';
import { applyChanges, type Changed, type FileChange, folderChanges, settingsChanges } from './changes.ts';
import { forgetHeard, lastHeard } from './heard.ts';
import { agentHome, marketplaceFolder, projectHooksPath, userSettingsPath } from './places.ts';
import { onLastingPath, programsOf, type Self } from './programs.ts';
import { hindrances, installedHooks, installedTwice } from './survey.ts';

export interface PluginRequest {
  /** The default is both. */
  readonly agent?: HookAgent;
  readonly dryRun?: boolean;
}

export interface PluginReport extends Changed {
  readonly agents: ReadonlyArray<HookAgent>;
  /** What the user must still do in each agent before the hooks run. */
  readonly next: ReadonlyArray<string>;
  readonly warnings: ReadonlyArray<Issue>;
}

type Plan = (agent: HookAgent) => Program<ReadonlyArray<FileChange>>;

const inTurn = (...plans: ReadonlyArray<ReturnType<Plan>>): ReturnType<Plan> =>
  Effect.map(Effect.all(plans), Arr.flatten);

/** Every file is read and judged before the first is written. */
const carryOut = ({ agent, dryRun = false }: PluginRequest, via: Via, plan: Plan): Program<PluginReport> =>
  Effect.gen(function* () {
    const agents = agent ? [agent] : HOOK_AGENTS;
    const plans = yield* Effect.forEach(agents, plan);
    const changed = yield* applyChanges(plans.flat(), dryRun);
    for (const [each, changes] of Arr.zip(agents, plans)) if (changes.length && !dryRun) yield* forgetHeard(each, via);
    return { ...changed, agents, next: [], warnings: [] };
  });

const install = (request: PluginRequest, via: Via, plan: Plan, notes: ReadonlyArray<Issue>): Program<PluginReport> =>
  Effect.gen(function* () {
    const report = yield* carryOut(request, via, plan);
    const warnings = [...notes];
    const next: string[] = [];
    for (const agent of report.agents) {
      const other = yield* Effect.orElseSucceed(
        installedHooks(agent, via === 'plugin' ? 'settings' : 'plugin'),
        () => null,
      );
      warnings.push(...(yield* hindrances(agent, via)), ...(other ? [installedTwice(agent)] : []));
      if (!(yield* lastHeard(agent, via))) next.push(AGENT_LAYOUTS[agent].trust[via]);
    }
    return { ...report, next, warnings };
  });

const NOT_ON_PATH = issue(
  'not_found',
  "The plugin's skills call `assay`, which is not on your PATH.",
  'Install Assay globally, or in a clone run `npm link`.',
);

const MACHINE_PATHS = issue(
  'not_found',
  "This Assay's `assay-hook` is not on your PATH, so the hooks name paths that only this machine has.",
  'To share the files, install Assay globally and run this again before you commit them.',
);

/** Their files are gone by now, but an agent that chooses a copy by its folder's name might still choose one. */
const dropOtherVersions = (agent: HookAgent): Program<void> =>
  Effect.gen(function* () {
    if (!AGENT_LAYOUTS[agent].needsCopy) return;
    const [files, copies] = [yield* Files, joinPath(yield* agentHome(agent), CACHED_COPIES)];
    const others = (yield* files.children(copies)).filter((version) => version !== RELEASE);
    yield* files.remove(others.map((version) => joinPath(copies, version)));
  });

/** Writes the plugin and switches it on. It starts no agent, and leaves trust to the user. */
export const installPlugin = (request: PluginRequest & Self): Program<PluginReport> =>
  Effect.gen(function* () {
    const programs = yield* programsOf(request);
    const plan: Plan = (agent) =>
      Effect.gen(function* () {
        const { register, needsCopy } = AGENT_LAYOUTS[agent];
        const [marketplace, home] = [yield* marketplaceFolder(agent), yield* agentHome(agent)];
        const plugin = pluginFiles(agent, programs, RELEASE);
        return yield* inTurn(
          folderChanges(marketplace, marketplaceFiles(agent, plugin)),
          ...(needsCopy ? [folderChanges(joinPath(home, CACHED_COPIES), under(RELEASE, plugin))] : []),
          settingsChanges(yield* userSettingsPath(agent), () => register(marketplace)),
        );
      });
    const report = yield* install(request, 'plugin', plan, (yield* onLastingPath('assay')) ? [] : [NOT_ON_PATH]);
    if (!request.dryRun) yield* Effect.forEach(report.agents, dropOtherVersions);
    return report;
  });

/** Switches the plugin off. `deleteFiles` removes its files too, but none of the user's traces. */
export const uninstallPlugin = (
  request: PluginRequest & { readonly deleteFiles?: boolean } = {},
): Program<PluginReport> =>
  Effect.gen(function* () {
    const foldersOf = (agent: HookAgent): Program<ReadonlyArray<string>> =>
      Effect.map(Effect.all([marketplaceFolder(agent), agentHome(agent)]), ([marketplace, home]) =>
        request.deleteFiles ? [marketplace, joinPath(home, PLUGIN_CACHE)] : [],
      );
    const report = yield* carryOut(request, 'plugin', (agent) =>
      Effect.gen(function* () {
        const home = yield* agentHome(agent);
        return yield* inTurn(
          ...Object.entries(AGENT_LAYOUTS[agent].registrations).map(([file, paths]) =>
            settingsChanges(joinPath(home, file), () => paths.map((path) => ({ path }))),
          ),
          ...(yield* foldersOf(agent)).map((folder) => folderChanges(folder, {})),
        );
      }),
    );
    if (!request.dryRun) yield* (yield* Files).remove((yield* Effect.forEach(report.agents, foldersOf)).flat());
    return report;
  });

/** Adds the hooks alone to one repository's settings. They call `assay-hook` by name if that is this Assay's. */
export const installHooks = (request: PluginRequest & Self): Program<PluginReport> =>
  Effect.gen(function* () {
    const { node, hook } = yield* programsOf(request);
    const byName = (yield* onLastingPath('assay-hook')) === hook;
    const words = byName ? ['assay-hook'] : [node, hook];
    const plan: Plan = (agent) =>
      Effect.flatMap(projectHooksPath(agent), (file) =>
        settingsChanges(file, (settings) => withHooks(settings, agent, [...words, agent])),
      );
    return yield* install(request, 'settings', plan, byName ? [] : [MACHINE_PATHS]);
  });

export const uninstallHooks = (request: PluginRequest = {}): Program<PluginReport> =>
  carryOut(request, 'settings', (agent) =>
    Effect.flatMap(projectHooksPath(agent), (file) => settingsChanges(file, withoutHooks, { dropEmpty: true })),
  );
