import { createTwoFilesPatch, FILE_HEADERS_ONLY } from 'diff';
import * as Arr from 'effect/Array';
import * as Effect from 'effect/Effect';
import { failure } from '../../../core/errors.ts';
import { type Issue, issue } from '../../../core/issue.ts';
import { HOOK_AGENTS, type HookAgent } from '../../../core/shell/tool-call.ts';
import { joinPath, pathsOf, relativeTo } from '../../../core/tree.ts';
import { datedFolder, readText } from '../../../engine/files.ts';
import { type AppliedFiles, RELEASE } from '../../../engine/operations/project/owned-files.ts';
import { orRefuse, type Program } from '../../../engine/program.ts';
import { masked } from '../../../engine/secrets.ts';
import { Files } from '../../../services/files.ts';
import { Home, HomeDisk } from '../../../services/home.ts';
import { Project } from '../../../services/project.ts';
import { AGENT_LAYOUTS, CACHED_COPIES, PLUGIN_CACHE, type Via } from '../model/plugin/agents.ts';
import { withHooks, withoutHooks } from '../model/plugin/hook-entries.ts';
import { type FileSet, marketplaceFiles, pluginFiles, under } from '../model/plugin/plugin-files.ts';
import { type AgentSettings, edited, readSettingsFile, type SettingsEdit } from '../model/plugin/settings-file.ts';
import {
  agentHome,
  forgetFired,
  hookBlockers,
  installedHooks,
  installedTwice,
  lastFired,
  marketplaceFolder,
  onUserPath,
  programsOf,
  projectHooksPath,
  readExactly,
  type Self,
  userSettingsPath,
} from './plugin-state.ts';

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
    for (const [each, changes] of Arr.zip(agents, plans)) if (changes.length && !dryRun) yield* forgetFired(each, via);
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
      warnings.push(...(yield* hookBlockers(agent, via)), ...(other ? [installedTwice(agent)] : []));
      if (!(yield* lastFired(agent, via))) next.push(AGENT_LAYOUTS[agent].trust[via]);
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
    const report = yield* install(request, 'plugin', plan, (yield* onUserPath('assay')) ? [] : [NOT_ON_PATH]);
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
    const byName = (yield* onUserPath('assay-hook')) === hook;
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

/** One file before and after. `null` is the side on which it is absent. */
export interface FileChange {
  readonly path: string;
  readonly before: string | null;
  readonly after: string | null;
  /** The name of its backup, if the file is the user's. */
  readonly keptAs?: string;
}

/** Paths are absolute. */
export interface Changed extends AppliedFiles {
  /** All of it as a unified diff, with secrets masked. */
  readonly diff: string;
}

/** What makes one of Assay's own folders hold just these files. */
const folderChanges = (folder: string, wanted: FileSet): Program<ReadonlyArray<FileChange>> =>
  Effect.gen(function* () {
    const names = new Set([...Object.keys(wanted), ...(yield* (yield* Files).list(folder))]);
    const all = yield* Effect.forEach(names, (name) => {
      const path = joinPath(folder, name);
      return Effect.map(readText(path), (before) => ({ path, before, after: wanted[name] ?? null }));
    });
    return all.filter(({ before, after }) => before !== after);
  });

const READ_ONLY_HINT = 'Make it writable, or pass --agent for the other agent. Nothing was changed.';

/** Edits one of the user's files, where its link leads if it is one. With `dropEmpty`, a plain file that is left empty goes. */
const settingsChanges = (
  file: string,
  editsFor: (settings: AgentSettings) => ReadonlyArray<SettingsEdit>,
  { dropEmpty = false } = {},
): Program<ReadonlyArray<FileChange>> =>
  Effect.gen(function* () {
    const found = yield* readExactly(file);
    const source = found ?? { file, text: '' };
    const text = yield* orRefuse(edited(source, editsFor(yield* orRefuse(readSettingsFile(source)))));
    if (text === source.text) return [];
    const path = yield* Files.follow(file);
    const [info] = yield* (yield* Files).inspect([path]);
    if (info?.readOnly) return yield* failure('io_failed', `${path} is read-only.`, READ_ONLY_HINT);
    const after = dropEmpty && path === file && text.trim() === '{}' ? null : text;
    return [{ path, before: found?.text ?? null, after, keptAs: file.split('/').at(-1) }];
  });

/** Under `ASSAY_HOME`, the folders that this makes are closed to other users. */
const create = (path: string, text: string): Program<void> =>
  Effect.gen(function* () {
    const [inHome, disk] = [relativeTo((yield* Home).folder, path), yield* HomeDisk];
    yield* inHome ? disk.write(inHome, text) : (yield* Files).write(path, text);
  });

const backupFolder: Program<string> = Effect.flatMap(Home, ({ folder }) =>
  Effect.updateService(datedFolder('backups'), Project, (project) => ({ ...project, store: folder })),
);

const diffOf = ({ path, before, after }: FileChange): string => {
  const side = (text: string | null): string => (text === null ? '/dev/null' : path);
  const options = { headerOptions: FILE_HEADERS_ONLY, context: 2 };
  return createTwoFilesPatch(side(before), side(after), before ?? '', after ?? '', undefined, undefined, options);
};

/** Backs up the user's files, then makes the changes in their order. */
const applyChanges = (changes: ReadonlyArray<FileChange>, dryRun: boolean): Program<Changed> =>
  Effect.gen(function* () {
    const files = yield* Files;
    const kept = changes.filter(({ before, keptAs }) => keptAs && before !== null);
    const backup = kept.length ? yield* backupFolder : null;
    if (!dryRun) {
      for (const { keptAs = '', before } of kept) yield* create(joinPath(backup, keptAs), before ?? '');
      for (const change of changes) {
        if (change.after === null) yield* files.remove([change.path]);
        else if (change.keptAs) yield* files.write(change.path, change.after, { preserve: true });
        else yield* create(change.path, change.after);
      }
    }
    return {
      created: pathsOf(changes.filter(({ before }) => before === null)),
      updated: pathsOf(changes.filter(({ before, after }) => before !== null && after !== null)),
      removed: pathsOf(changes.filter(({ after }) => after === null)),
      backup,
      diff: (yield* Effect.forEach(changes, (change) => masked(diffOf(change)))).join(''),
    };
  });
