// What a check, a Setup command or an agent may reach. Each sandbox turns this into its own terms.

import { isSecretVariable } from '../redact/known.ts';
import type { Grants } from '../spec/work-spec.ts';
import { foldersOf, isWithin, parentOf, relativeTo } from '../tree.ts';
import { type AgentNeeds, type AgentState, stateOf } from './agent-state.ts';
import { hideTheWork, withoutSources } from './blind.ts';
import { FORGE_TOKENS, forgeLoginsOn } from './forge-logins.ts';
import { emptySubmodulesIn, filterScriptsIn, gitFoldersIn } from './git-programs.ts';
import { type Stores, storesFor } from './stores.ts';
import {
  isPackageToken,
  loginsInToolchains,
  SETTINGS_VARIABLES,
  settingsFor,
  toolchainsOf,
  userPath,
} from './tools.ts';
import { type Machine, type PathRule, type SymbolicLink, trailOf, View, withHome } from './view.ts';

/** The grants, with the workflow's `network`. */
export interface Access extends Grants {
  readonly network: boolean;
}

export interface SandboxSite {
  readonly access: Access;
  /** The top of the checkout or the room in which it works. */
  readonly top: string;
  /** A folder for its private home and temporary files, which nothing else that is running uses. */
  readonly folder: string;
}

export interface CommandRequest extends SandboxSite {
  readonly purpose: 'check' | 'setup';
  /** A clean room has a repository of its own, and a cache that no agent can write. */
  readonly isClean: boolean;
  /** What it needs of the folders that are hidden. */
  readonly read: ReadonlyArray<string>;
  /** The texts of the project's package-manager settings, from a commit that no agent wrote. */
  readonly settings: ReadonlyArray<string>;
}

export interface AgentSandboxRequest extends SandboxSite {
  readonly purpose: 'agent';
  readonly name: string;
  /** Its command line, with the files that it names as absolute paths. */
  readonly words: ReadonlyArray<string>;
  /** Whether it may change the files under `top`. */
  readonly writes: boolean;
  /** It must not see the work's files, and has a cache of its own, since a shared one holds what was built of them. */
  readonly isBlind?: boolean;
  readonly exchange: string;
  /** It confines its own commands, and so needs no state and no network from this policy. */
  readonly hasOwnSandbox: boolean;
}

export type SandboxRequest = CommandRequest | AgentSandboxRequest;

export interface Policy {
  /** Outer paths first. What none covers can be read, and not written. */
  readonly rules: ReadonlyArray<PathRule>;
  /** The places that a blind agent must not read, but for what a deeper rule shows. */
  readonly unseen?: ReadonlyArray<string>;
  /** The user's logins to forges, which the rules hide too. */
  readonly logins?: ReadonlyArray<string>;
  /** Links in hidden folders that must still lead where they do. */
  readonly links: ReadonlyArray<SymbolicLink>;
  /** For some hidden files, a text that may be shown in their place. */
  readonly copies: Readonly<Record<string, string>>;
  /** Laid over the environment. `null` unsets. */
  readonly env: Readonly<Record<string, string | null>>;
  /** The variables that are unset because they hold a secret. */
  readonly withheld: ReadonlyArray<string>;
  /** It shares the host's network. Otherwise it has a loopback of its own, on which `ports` are the host's. */
  readonly network: boolean;
  readonly ports: ReadonlyArray<number>;
  /** Its private folders. For an agent, `home` is not `HOME`, and only holds what its tools keep. */
  readonly home: string;
  readonly tmp: string;
  readonly cache: string;
  /** What must be in those before it starts. */
  readonly contents: Contents;
  /** What must be there to be protected. A folder has a closing slash. */
  readonly placeholders: ReadonlyArray<string>;
  /** An agent's settings that must stay as they are, and that no rule can cover. */
  readonly kept: ReadonlyArray<KeptSetting>;
}

/** A link or, with a `target` of `null`, a place where nothing may be. */
export interface KeptSetting {
  readonly path: string;
  readonly target: string | null;
}

export interface Contents {
  readonly folders: ReadonlyArray<string>;
  /** `null` is a file that must not be there. */
  readonly files: Readonly<Record<string, string | null>>;
  readonly links: ReadonlyArray<SymbolicLink>;
}

/** Everybody's files and sockets lie side by side in these. */
export const TEMPORARY: ReadonlyArray<string> = ['/tmp', '/var/tmp'];

const HOMES = ['/home', '/root', '/Users', '/mnt/c/Users'];

/** Root owns these, and stays their owner in a sandbox. */
const SYSTEM_SECRETS = ['/etc/shadow', '/etc/shadow-', '/etc/gshadow', '/etc/gshadow-', '/etc/ssl/private'];

/** Each leads to a program outside that acts for the user. */
const SOCKET_VARIABLES = [
  ...['SSH_AUTH_SOCK', 'SSH_AGENT_PID', 'GPG_AGENT_INFO', 'DBUS_SESSION_BUS_ADDRESS', 'XDG_RUNTIME_DIR', 'TMUX'],
  ...['DISPLAY', 'WAYLAND_DISPLAY', 'XAUTHORITY', 'GIT_ASKPASS', 'SSH_ASKPASS', 'VSCODE_GIT_IPC_HANDLE'],
];

const PROXIES = /^(?:https?|all|ftp)_proxy$|^npm_config_(?:https_)?proxy$/i;

/** A private home has these in the usual places. */
const HOME_VARIABLES = [
  ...['XDG_DATA_HOME', 'XDG_STATE_HOME', 'GIT_CONFIG_GLOBAL', 'GNUPGHOME', 'PYTHONUSERBASE', 'ASSAY_HOME'],
  ...['BASH_ENV', 'ENV', ...SETTINGS_VARIABLES],
];

/** Where `pip install --user`, `go install` and `cargo install` put programs. */
const INSTALL_FOLDERS = ['.local/bin', 'go/bin', '.cargo/bin'];

/** Many suites commit in scratch repositories. */
const GIT_IDENTITY = '[user]\n\tname = Assay\n\temail = assay@localhost\n';

export const cachesIn = (workspace: string): string => `${workspace}/cache`;

const unset = (names: ReadonlyArray<string>): Record<string, null> =>
  Object.fromEntries(names.map((name) => [name, null]));

/** The socket that a variable names, as `SSH_AUTH_SOCK` and `DOCKER_HOST` do. */
function socketIn(machine: Machine, name: string): ReadonlyArray<string> {
  const path = /^(?:unix:(?:\/\/|path=))?(\/[^,]+)/.exec(machine.env[name] ?? '')?.[1];
  return path && machine.kindOf(path) === 'socket' ? [path] : [];
}

/** A granted variable may end in `*`. */
export const grantsVariable = (names: ReadonlyArray<string>, name: string): boolean =>
  names.some((each) => (each.endsWith('*') ? name.startsWith(each.slice(0, -1)) : each === name));

/** To lay over the environment of an agent or a check that is not confined. */
export const withoutForgeTokens = (grants: Pick<Grants, 'env'> | undefined): Record<string, null> =>
  unset(FORGE_TOKENS.filter((name) => !grantsVariable(grants?.env ?? [], name)));

/** The user's own Python packages stay in reach, while `pip install --user` writes to the private home. */
function pythonUserSites(machine: Machine, home: string): Record<string, string> {
  const base = machine.env.PYTHONUSERBASE ?? `${machine.home}/.local`;
  return Object.fromEntries(
    machine
      .children(`${base}/lib`)
      .filter((name) => /^python[\d.]+t?$/.test(name))
      .map((name) => [`lib/${name}/site-packages`, JSON.stringify(`${base}/lib/${name}/site-packages`)])
      .map(([site, users]) => [`${home}/.local/${site}/user.pth`, `import site; site.addsitedir(${users})\n`]),
  );
}

/** The settings of the repository and its submodules that hold a token, as a clone in CI does, each without it. */
function gitSettingsWithoutLogins(machine: Machine, gitDir = machine.gitDir): Policy['copies'] {
  const text = machine.textOf(`${gitDir}/config`);
  const clean = text
    ?.replace(/(?<=https?:\/\/)[^\s/@"]+@/g, '')
    .replace(/^[ \t]*(?:extraheader|helper)[ \t]*=.*$/gim, '');
  // A submodule's name may have slashes, so its folder may lie deeper.
  const inner = text === null ? gitDir : `${gitDir}/modules`;
  const folders = machine.children(inner).map((name) => `${inner}/${name}`);
  return Object.assign(
    clean && clean !== text ? { [trailOf(machine, `${gitDir}/config`).end]: clean } : {},
    ...folders.filter((folder) => !machine.linkAt(folder)).map((folder) => gitSettingsWithoutLogins(machine, folder)),
  );
}

/** What sets a check or Setup apart from an agent, or the reverse. */
interface PolicyPart {
  readonly env: Policy['env'];
  readonly files: Contents['files'];
  readonly links: Contents['links'];
  readonly state: AgentState;
  readonly copies?: Policy['copies'];
  readonly unseen?: Policy['unseen'];
  readonly kept?: Policy['kept'];
}

function forCommand(machine: Machine, request: CommandRequest, view: View, stores: Stores, cache: string): PolicyPart {
  const { env, gitDir, checkouts } = machine;
  const { top, isClean, access } = request;
  const home = `${request.folder}/home`;
  const isSetup = request.purpose === 'setup';
  const homes = [...HOMES, machine.home, machine.accountHome, machine.assayHome, env.TMPDIR ?? '/tmp'];
  const hostKeys = machine.children('/etc/ssh').flatMap((name) => (name.endsWith('_key') ? `/etc/ssh/${name}` : []));
  for (const path of [...homes, ...checkouts, gitDir, ...SYSTEM_SECRETS, ...hostKeys]) view.hide(path);
  view.set('write', top);
  if (!isClean) view.show(gitDir);
  view.hide(`${gitDir}/assay`);

  const sites = pythonUserSites(machine, home);
  const toolchains = toolchainsOf(machine, checkouts);
  const userSites = Object.keys(sites).length ? [`${env.PYTHONUSERBASE ?? `${machine.home}/.local`}/lib`] : [];
  for (const path of [...toolchains, ...userSites, ...stores.readable, ...request.read]) view.show(path);
  const copies = isClean ? {} : gitSettingsWithoutLogins(machine);
  for (const path of [...Object.keys(copies), ...(isSetup ? [] : loginsInToolchains(machine))]) view.hide(path);

  // What is named as `~/…` must be there in the private home too. Setup may install beside the user's programs.
  const isInstalledTo = (name: string): boolean =>
    name === '.local/lib' || (isSetup && INSTALL_FOLDERS.some((folder) => isWithin(name, folder)));
  const granted = [...access.read, ...access.write].map((path) => withHome(machine.home, path));
  const links = [...granted, ...toolchains].flatMap((target) => {
    const name = relativeTo(machine.home, target);
    return name && !isInstalledTo(name) && machine.kindOf(target) ? { path: `${home}/${name}`, target } : [];
  });

  const settings = settingsFor(machine, isSetup);
  // It says how to reach private repositories, and may hold a token for that.
  const usersGit = [userPath(machine, '.config/git/config'), env.GIT_CONFIG_GLOBAL ?? `${machine.home}/.gitconfig`];
  const gitSettings = usersGit.map((file) => machine.textOf(file) ?? '').join('\n');
  // A suite may count on the name that `git init` gives the first branch.
  const branch = gitSettings.match(/^[ \t]*defaultBranch[ \t]*=[ \t]*"?[\w./-]+"?/gim)?.at(-1);
  const git = isSetup ? gitSettings : branch ? `[init]\n${branch}\n` : null;
  const inHome = Object.entries({ ...settings, '.config/git/config': git, '.gitconfig': GIT_IDENTITY });
  const referred = [...Object.values(settings), ...request.settings].join('\n').matchAll(/\$\{?(?:env\.)?(\w+)/g);
  const named = new Set([...referred].map(([, name]) => name));
  return {
    env: {
      ...unset(HOME_VARIABLES),
      HOME: home,
      PATH: [env.PATH ?? '/usr/bin:/bin', ...INSTALL_FOLDERS.map((folder) => `${home}/${folder}`)].join(':'),
    },
    files: { ...sites, ...Object.fromEntries(inHome.map(([name, text]) => [`${home}/${name}`, text])) },
    links: [...links, { path: `${home}/.cache`, target: cache }],
    copies,
    state: { folders: [], settings: [], isLogin: (name) => isSetup && (isPackageToken(name) || named.has(name)) },
  };
}

const NO_STATE: AgentState = { folders: [], settings: [], isLogin: () => false };

/** Makes an agent's settings read-only, with the way to each. Gives the parts of those ways that no rule can cover. */
function protectSettings(machine: Machine, view: View, { settings, absent = [] }: AgentNeeds): Policy['kept'] {
  const paths = settings.map((setting) => setting.replace(/\/$/, ''));
  for (const path of paths) view.set('read', path, machine.linkAt(path) === null);
  const isOpen = (path: string): boolean => view.accessTo(parentOf(path)) === 'write';
  const steps = [...paths.filter((path) => machine.linkAt(path)), ...absent].flatMap((path): KeptSetting[] => {
    const { end, links } = trailOf(machine, path);
    // A folder with a rule of its own cannot be moved aside for another.
    for (const folder of [end, ...links.map((link) => link.path)].flatMap(foldersOf)) {
      if (isOpen(folder) && view.accessTo(folder) === 'write') view.set('write', folder);
    }
    return machine.kindOf(end) || machine.linkAt(end) ? [...links] : [...links, { path: end, target: null }];
  });
  return [...new Map(steps.map((step) => [step.path, step])).values()].filter(({ path }) => isOpen(path));
}

function forAgent(machine: Machine, request: AgentSandboxRequest, view: View): PolicyPart {
  const { top, words, hasOwnSandbox } = request;
  const home = `${request.folder}/home`;
  // Its temporary folder is its own, but the project or the agent itself may lie in the shared one.
  const { gitDir, assayHome, node, env } = machine;
  const named = Object.values(env).flatMap((value) => value?.split(':') ?? []);
  for (const path of [top, gitDir, assayHome, machine.home, node, ...machine.checkouts, ...words, ...named]) {
    const outermost = /^(?:\/private)?(?:\/var)?\/tmp\/[^/]+/.exec(path)?.[0];
    if (outermost && machine.kindOf(path) !== 'socket') view.show(outermost);
  }
  const unseen = request.isBlind ? hideTheWork(machine, view, words, hasOwnSandbox) : undefined;
  const tools = toolchainsOf(machine, machine.checkouts);
  for (const path of ['/run/secrets', '/run/media', top, ...(unseen ? withoutSources(machine, tools) : tools)])
    view.show(path);
  if (request.writes) view.set('write', top);
  view.set('write', request.exchange, true);

  const state: AgentNeeds = hasOwnSandbox ? NO_STATE : stateOf(machine, request);
  for (const folder of state.folders) view.set('write', folder, true);
  const kept = protectSettings(machine, view, state);
  for (const path of machine.sockets()) {
    if (state.folders.some((folder) => isWithin(path, folder))) view.hide(path);
  }
  // Cargo and Gradle keep their settings beside their stores, so they are given a home of their own.
  const links = ['.cargo', '.gradle'].flatMap((tool) =>
    machine
      .children(userPath(machine, tool))
      .filter((file) => /^(?:config|credentials|gradle\.properties|init\.)/.test(file))
      .map((file) => ({ path: `${home}/${tool}/${file}`, target: userPath(machine, `${tool}/${file}`) })),
  );
  // Installing is an agent's daily work, and it can read the package managers' files in any case.
  const isLogin = (variable: string): boolean =>
    !request.access.agents || state.isLogin(variable) || isPackageToken(variable);
  return { env: state.env ?? {}, files: state.files ?? {}, links, state: { ...state, isLogin }, unseen, kept };
}

export function policyOf(machine: Machine, request: SandboxRequest): Policy {
  const { access, top, folder, purpose } = request;
  const [home, tmp] = [`${folder}/home`, `${folder}/tmp`];
  const [ofRooms, ofCheckouts] = [`${cachesIn(machine.workspace)}/rooms`, `${cachesIn(machine.workspace)}/checkouts`];
  const isClean = purpose !== 'agent' && request.isClean;
  const shared = isClean ? ([ofRooms] as const) : ([ofCheckouts, ofRooms] as const);
  const caches = purpose === 'agent' && request.isBlind ? ([`${folder}/cache`] as const) : shared;
  const [cache] = caches;
  const network = access.network || purpose === 'setup' || (purpose === 'agent' && !request.hasOwnSandbox);
  const stores = storesFor(machine, {
    caches,
    home,
    top,
    isOnline: network,
    isSetup: purpose === 'setup',
    isAgent: purpose === 'agent',
  });

  const view = new View(machine);
  for (const path of [...TEMPORARY, '/run', machine.env.XDG_RUNTIME_DIR ?? '/run']) view.hide(path);
  view.show('/etc/resolv.conf');
  const part =
    purpose === 'agent' ? forAgent(machine, request, view) : forCommand(machine, request, view, stores, cache);
  for (const path of [home, tmp, cache]) view.set('write', path, true);

  // A socket takes calls even where nothing may be written.
  const sockets = [
    ...machine.sockets(),
    ...[...SOCKET_VARIABLES, 'DOCKER_HOST'].flatMap((name) => socketIn(machine, name)),
  ];
  for (const path of sockets) if (machine.kindOf(path) === 'socket' && view.accessTo(path) === 'read') view.hide(path);

  const names = Object.keys(machine.env);
  const granted = names.filter((name) => grantsVariable(access.env, name));
  const grant = (paths: ReadonlyArray<string>): string[] => paths.map((path) => withHome(machine.home, path));
  for (const path of [...grant(access.read), ...granted.flatMap((name) => socketIn(machine, name))]) view.show(path);
  for (const path of grant(access.write)) view.set('write', path);

  // However wide a grant or a checkout is, it gives away none of these unless it names them.
  const isNamed = (path: string): boolean => grant([...access.read, ...access.write]).some((it) => isWithin(it, path));
  const logins = forgeLoginsOn(machine).filter((path) => machine.kindOf(path) && !isNamed(path));
  for (const path of logins) view.hide(path);
  const writes = purpose !== 'agent' || request.writes;
  const others = [...machine.checkouts, top].filter((path) => path !== top || !writes);
  const scripts = writes ? filterScriptsIn(machine, top) : [];
  // A folder with a rule of its own cannot be moved aside for another.
  for (const folder of scripts.flatMap(({ folders }) => folders)) {
    if (view.accessTo(folder) === 'write' && !machine.linkAt(folder)) view.set('write', folder);
  }
  const ofGit = [
    ...(isClean ? [] : gitFoldersIn(machine, top)),
    ...(purpose === 'agent' ? emptySubmodulesIn(machine, top) : []),
    ...scripts.map(({ file }) => file),
  ];
  for (const path of [...others, ...ofGit, machine.gitDir, machine.assayHome]) {
    if (!grant(access.write).includes(path)) view.protect(path);
  }

  const isKept = (name: string): boolean =>
    granted.includes(name) || (part.state.isLogin(name) && (purpose === 'setup' || !FORGE_TOKENS.includes(name)));
  const isSecret = (name: string): boolean =>
    SOCKET_VARIABLES.includes(name) || isSecretVariable(name, machine.env[name] ?? '');
  const withheld = names.filter((name) => isSecret(name) && !isKept(name));
  const proxies = network ? [] : names.filter((name) => PROXIES.test(name) && !granted.includes(name));
  const temporary = { TMPDIR: tmp, TMP: null, TEMP: null };
  // A store's variable may be built on the user's own, which may hold a secret.
  const ofStores = Object.entries(stores.env).filter(
    ([name, value]) => !withheld.includes(name) || !isSecretVariable(name, value ?? ''),
  );
  return {
    rules: view.rules,
    ...(part.unseen && { unseen: part.unseen }),
    ...(logins.length > 0 && { logins: logins.map((path) => trailOf(machine, path).end) }),
    links: view.links,
    copies: part.copies ?? {},
    env: { ...unset([...withheld, ...proxies]), ...part.env, ...temporary, ...Object.fromEntries(ofStores) },
    withheld,
    network,
    ports: access.ports,
    home,
    tmp,
    cache,
    contents: { folders: stores.folders, files: part.files, links: [...part.links, ...stores.links] },
    placeholders: [...part.state.folders.map((path) => `${path}/`), ...part.state.settings],
    kept: part.kept ?? [],
  };
}
