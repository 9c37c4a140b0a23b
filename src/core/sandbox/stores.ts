// Caches and package stores. Nothing confined writes to the user's, so each tool is pointed at one that Assay keeps.
import { parentOf } from '../tree.ts';
import { userPath } from './tools.ts';
import { type Machine, type SymbolicLink, trailOf, withHome } from './view.ts';

/** Plain caches, by the variable that moves each. A tool that misses in one only has more to do. */
const CACHES: Readonly<Record<string, string>> = {
  npm_config_cache: 'npm',
  YARN_CACHE_FOLDER: 'yarn',
  YARN_GLOBAL_FOLDER: 'yarn-berry',
  PNPM_HOME: 'pnpm-home',
  BUN_INSTALL_CACHE_DIR: 'bun',
  DENO_DIR: 'deno',
  PIP_CACHE_DIR: 'pip',
  UV_CACHE_DIR: 'uv',
  POETRY_CACHE_DIR: 'pypoetry',
  GOCACHE: 'go-build',
  GOMODCACHE: 'go-mod',
  CCACHE_DIR: 'ccache',
  SCCACHE_DIR: 'sccache',
  COMPOSER_CACHE_DIR: 'composer',
  NUGET_PACKAGES: 'nuget',
};

/** A folder of large downloads that never change. Assay's has a link to each of the user's, `depth` folders down. */
interface Downloads {
  readonly variable: string | null;
  /** In Assay's cache. */
  readonly name: string;
  readonly usual: ReadonlyArray<string>;
  readonly depth: number;
}

const cached = (variable: string | null, name: string, depth: number): Downloads => ({
  variable,
  name,
  usual: [`~/.cache/${name}`, `~/Library/Caches/${name}`],
  depth,
});

const DOWNLOADS: ReadonlyArray<Downloads> = [
  cached('PLAYWRIGHT_BROWSERS_PATH', 'ms-playwright', 1),
  cached('PUPPETEER_CACHE_DIR', 'puppeteer', 2),
  cached('CYPRESS_CACHE_FOLDER', 'Cypress', 1),
  cached('COREPACK_HOME', 'node/corepack', 3),
  cached('HF_HUB_CACHE', 'huggingface/hub', 1),
  cached(null, 'node-gyp', 1),
  { variable: 'UV_PYTHON_INSTALL_DIR', name: 'uv-python', usual: ['~/.local/share/uv/python'], depth: 1 },
  { variable: null, name: 'm2-wrapper/dists', usual: ['~/.m2/wrapper/dists'], depth: 2 },
];

export interface StoreRequest {
  /** The cache that may be written, and then others of Assay's that may be read. */
  readonly caches: readonly [own: string, ...others: string[]];
  /** A private folder in which tools keep their settings and locks. */
  readonly home: string;
  readonly top: string;
  readonly isOnline: boolean;
  readonly isSetup: boolean;
  /** An agent keeps the user's home folder. */
  readonly isAgent: boolean;
}

export interface Stores {
  readonly env: Readonly<Record<string, string | null>>;
  /** The user's own, to be read. */
  readonly readable: ReadonlyArray<string>;
  /** To make in the cache, and in the private home. */
  readonly folders: ReadonlyArray<string>;
  readonly links: ReadonlyArray<SymbolicLink>;
}

const isFilled = ({ children }: Machine, folder: string): boolean => children(folder).length > 0;

const entriesDown = (machine: Machine, folder: string, depth: number): ReadonlyArray<string> =>
  machine
    .children(folder)
    .filter(
      (name) => !name.startsWith('.') && !name.startsWith('__') && machine.kindOf(`${folder}/${name}`) === 'folder',
    )
    .flatMap((name) =>
      depth > 1 ? entriesDown(machine, `${folder}/${name}`, depth - 1).map((rest) => `${name}/${rest}`) : name,
    );

function downloads(machine: Machine, { caches: [cache] }: StoreRequest, kind: Downloads): Partial<Stores> {
  const { variable, name, usual, depth } = kind;
  const given = variable && machine.env[variable];
  // Playwright takes 0 to mean the package's own folder.
  if (given && !given.startsWith('/')) return {};
  const users = given || usual.map((path) => withHome(machine.home, path)).find((path) => isFilled(machine, path));
  const entries = users ? entriesDown(machine, users, depth) : [];
  return {
    env: variable ? { [variable]: `${cache}/${name}` } : {},
    readable: users ? [users] : [],
    links: entries.map((entry) => ({ path: `${cache}/${name}/${entry}`, target: `${users}/${entry}` })),
  };
}

/** For a tool that knows one store only. Offline it is the first that holds anything, and else it is Assay's own. */
function storeOf(machine: Machine, { caches, isOnline }: StoreRequest, name: string, users: string): string {
  const all = [...caches.map((cache) => `${cache}/${name}`), users];
  return (!isOnline && all.find((folder) => isFilled(machine, folder))) || `${caches[0]}/${name}`;
}

function cargo(machine: Machine, request: StoreRequest): Partial<Stores> {
  const home = `${request.home}/.cargo`;
  const [cache] = request.caches;
  const stores = ['registry', 'git'].map((name) => ({
    path: `${home}/${name}`,
    target: storeOf(machine, request, `cargo/${name}`, userPath(machine, `.cargo/${name}`)),
  }));
  // Rooms share the store, so they must share its locks.
  const locks = ['.package-cache', '.package-cache-mutate'].map((name) => ({
    path: `${home}/${name}`,
    target: `${cache}/cargo/${name}`,
  }));
  return {
    env: { CARGO_HOME: home, ...(!request.isOnline && { CARGO_NET_OFFLINE: 'true' }) },
    readable: stores.map(({ target }) => target),
    folders: [`${cache}/cargo/registry`, `${cache}/cargo/git`],
    links: [...stores, ...locks],
  };
}

const added = (value: string | undefined, words: string): string => (value ? `${value} ${words}` : words);

function maven(machine: Machine, request: StoreRequest): Partial<Stores> {
  const { env, home } = machine;
  const settings = (machine.textOf(`${home}/.m2/settings.xml`) ?? '').replace(/<!--[\s\S]*?-->/g, '');
  const named = /<localRepository>\s*([^<]+?)\s*</.exec(settings)?.[1]?.replace(/\$\{(?:user\.home|env\.HOME)}/, home);
  const users = /-Dmaven\.repo\.local=(\S+)/.exec(env.MAVEN_OPTS ?? '')?.[1] ?? named ?? `${home}/.m2/repository`;
  const store = storeOf(machine, request, 'maven', users);
  // Maven 3.9 and later also look in the tail.
  const words = [`-Dmaven.repo.local=${store}`, `-Dmaven.repo.local.tail=${users}`];
  // Java does not go by `HOME`, and the settings and toolchains are in the private one.
  if (!request.isAgent) words.push(`-Duser.home=${request.home}`);
  // Maven's script splits its own variable at every space.
  const options: Stores['env'] = words.some((word) => /\s/.test(word))
    ? { JAVA_TOOL_OPTIONS: added(env.JAVA_TOOL_OPTIONS, words.map((word) => `"${word}"`).join(' ')) }
    : { MAVEN_OPTS: added(env.MAVEN_OPTS, words.join(' ')) };
  const wrapper = `${request.caches[0]}/m2-wrapper`;
  return {
    env: { ...options, MAVEN_USER_HOME: `${request.home}/.m2` },
    readable: [users, store],
    folders: [wrapper],
    links: [{ path: `${request.home}/.m2/wrapper`, target: wrapper }],
  };
}

function gradle(machine: Machine, { caches: [cache], home }: StoreRequest): Partial<Stores> {
  const users = userPath(machine, '.gradle/caches');
  const shared = ['caches', 'wrapper', 'jdks'];
  const hasStore = isFilled(machine, `${users}/modules-2`);
  return {
    env: { GRADLE_USER_HOME: `${home}/.gradle`, ...(hasStore && { GRADLE_RO_DEP_CACHE: users }) },
    readable: [`${users}/modules-2`],
    folders: shared.map((name) => `${cache}/gradle/${name}`),
    links: shared.map((name) => ({ path: `${home}/.gradle/${name}`, target: `${cache}/gradle/${name}` })),
  };
}

/** From the environment, `go env -w` or the toolchain's own defaults. */
function goSetting(machine: Machine, name: string): string | undefined {
  const program = (machine.env.PATH ?? '').split(':').find((folder) => machine.kindOf(`${folder}/go`) === 'program');
  const root = machine.env.GOROOT ?? (program && parentOf(parentOf(trailOf(machine, `${program}/go`).end)));
  const files = [userPath(machine, '.config/go/env'), `${machine.home}/Library/Application Support/go/env`];
  const texts = [...files, `${root}/go.env`].map((file) => machine.textOf(file) ?? '').join('\n');
  return machine.env[name] || new RegExp(`^${name}=(.+)$`, 'm').exec(texts)?.[1];
}

/** The downloads in a module cache are laid out as a proxy's, so Go can fill Assay's store from the user's. */
function go(machine: Machine, { caches: [, ...others], home, isOnline, isSetup }: StoreRequest): Partial<Stores> {
  const path = goSetting(machine, 'GOPATH')?.split(':')[0] ?? `${machine.home}/go`;
  const users = goSetting(machine, 'GOMODCACHE') ?? `${path}/pkg/mod`;
  const stores = [...others.map((cache) => `${cache}/go-mod`), users].filter((store) => isFilled(machine, store));
  const proxies = stores.map(
    (store) => `file://${encodeURI(store).replace(/[,#?]/g, encodeURIComponent)}/cache/download`,
  );
  // Go would make its store's folders read-only, and `rm -rf` could then not remove Assay's.
  const env = { GOPATH: `${home}/go`, GOBIN: null, GOFLAGS: added(goSetting(machine, 'GOFLAGS'), '-modcacherw') };
  if (!isOnline)
    return { env: { ...env, GOPROXY: [...proxies, 'off'].join(','), GONOPROXY: 'none' }, readable: stores };
  // An agent that asks for the latest version must not be given the latest that happens to be cached.
  const remote = isSetup && goSetting(machine, 'GOPROXY');
  return { env: { ...env, ...(remote && { GOPROXY: [...proxies, remote].join(',') }) }, readable: stores };
}

function plainCaches(machine: Machine, { caches: [cache], top, isOnline }: StoreRequest): Partial<Stores> {
  // Across mounts pnpm would put its store in the project. Npm warns of the variable, so other projects do without.
  const usesPnpm = ['pnpm-lock.yaml', 'pnpm-workspace.yaml'].some((name) => machine.kindOf(`${top}/${name}`));
  const nuget = machine.env.NUGET_PACKAGES ?? `${machine.home}/.nuget/packages`;
  return {
    env: {
      XDG_CACHE_HOME: cache,
      NPM_CONFIG_CACHE: null,
      ...Object.fromEntries(Object.entries(CACHES).map(([variable, name]) => [variable, `${cache}/${name}`])),
      pnpm_config_store_dir: `${cache}/pnpm-store`,
      ...(usesPnpm && { npm_config_store_dir: `${cache}/pnpm-store` }),
      ...(isFilled(machine, nuget) && { NUGET_FALLBACK_PACKAGES: nuget }),
      ...(!isOnline && { UV_OFFLINE: '1' }),
    },
    readable: [nuget],
  };
}

export function storesFor(machine: Machine, request: StoreRequest): Stores {
  const parts = [
    ...[plainCaches, cargo, maven, gradle, go].map((tool) => tool(machine, request)),
    ...DOWNLOADS.map((kind) => downloads(machine, request, kind)),
  ];
  return {
    env: Object.assign({}, ...parts.map(({ env }) => env)),
    readable: parts.flatMap(({ readable = [] }) => readable),
    folders: parts.flatMap(({ folders = [] }) => folders),
    links: parts.flatMap(({ links = [] }) => links),
  };
}
