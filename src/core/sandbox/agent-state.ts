// What an agent keeps for itself: the folders that it writes, and the variables with which it logs in.
import { shellWord } from '../shell/quote.ts';
import { baseName, isWithin, relativeTo } from '../tree.ts';
import { type Machine, trailOf, withHome } from './view.ts';

interface KnownAgent {
  /** Under the home folder, unless `variable` moves the first. */
  readonly folders: ReadonlyArray<string>;
  readonly variable?: string;
  /** In the first folder: what later sessions run or obey. A folder has a closing slash. */
  readonly settings: ReadonlyArray<string>;
  /** The same, but an empty one would be taken for the user's. */
  readonly overrides?: ReadonlyArray<string>;
  /** All that it needs to change of what is in the first folder. By default, whatever is no setting. */
  readonly changes?: RegExp;
  /** The parts of its settings that say how it logs in. */
  readonly loginSettings?: RegExp;
  /** The names of its login's variables. */
  readonly logins: RegExp;
}

const KNOWN: Readonly<Record<string, KnownAgent>> = {
  claude: {
    // A new token is saved under locks and by a rename, so the folder itself must be writable.
    folders: ['.claude'],
    variable: 'CLAUDE_CONFIG_DIR',
    settings: [
      ...['settings.json', 'settings.local.json', '.claude.json', 'CLAUDE.md', 'rules/', 'skills/', 'agents/'],
      ...['commands/', 'plugins/', 'output-styles/', 'workflows/', 'agent-memory/', 'projects/', 'sessions/'],
      ...['shell-snapshots/', 'session-env/'],
    ],
    overrides: ['.config.json', 'remote-settings.json'],
    changes: /^\.(?:credentials|device-keys)\.|\.(?:lock|tmp)\b|\.log$|^logs$/,
    loginSettings:
      /"(?:\w+(?:Helper|AuthRefresh|CredentialExport)|CLAUDE_CODE_USE_\w+)"\s*:\s*(?:"(?:[^"\\]|\\.)*"|\w+)/g,
    logins: /^(?:ANTHROPIC|CLAUDE)_/,
  },
  codex: {
    folders: ['.codex'],
    variable: 'CODEX_HOME',
    settings: [
      ...['config.toml', '.env', 'AGENTS.md', 'AGENTS.override.md', 'hooks.json', 'rules/', 'skills/', 'agents/'],
      ...['prompts/', 'plugins/', 'memories/', 'shell_snapshots/', 'packages/'],
    ],
    loginSettings: /\benv_key\b.*|\benv_http_headers\b[^[}]*/g,
    logins: /^(?:OPENAI|CODEX)_/,
  },
  gemini: {
    folders: ['.gemini'],
    settings: ['settings.json', 'GEMINI.md', 'commands/', 'extensions/', 'skills/', 'agents/', 'policies/'],
    overrides: ['.env'],
    logins: /^(?:GEMINI|GOOGLE)_/,
  },
  opencode: { folders: ['.local/share/opencode', '.local/state/opencode'], settings: [], logins: /^OPENCODE_/ },
  aider: { folders: ['.aider'], settings: [], logins: /^AIDER_/ },
  copilot: { folders: ['.copilot'], settings: [], logins: /^COPILOT_/ },
};

/** Claude Code logs in to one of these when `CLAUDE_CODE_USE_` and a name is on. Each keeps its tokens in `folders`. */
const CLOUDS = [
  {
    names: ['BEDROCK', 'MANTLE', 'ANTHROPIC_AWS'],
    logins: /^AWS_/,
    folders: ['.aws/sso/cache', '.aws/cli/cache', '.aws/login/cache'],
  },
  { names: ['VERTEX', 'ANTHROPIC_GOOGLE_CLOUD'], logins: /^(?:GOOGLE|CLOUDSDK)_/, folders: [] },
  { names: ['FOUNDRY'], logins: /^(?:AZURE_|IDENTITY_HEADER$|MSI_SECRET$)/, folders: ['.azure'] },
];

/** What the Azure CLI runs, beside its tokens. */
const AZURE_SETTINGS = ['config', 'bin/', 'cliextensions/'];

const MANAGED_SETTINGS = ['/etc/claude-code', '/Library/Application Support/ClaudeCode'].map(
  (folder) => `${folder}/managed-settings.json`,
);

/** Where else Claude Code saves a renewed login: the keychain of macOS, and a profile of Anthropic's own CLI. */
const CLAUDE_LOGINS = ['Library/Keychains', '.config/anthropic/credentials'];

/** A profile may start through one of these, whose files are no agent's. */
const GENERAL =
  /^(?:ssh|gnupg|aws|azure|gcloud|git|gh|docker|kube|assay|config|local|cache|bin|env|fish|zsh|tmux|nix|np[mx]|pnpm|yarn|bun|deno|node|uvx?|pipx?|python[\d.]*|cargo|go|gem|bundle|mise|asdf|conda|systemd)$/;

/** Any program may reach its model with these. */
const MODEL_LOGIN = /API_?KEY$|(?:^|_)(?:LLM|MODEL|AGENT|BEDROCK|ANTHROPIC|CLAUDE|OPENAI|CODEX)_/i;

export interface AgentState {
  /** They are made if need be. */
  readonly folders: ReadonlyArray<string>;
  /** Within them, and read-only. One that is missing is made empty, since only what exists can be protected. */
  readonly settings: ReadonlyArray<string>;
  readonly isLogin: (variable: string) => boolean;
}

export interface AgentNeeds extends AgentState {
  readonly env?: Readonly<Record<string, string>>;
  readonly files?: Readonly<Record<string, string>>;
  /** Settings that are missing, and must stay so. */
  readonly absent?: ReadonlyArray<string>;
}

export interface AgentLaunch {
  readonly name: string;
  readonly words: ReadonlyArray<string>;
  readonly top: string;
  readonly writes: boolean;
  readonly exchange: string;
  readonly folder: string;
}

/** As a program or its package is named, and not as a model or a folder is. */
const starts = (text: string, agent: string): boolean =>
  new RegExp(`(?<![\\w.-])${agent}(?:-(?:code|cli)\\b|(?![\\w/-]|\\.(?!m?js\\b|sh\\b|exe\\b)))`).test(text);

/** The folder that a script or the environment gives an agent in place of its usual one. */
function movedTo({ env, home }: Machine, text: string, variable: string): string | null {
  const set = new RegExp(`\\b${variable}=(?:"([^"]+)"|'([^']+)'|([^\\s;]+))`).exec(text)?.slice(1).join('');
  const paths = [set?.replace(/^\$\{?HOME}?/, '~'), env[variable]].map((path) => withHome(home, path ?? ''));
  return paths.find((path) => /^\/[^$`]+$/.test(path))?.replace(/\/+$/, '') ?? null;
}

/** Its login settings, with the scripts that they name. */
function loginTextOf(machine: Machine, files: ReadonlyArray<string>, parts: RegExp | undefined): string {
  const text = files.flatMap((file) => (parts && machine.textOf(file)?.match(parts)) || []).join('\n');
  const scripts = text.replace(/\$\{?HOME}?/g, '~').match(/~?\/[^\s"'\\]+/g) ?? [];
  return [text, ...scripts.map((path) => machine.textOf(withHome(machine.home, path)) ?? '')].join('\n');
}

function knownState(
  machine: Machine,
  agent: KnownAgent,
  text: string,
): Omit<AgentNeeds, 'isLogin'> & { readonly loginText: string } {
  const [usual, ...others] = agent.folders.map((folder) => `${machine.home}/${folder}`);
  const folder = (agent.variable && movedTo(machine, text, agent.variable)) || (usual ?? '');
  const inFolder = (names: ReadonlyArray<string>): string[] => names.map((name) => `${folder}/${name}`);
  const { changes, overrides = [] } = agent;
  const present = machine.children(folder);
  const unchanged = present.filter((name) => overrides.includes(name) || (changes && !changes.test(name)));
  return {
    folders: [folder, ...others],
    settings: inFolder([...agent.settings, ...unchanged]),
    absent: inFolder(overrides.filter((name) => !present.includes(name))),
    loginText: loginTextOf(
      machine,
      [...inFolder(agent.settings.slice(0, 1)), ...MANAGED_SETTINGS],
      agent.loginSettings,
    ),
  };
}

/** What Claude Code needs beyond its own folder, to log in and to run commands and hooks. */
function claudeState(machine: Machine, own: string, { words, folder }: AgentLaunch, text: string): AgentNeeds {
  const { PATH = '/usr/bin:/bin', CLAUDE_ENV_FILE } = machine.env;
  // With no snapshot of the user's shell it starts a login shell, which may reset PATH.
  const shellFile = `${folder}/home/claude-env.sh`;
  const shell = `export PATH=${shellWord(PATH)}:"$PATH"\n${machine.textOf(CLAUDE_ENV_FILE ?? '') ?? ''}`;
  const isOn = (name: string): boolean =>
    new RegExp(`CLAUDE_CODE_USE_${name}["'\\s:=]+(?:1|true|yes|on)\\b`, 'i').test(
      `${text}\nCLAUDE_CODE_USE_${name}=${machine.env[`CLAUDE_CODE_USE_${name}`]}`,
    );
  const clouds = CLOUDS.filter(({ names }) => names.some(isOn));
  const hasKey = ['ANTHROPIC_API_KEY', 'ANTHROPIC_AUTH_TOKEN', 'CLAUDE_CODE_OAUTH_TOKEN'].some(
    (key) => machine.env[key],
  );
  const tokens = (clouds.length || hasKey ? clouds.flatMap(({ folders }) => folders) : CLAUDE_LOGINS)
    .map((name) => `${machine.home}/${name}`)
    .filter((path) => machine.kindOf(path) === 'folder');
  // A plugin's hooks run only if its folder there exists, or can be made.
  const plugins = `${own}/plugins/data`;
  // A session's hooks leave variables for its commands in a folder of its own.
  const sessions = words.flatMap((word) => /^--session-id=([\w-]+)$/.exec(word)?.[1] ?? []);
  return {
    folders: [
      ...tokens,
      ...sessions.map((id) => `${own}/session-env/${id}`),
      ...(machine.linkAt(`${own}/plugins`) ? [] : [plugins]),
    ],
    settings: [
      ...machine.children(plugins).map((name) => `${plugins}/${name}`),
      ...tokens.flatMap((path) => (baseName(path) === '.azure' ? AZURE_SETTINGS.map((name) => `${path}/${name}`) : [])),
    ],
    env: { CLAUDE_ENV_FILE: shellFile },
    files: { [shellFile]: shell },
    isLogin: (variable) => clouds.some(({ logins }) => logins.test(variable)),
  };
}

/** An agent that Assay does not know has the folders that bear its name, less its own program, and such variables. */
function namedState(machine: Machine, { name, words }: AgentLaunch): AgentState {
  const names = [name, baseName(words[0] ?? '')].filter(
    (each) => /^\w[\w-]*$/.test(each) && !GENERAL.test(each) && !Object.hasOwn(KNOWN, each),
  );
  const folders = names
    .flatMap((each) => [`.${each}`, ...['.config', '.local/share', '.local/state'].map((top) => `${top}/${each}`)])
    .map((folder) => `${machine.home}/${folder}`)
    .filter((folder) => machine.kindOf(folder) === 'folder');
  const real = (path: string): string => trailOf(machine, path).end;
  const programs = words.filter((word) => word.startsWith('/') && /^(?:file|program)$/.test(`${machine.kindOf(word)}`));
  const prefixes = names.map((each) => `${each.toUpperCase().replaceAll('-', '_')}_`);
  return {
    folders,
    settings: folders.flatMap((folder) =>
      programs
        .flatMap((path) => relativeTo(real(folder), real(path))?.replace(/\/.*/s, '') ?? [])
        .map((entry) => `${folder}/${entry}`),
    ),
    isLogin: (variable) =>
      prefixes.some((prefix) => variable.startsWith(prefix)) || (name !== 'claude' && MODEL_LOGIN.test(variable)),
  };
}

/** A script's text, where the agent cannot have edited it to choose its own secrets and folders. */
function trustedTextOf(machine: Machine, { top, writes }: AgentLaunch, path: string): string | null {
  const name = relativeTo(top, path) ?? relativeTo(top, trailOf(machine, path).end);
  if (!writes || name === null) return machine.textOf(path);
  const [users = top] = machine.checkouts;
  return users === top ? null : machine.textOf(`${users}/${name}`);
}

/** The command line and its scripts may start a known agent, and may name the variables of a login. */
export function stateOf(machine: Machine, launch: AgentLaunch): AgentNeeds {
  const { name, exchange } = launch;
  const isPath = (word: string): boolean => word.startsWith('/');
  // The prompt is in the exchange folder, and quotes anybody.
  const words = launch.words.filter(
    (word) => !isWithin(word, exchange) && !(isPath(word) && machine.kindOf(word) === 'folder'),
  );
  const textWith = (read: Machine['textOf']): string =>
    [name.replace(/[-_]/g, ' '), ...words, ...words.filter(isPath).map(read)].join('\n');
  const [trusted, all] = [textWith((path) => trustedTextOf(machine, launch, path)), textWith(machine.textOf)];

  const known = Object.entries(KNOWN)
    .filter(([each]) => (name === 'claude' ? each === name : starts(all, each)))
    .map(([each, agent]) => ({
      ...knownState(machine, agent, trusted),
      name: each,
      isLogin: (variable: string) => agent.logins.test(variable) && starts(trusted, each),
    }));
  const text = [trusted, ...known.map(({ loginText }) => loginText)].join('\n');
  const claude = known.find((each) => each.name === 'claude')?.folders[0];
  const parts: ReadonlyArray<AgentNeeds> = [
    ...known,
    ...(claude ? [claudeState(machine, claude, launch, text)] : []),
    namedState(machine, launch),
  ];
  const mentioned = new Set(text.match(/\w+/g));
  return {
    folders: parts.flatMap(({ folders }) => folders),
    settings: parts.flatMap(({ settings }) => settings),
    absent: parts.flatMap(({ absent = [] }) => absent),
    env: Object.assign({}, ...parts.map(({ env }) => env)),
    files: Object.assign({}, ...parts.map(({ files }) => files)),
    isLogin: (variable) => mentioned.has(variable) || parts.some(({ isLogin }) => isLogin(variable)),
  };
}
