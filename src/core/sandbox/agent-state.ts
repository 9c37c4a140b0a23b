// What an agent keeps for itself: the folders that it writes, and the variables with which it logs in.
import { baseName } from '../tree.ts';
import type { Machine } from './view.ts';

interface KnownAgent {
  /** Under the home folder, unless `variable` moves the first. */
  readonly folders: ReadonlyArray<string>;
  readonly variable?: string;
  /** In the first folder: what later sessions run or obey. A folder has a closing slash. */
  readonly settings: ReadonlyArray<string>;
  /** How the names of its login's variables start. */
  readonly logins: RegExp;
}

const KNOWN: Readonly<Record<string, KnownAgent>> = {
  claude: {
    folders: ['.claude'],
    variable: 'CLAUDE_CONFIG_DIR',
    settings: ['settings.json', 'CLAUDE.md', 'rules/', 'skills/', 'agents/', 'commands/', 'hooks/', 'plugins/'],
    logins: /^(?:ANTHROPIC|CLAUDE)_/,
  },
  codex: {
    folders: ['.codex'],
    variable: 'CODEX_HOME',
    settings: ['config.toml', 'AGENTS.md', 'AGENTS.override.md', 'hooks.json', 'rules/', 'plugins/'],
    logins: /^(?:OPENAI|CODEX)_/,
  },
  gemini: {
    folders: ['.gemini'],
    settings: ['settings.json', 'GEMINI.md', 'commands/', 'extensions/'],
    logins: /^(?:GEMINI|GOOGLE)_/,
  },
  opencode: { folders: ['.local/share/opencode', '.local/state/opencode'], settings: [], logins: /^OPENCODE_/ },
  aider: { folders: ['.aider'], settings: [], logins: /^AIDER_/ },
  copilot: { folders: ['.copilot'], settings: [], logins: /^(?:COPILOT_|GH_TOKEN$|GITHUB_TOKEN$)/ },
};

/** A profile may start through one of these, whose files are no agent's. */
const GENERAL =
  /^(?:ssh|gnupg|aws|azure|gcloud|git|gh|docker|kube|assay|config|local|cache|bin|env|fish|zsh|tmux|nix|np[mx]|pnpm|yarn|bun|deno|node|uvx?|pipx?|python[\d.]*|cargo|go|gem|bundle|mise|asdf|conda|systemd)$/;

export interface AgentState {
  /** They are made if need be. */
  readonly folders: ReadonlyArray<string>;
  /** Within them, and read-only. One that is missing is made empty, since only what exists can be protected. */
  readonly settings: ReadonlyArray<string>;
  readonly isLogin: (variable: string) => boolean;
}

const MODEL_LOGIN = /API_?KEY$|(?:^|_)(?:LLM|MODEL|AGENT|BEDROCK)_|^(?:HTTPS?|ALL)_PROXY$/i;

/** `words` are the agent's name and its command line, in which a script may start another agent. */
export function stateOf(machine: Machine, name: string, words: ReadonlyArray<string>): AgentState {
  const { env, home } = machine;
  const isKnown = Object.hasOwn(KNOWN, name);
  const scripts = isKnown ? [] : words.map((word) => (word.startsWith('/') && machine.textOf(word)) || '');
  const text = [name, ...words.map(baseName), ...scripts].join('\n');
  const known = Object.entries(KNOWN).flatMap(([each, agent]) => {
    if (!new RegExp(`(?<![\\w.])${each}\\b(?!/)`).test(text)) return [];
    const folders = agent.folders.map((folder, at) => (!at && env[agent.variable ?? '']) || `${home}/${folder}`);
    return { ...agent, folders, settings: agent.settings.map((file) => `${folders[0]}/${file}`) };
  });
  const names = [name, baseName(words[0] ?? name)].filter((each) => /^\w[\w-]*$/.test(each) && !GENERAL.test(each));
  const own = names
    .flatMap((each) => [`.${each}`, ...['.config', '.local/share', '.local/state'].map((top) => `${top}/${each}`)])
    .map((folder) => `${home}/${folder}`)
    .filter((folder) => !isKnown && machine.kindOf(folder) === 'folder');

  const settings = known.flatMap((agent) => agent.settings);
  const mentions = [text, ...settings.map((file) => machine.textOf(file) ?? '')].join('\n');
  const mentioned = new Set(mentions.match(/\w+/g));
  const uses = (cloud: string): boolean =>
    !!env[`CLAUDE_CODE_USE_${cloud}`] || mentioned.has(`CLAUDE_CODE_USE_${cloud}`);
  const prefixes = [
    ...names.map((each) => `${each.toUpperCase().replaceAll('-', '_')}_`),
    ...(uses('BEDROCK') ? ['AWS_'] : []),
    ...(uses('VERTEX') ? ['GOOGLE_'] : []),
    ...(uses('FOUNDRY') ? ['AZURE_'] : []),
  ];
  return {
    folders: [...known.flatMap(({ folders }) => folders), ...own],
    settings,
    isLogin: (variable) =>
      mentioned.has(variable) ||
      known.some(({ logins }) => logins.test(variable)) ||
      prefixes.some((prefix) => variable.startsWith(prefix)) ||
      (name === 'claude' ? /_PROXY$/i : MODEL_LOGIN).test(variable),
  };
}
