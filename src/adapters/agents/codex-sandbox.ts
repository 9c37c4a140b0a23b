import * as path from 'node:path';
import type { Policy } from '../../core/sandbox/policy.ts';
import { shellWord } from '../../core/shell/quote.ts';
import { mayWrite } from '../../core/spec/config.ts';
import { isWithin } from '../../core/tree.ts';
import type { AgentRequest } from '../../services/agent.ts';
import type { Environment } from '../process/environment.ts';
import { pipeRelayCommand } from './codex-ports.ts';

/** `private` has a loopback and nothing more. `none` refuses socket calls, which Node also needs for child processes. */
export type CommandNetwork = 'open' | 'private' | 'none';

export interface CodexSandbox extends Required<Pick<AgentRequest, 'role' | 'cwd' | 'top' | 'exchange'>> {
  /** The user's home folder, and Codex's own. */
  readonly home: string | null;
  readonly state: string | null;
  readonly policy: Policy;
  /** The environment of Codex itself. */
  readonly env: Environment;
  readonly network: CommandNetwork;
  /** The paths of the policy that are sockets. */
  readonly sockets: ReadonlyArray<string>;
  /** Names the permission profile. Codex merges tables across its files, so none of them may know the name. */
  readonly name: string;
}

type Toml = string | boolean | ReadonlyArray<string> | { readonly [key: string]: Toml };

const inline = (value: Toml): string =>
  typeof value !== 'object' || Array.isArray(value)
    ? JSON.stringify(value)
    : `{${Object.entries(value).map(([key, each]) => `${JSON.stringify(key)}=${inline(each)}`)}}`;

/** An override for this run alone. */
export const setting = (key: string, value: Toml): string[] => ['-c', `${key}=${inline(value)}`];

const table = (keys: ReadonlyArray<string>, value: string): Record<string, string> =>
  Object.fromEntries(keys.map((key) => [key, value]));

/** Codex gives commands a network of their own only behind its proxy. This one lets nothing through. */
const closedProxy = (sockets: ReadonlyArray<string>): Toml => ({
  enabled: true,
  // A denial beats whatever a file allows. Codex takes no bare `*` here.
  domains: { '?*': 'deny' },
  allow_local_binding: true,
  dangerously_allow_all_unix_sockets: false,
  dangerously_allow_non_loopback_proxy: false,
  transparent_tcp: false,
  // Only macOS can open single sockets.
  unix_sockets: table(sockets, 'allow'),
});

/** Selects a profile that reads everything, but for what `filesystem` says. */
export const profileArguments = (
  { name, network, sockets }: Pick<CodexSandbox, 'name' | 'network' | 'sockets'>,
  filesystem: Readonly<Record<string, string>> = {},
): string[] => [
  // What a Codex that ignores profiles is left with.
  ...setting('sandbox_mode', ':workspace_roots' in filesystem ? 'workspace-write' : 'read-only'),
  ...setting('sandbox_workspace_write.network_access', network === 'open'),
  ...setting('default_permissions', name),
  ...setting(`permissions.${name}`, {
    filesystem: { ':root': 'read', ...filesystem },
    network: { enabled: network !== 'none' },
  }),
  ...(network === 'private' ? setting('features.network_proxy', closedProxy(sockets)) : []),
];

/** Codex keeps these read-only in a writable folder, and puts an empty one there while a command runs. */
const GUARDED = ['.git', '.codex', '.agents', '.aws'];
const SHARED_TMP = process.platform === 'darwin' ? '/private/tmp' : '/tmp';

/** A profile reads such a path as a pattern, which it takes only in a denial. */
const isPattern = (file: string): boolean => /[*?[\]]/.test(file);

/** `cwd` and each folder above it, up to `top`. */
const upTo = (top: string, cwd: string): string[] =>
  cwd !== top && isWithin(cwd, top) ? [cwd, ...upTo(top, path.dirname(cwd))] : [cwd];

/** Where an executor may write, besides `cwd`. */
interface Writing {
  /** Folders whose guarded ones stay read-only. */
  readonly roots: ReadonlyArray<string>;
  /** For the profile. */
  readonly entries: Readonly<Record<string, string>>;
}

function writing({ role, cwd, top, exchange, home, state, policy, sockets }: CodexSandbox): Writing {
  // Each of these may hold a `.codex` that the next turn would obey. A root cannot be swapped for another folder either.
  const checkout = upTo(top, cwd);
  const pathsTo = (access: 'read' | 'write'): string[] =>
    policy.rules.flatMap((rule) => (rule.access === access ? rule.path : []));
  const own = state ? [exchange, state] : [exchange];
  const kept = [...pathsTo('read'), ...own];
  // Codex has no private /tmp to give. One that holds the project or a home is likely to hold more of value.
  const isTmpShared = role === 'executor' && ![top, home, ...own].some((file) => file?.startsWith(`${SHARED_TMP}/`));
  const writable = [...(isTmpShared ? [SHARED_TMP] : []), ...pathsTo('write')].filter(
    (file) =>
      ![...checkout, ...own, ...sockets].includes(file) &&
      !kept.some((inner) => isPattern(inner) && isWithin(inner, file)),
  );
  // A `.git` in /tmp would be obeyed in every folder below it.
  const isRoot = (file: string): boolean => file === SHARED_TMP || isPattern(file);
  // Naming the guarded folders spares a cache the empty ones, and lets a single file be granted.
  const unguarded = writable.flatMap((file) =>
    isRoot(file) ? [] : ['', ...GUARDED].map((name) => path.join(file, name)),
  );
  const carvedOut = kept.filter(
    (file) => !isPattern(file) && [top, ...writable].some((outer) => isWithin(file, outer)),
  );
  return {
    roots: [...checkout.slice(1), ...writable.filter(isRoot)],
    entries: { ...table([':workspace_roots', ...unguarded], 'write'), ...table(carvedOut, 'read') },
  };
}

/** Denies what the policy hides from an examiner, less what it shows there. */
function unseenBy({ policy: { rules, unseen = [] } }: CodexSandbox): Record<string, string> {
  const inside = rules.filter((rule) => unseen.some((place) => isWithin(rule.path, place)));
  const denied = inside.flatMap((rule) => (rule.access === 'none' && rule.isFolder ? rule.path : []));
  const shown = inside.flatMap((rule) => (rule.access === 'none' || isPattern(rule.path) ? [] : rule.path));
  return { ...table(shown, 'read'), ...table(denied, 'deny') };
}

/** Codex ends a whole command at its first request to the proxy, be it npm's look for an update. */
const FORGET_PROXY = `unset NODE_USE_ENV_PROXY $(awk 'BEGIN { for (name in ENVIRON) if (ENVIRON[name] != "" &&
  (ENVIRON[name] == ENVIRON["HTTP_PROXY"] || ENVIRON[name] == ENVIRON["ALL_PROXY"])) print name }')`;

/** Named so that zsh finds it too. */
export const startupPath = (exchange: string): string => path.join(exchange, 'shell', '.zshenv');

/** Codex's proxy cannot tell ports apart, and each command has a loopback of its own. On macOS they share the host's. */
export const relayedPorts = ({ network, policy }: CodexSandbox): ReadonlyArray<number> =>
  network === 'private' && process.platform === 'linux' ? policy.ports : [];

/** What bash or zsh runs before each command, for what Codex's settings cannot say. No limit rests on it. */
export function startupScript(sandbox: CodexSandbox): string {
  const { BASH_ENV = null, ZDOTDIR = null } = sandbox.env;
  const lines = Object.entries({ BASH_ENV, ZDOTDIR, ...sandbox.policy.env })
    .filter(([name]) => /^[A-Za-z_]\w*$/.test(name))
    .map(([name, value]) => (value === null ? `unset ${name}` : `export ${name}=${shellWord(value)}`));
  if (sandbox.network === 'private') lines.unshift(FORGET_PROXY);
  const ports = relayedPorts(sandbox);
  if (ports.length) lines.push(pipeRelayCommand(sandbox.exchange, ports));
  return `${lines.join('\n')}\n`;
}

/** Codex takes the account's shell, and has no setting for another. Only the model can make `sh` read the script. */
export const startupAdvice = ({ role, exchange }: CodexSandbox, shell: string): string =>
  mayWrite(role) && path.basename(shell) === 'sh'
    ? `\n\nBegin each shell command with \`. ${shellWord(startupPath(exchange))};\`. Without that, the project's tests may lack their ports and caches.\n`
    : '';

/** Only commands get the variables. Hooks and MCP servers run unconfined, and must not use a cache that commands write. */
function environmentArguments({ exchange, policy, env }: CodexSandbox, sharesTmp: boolean): string[] {
  const startup = startupPath(exchange);
  const shown = Object.entries(policy.env)
    // Any value but a path may hold a password, and a command line is public. Those are left to the start-up script.
    .filter(([name, value]) => (value === null ? name in env : path.isAbsolute(value)))
    // So is this. Codexes agree through TMPDIR on who removes the empty folders in /tmp, or fail each other's commands.
    .filter(([name]) => name !== 'TMPDIR' || !sharesTmp);
  return [
    // A login shell would replace PATH, and export again what was withheld.
    ...setting('allow_login_shell', false),
    ...setting('features.shell_snapshot', false),
    // Secrets are emptied, since a list of names to exclude would replace the user's own.
    ...setting('shell_environment_policy.set', {
      ...Object.fromEntries(shown.map(([name, value]) => [name, value ?? ''])),
      BASH_ENV: startup,
      ZDOTDIR: path.dirname(startup),
    }),
  ];
}

/** The arguments of `codex exec` that hold its commands to the policy. */
export function sandboxArguments(sandbox: CodexSandbox): string[] {
  const { role, exchange } = sandbox;
  const { roots, entries }: Writing = mayWrite(role) ? writing(sandbox) : { roots: [], entries: {} };
  const denied = [path.join(exchange, 'denied'), ...(sandbox.policy.logins ?? [])];
  return [
    ...roots.map((root) => `--add-dir=${root}`),
    // A command that one of the user's rules allows runs outside the sandbox, unless the profile denies some path.
    ...profileArguments(sandbox, { ...unseenBy(sandbox), ...entries, ...table(denied, 'deny') }),
    ...environmentArguments(sandbox, roots.includes(SHARED_TMP)),
  ];
}
