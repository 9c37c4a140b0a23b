import * as Effect from 'effect/Effect';
import * as Option from 'effect/Option';
import * as Schema from 'effect/Schema';
import { decodeSource, LIMITS, type Source } from '../../../core/documents/source.ts';
import { failure } from '../../../core/errors.ts';
import { type Issue, issue } from '../../../core/issue.ts';
import type { HookAgent } from '../../../core/shell/tool-call.ts';
import { joinPath } from '../../../core/tree.ts';
import { projectRoot, readText } from '../../../engine/files.ts';
import { RELEASE } from '../../../engine/operations/project/owned-files.ts';
import { orRefuse, type Program } from '../../../engine/program.ts';
import { Files } from '../../../services/files.ts';
import { Home } from '../../../services/home.ts';
import { Runner } from '../../../services/runner.ts';
import { LAST_FIRED, lastFiredFile } from '../model/hook/places.ts';
import { AGENT_LAYOUTS, blockersIn, CACHED_COPIES, type Via } from '../model/plugin/agents.ts';
import { type HookEntry, hookEntries } from '../model/plugin/hook-entries.ts';
import { PLUGIN_FOLDER, PLUGIN_HOOKS, type ProgramPaths } from '../model/plugin/plugin-files.ts';
import { type AgentSettings, readSettingsFile, unreadableSyntax, valueAt } from '../model/plugin/settings-file.ts';

/** The folder of the user's settings for an agent. It may not exist yet. */
export const agentHome = (agent: HookAgent): Program<string> =>
  Effect.gen(function* () {
    const { env } = yield* Home;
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
  Effect.map(Home, ({ folder }) => joinPath(folder, 'plugin', agent));

/** A user's file with its byte order mark, so that the text gives back the same bytes. `null` if there is none. */
export const readExactly = (file: string): Program<Source | null> =>
  Effect.gen(function* () {
    const bytes = yield* (yield* Files).read(file, LIMITS.documentBytes);
    if (!bytes) return null;
    yield* orRefuse(decodeSource(file, bytes));
    return { file, text: new TextDecoder('utf-8', { ignoreBOM: true }).decode(bytes) };
  });

/** Node, and the `assay` program or a link to it. Both are absolute. */
export type Self = Omit<ProgramPaths, 'hook'>;

export const programsOf = ({ node, assay: link }: Self): Program<ProgramPaths> =>
  Effect.gen(function* () {
    const assay = yield* Files.follow(link);
    const hook = assay.replace(/[^/]*$/, 'assay-hook.cjs');
    const [found] = yield* (yield* Files).inspect([hook]);
    if (found) return { node, assay, hook };
    return yield* failure(
      'not_found',
      `There is no ${hook}.`,
      'Install Assay again, or in a clone run `npm run build`.',
    );
  });

/** Where the `PATH` leads for a program. `npx` and `npm run` add folders to it that an agent will not have. */
export const onUserPath = (name: string): Program<string | null> =>
  Effect.gen(function* () {
    const found = yield* (yield* Runner).which(name, '/');
    return found && !found.includes('/node_modules/.bin/') ? yield* Files.follow(found) : null;
  });

export const settingsAt = (file: string): Program<AgentSettings> =>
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

const blockersInFile = (file: string, agent: HookAgent, via: Via, holdsHooks: boolean): Program<ReadonlyArray<Issue>> =>
  Effect.gen(function* () {
    const { title } = AGENT_LAYOUTS[agent];
    const source = (yield* readExactly(file)) ?? { file, text: '' };
    const blockers = blockersIn(yield* orRefuse(readSettingsFile(source)), agent, via).map((setting) =>
      issue(
        'invalid_input',
        `${file} sets ${setting}, so ${title} runs none of Assay's hooks.`,
        'Remove that setting.',
      ),
    );
    const block = holdsHooks && unreadableSyntax(source, agent);
    if (!block) return blockers;
    const message = `${file} has ${block}, so ${title} ignores all of it.`;
    return [...blockers, issue('invalid_input', message, 'Save it as plain JSON, without that.')];
  });

/** What in the user's own settings keeps these hooks from running. Assay changes none of it. */
export const hookBlockers = (agent: HookAgent, via: Via): Program<ReadonlyArray<Issue>> =>
  Effect.gen(function* () {
    const inFile = (path: Program<string>, holdsHooks: boolean): Program<ReadonlyArray<Issue>> =>
      Effect.flatMap(path, (file) => blockersInFile(file, agent, via, holdsHooks)).pipe(Effect.orElseSucceed(() => []));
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

const decodeLastFired = Schema.decodeUnknownOption(Schema.parseJson(Schema.Struct({ at: Schema.Date })));

/** A plugin is trusted once for every project; a repository's hooks only for their own. */
const lastFiredPaths = (agent: HookAgent, via: Via): Program<ReadonlyArray<string>> =>
  Effect.gen(function* () {
    const { folder, project } = yield* Home;
    const [start = ''] = lastFiredFile(agent, via, via === 'plugin' ? '*' : project).split('*');
    const names = yield* (yield* Files).children(joinPath(folder, LAST_FIRED));
    return names
      .map((name) => joinPath(LAST_FIRED, name))
      .filter((path) => path.startsWith(start))
      .map((path) => joinPath(folder, path));
  });

/** When the agent last ran these hooks, if it has since they were installed. */
export const lastFired = (agent: HookAgent, via: Via): Program<string | null> =>
  Effect.gen(function* () {
    const texts = yield* Effect.forEach(yield* lastFiredPaths(agent, via), readText);
    const times = texts.flatMap((text) => Option.toArray(decodeLastFired(text))).map(({ at }) => at.toISOString());
    return times.sort().at(-1) ?? null;
  });

/** Changed hooks need trust anew, so that the old ones fired says nothing about them. */
export const forgetFired = (agent: HookAgent, via: Via): Program<void> =>
  Effect.flatMap(Effect.all([Files, lastFiredPaths(agent, via)]), ([files, paths]) => files.remove(paths));
