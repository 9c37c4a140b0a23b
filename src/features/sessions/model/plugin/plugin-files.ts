import type { HookAgent } from '../../../../core/shell/tool-call.ts';
import { hooksFile } from './hook-entries.ts';
import campaign from './skills/campaign.md?raw';
import draftContract from './skills/draft-contract.md?raw';
import planTests from './skills/plan-tests.md?raw';
import specifyChange from './skills/specify-change.md?raw';
import verifyCompletion from './skills/verify-completion.md?raw';

/** Each skill's `SKILL.md`, by its name. */
export const PLUGIN_SKILLS: Readonly<Record<string, string>> = {
  'draft-contract': draftContract,
  campaign,
  'plan-tests': planTests,
  'specify-change': specifyChange,
  'verify-completion': verifyCompletion,
};

export const PLUGIN = 'assay';

/** Both agents take plugins only from a marketplace. This one is a folder with one plugin in it. */
export const MARKETPLACE = 'assay-local';

export const PLUGIN_ID = `${PLUGIN}@${MARKETPLACE}`;

export const PLUGIN_FOLDER = `plugins/${PLUGIN}`;

export const PLUGIN_HOOKS = 'hooks/hooks.json';

export const manifestFile = (agent: HookAgent): string => `.${agent}-plugin/plugin.json`;

/** Absolute, because an agent that was started from a desktop may have another `PATH`. */
export interface ProgramPaths {
  readonly node: string;
  readonly assay: string;
  readonly hook: string;
}

/** Texts by their relative paths. */
export type FileSet = Readonly<Record<string, string>>;

const description = 'Stops destructive commands, notices unverified work, and brings contracts and campaigns to hand.';
const author = { name: 'Assay' };

const json = (value: object): string => `${JSON.stringify(value, null, 2)}\n`;

export function pluginFiles(agent: HookAgent, { node, assay, hook }: ProgramPaths, version: string): FileSet {
  const manifest = { name: PLUGIN, version, description, author, license: 'MIT' };
  const server = { command: node, args: [assay, 'mcp'] };
  const isCodex = agent === 'codex';
  return {
    [manifestFile(agent)]: json(isCodex ? { ...manifest, skills: './skills/', mcpServers: './.mcp.json' } : manifest),
    [PLUGIN_HOOKS]: json(hooksFile(agent, [node, hook, agent, '--plugin'])),
    // Codex hides from a server each variable that is not named, and the server must find the hook's tokens.
    '.mcp.json': json({ mcpServers: { [PLUGIN]: isCodex ? { ...server, env_vars: ['ASSAY_HOME'] } : server } }),
    ...Object.fromEntries(Object.entries(PLUGIN_SKILLS).map(([name, text]) => [`skills/${name}/SKILL.md`, text])),
  };
}

const SOURCE = `./${PLUGIN_FOLDER}`;

const CATALOGUES: Readonly<Record<HookAgent, FileSet>> = {
  codex: {
    '.agents/plugins/marketplace.json': json({
      name: MARKETPLACE,
      plugins: [{ name: PLUGIN, source: { source: 'local', path: SOURCE } }],
    }),
  },
  claude: {
    '.claude-plugin/marketplace.json': json({
      name: MARKETPLACE,
      description: 'The plugin of the Assay that is installed on this machine.',
      owner: author,
      plugins: [{ name: PLUGIN, description, source: SOURCE }],
    }),
  },
};

export const under = (folder: string, files: FileSet): FileSet =>
  Object.fromEntries(Object.entries(files).map(([path, text]) => [`${folder}/${path}`, text]));

export const marketplaceFiles = (agent: HookAgent, plugin: FileSet): FileSet => ({
  ...CATALOGUES[agent],
  ...under(PLUGIN_FOLDER, plugin),
});
