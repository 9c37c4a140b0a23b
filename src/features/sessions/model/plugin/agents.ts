import type { HookAgent } from '../../../../core/shell/tool-call.ts';
import { MARKETPLACE, PLUGIN, PLUGIN_ID } from './plugin-files.ts';
import { type AgentSettings, type JsonPath, type SettingsEdit, valueAt } from './settings-file.ts';

/** How hooks reach an agent: in the user's plugin, or in one repository's settings. */
export type Via = 'plugin' | 'settings';

/** Where an agent keeps what concerns plugins and hooks. Paths are relative to its home, but for `projectHooks`. */
interface AgentLayout {
  readonly title: string;
  readonly homeVariable: string;
  /** Under `HOME`, without that variable. */
  readonly home: string;
  readonly settings: string;
  readonly projectHooks: string;
  /** The edits to `settings` that offer the marketplace in this folder, and switch its plugin on. */
  readonly register: (marketplace: string) => ReadonlyArray<SettingsEdit>;
  /** Where `settings` says that the plugin is on. */
  readonly enabled: JsonPath;
  /** By file, all that Assay or the agent notes about the plugin. */
  readonly registrations: Readonly<Record<string, ReadonlyArray<JsonPath>>>;
  /** Whether it loads the plugin only from a copy in its cache. */
  readonly needsCopy: boolean;
  /** Values with which the user's settings keep hooks from running. */
  readonly blockers: ReadonlyArray<SettingsEdit & { readonly only?: Via }>;
  /** What is left for the user to do before the hooks run. */
  readonly trust: Readonly<Record<Via, string>>;
}

export const PLUGIN_CACHE = `plugins/cache/${MARKETPLACE}`;

/** Holds a folder for each version. */
export const CACHED_COPIES = `${PLUGIN_CACHE}/${PLUGIN}`;

export const AGENT_LAYOUTS: Readonly<Record<HookAgent, AgentLayout>> = {
  codex: {
    title: 'Codex',
    homeVariable: 'CODEX_HOME',
    home: '.codex',
    settings: 'config.toml',
    projectHooks: '.codex/hooks.json',
    register: (marketplace) => [
      { path: ['marketplaces', MARKETPLACE, 'source'], value: marketplace },
      { path: ['marketplaces', MARKETPLACE, 'source_type'], value: 'local' },
      { path: ['plugins', PLUGIN_ID, 'enabled'], value: true },
    ],
    enabled: ['plugins', PLUGIN_ID, 'enabled'],
    registrations: {
      'config.toml': [
        ['plugins', PLUGIN_ID],
        ['marketplaces', MARKETPLACE],
      ],
    },
    needsCopy: true,
    blockers: [
      { path: ['features', 'hooks'], value: false },
      { path: ['features', 'plugins'], value: false, only: 'plugin' },
    ],
    trust: {
      plugin: "Start Codex, enter /hooks, and trust Assay's hooks. Until then Codex skips them in silence.",
      settings:
        "Start Codex here, trust the project, then enter /hooks and trust Assay's hooks. Until then Codex skips them in silence.",
    },
  },
  claude: {
    title: 'Claude Code',
    homeVariable: 'CLAUDE_CONFIG_DIR',
    home: '.claude',
    settings: 'settings.json',
    projectHooks: '.claude/settings.json',
    register: (path) => [
      { path: ['extraKnownMarketplaces', MARKETPLACE, 'source'], value: { source: 'directory', path } },
      { path: ['enabledPlugins', PLUGIN_ID], value: true },
    ],
    enabled: ['enabledPlugins', PLUGIN_ID],
    registrations: {
      'settings.json': [
        ['enabledPlugins', PLUGIN_ID],
        ['extraKnownMarketplaces', MARKETPLACE],
      ],
      'plugins/installed_plugins.json': [['plugins', PLUGIN_ID]],
      'plugins/known_marketplaces.json': [[MARKETPLACE]],
    },
    needsCopy: false,
    blockers: [{ path: ['disableAllHooks'], value: true }],
    trust: {
      plugin: 'Start Claude Code anew. /hooks there lists what it has loaded.',
      settings: 'Start Claude Code here anew, and trust the folder if it asks. /hooks there lists what it has loaded.',
    },
  },
};

/** The settings that keep these hooks from running, each as `key = value`. */
export const blockersIn = (settings: AgentSettings, agent: HookAgent, via: Via): ReadonlyArray<string> =>
  AGENT_LAYOUTS[agent].blockers
    .filter(({ path, value, only = via }) => only === via && valueAt(settings, path) === value)
    .map(({ path, value }) => `${path.join('.')} = ${value}`);
