// Where toolchains and the settings of package managers lie, so that they work while the rest of a home is hidden.
import { MASK } from '../redact/finders.ts';
import { isSecretVariable } from '../redact/known.ts';
import { isSecretName } from '../redact/rules.ts';
import { baseName, isWithin, parentOf } from '../tree.ts';
import { type Machine, trailOf } from './view.ts';

/** Under the home folder. Each holds programs and their versions, and no login. */
const TOOLCHAINS = [
  ...['.nvm', '.volta', '.nodenv', '.fnm', '.bun/bin', '.bun/install/global', '.deno/bin', '.local/share/fnm'],
  ...['.pyenv', '.local/pipx', '.local/share/pipx', '.local/share/uv/tools', '.local/share/pypoetry', '.virtualenvs'],
  ...['.rustup', '.goenv', 'sdk', '.sdkman', '.jenv', '.jdks', '.dotnet', 'Android/Sdk', 'Library/Android/sdk'],
  ...['.rbenv', '.rvm', '.gem/ruby', '.local/share/gem/ruby', '.ghcup', '.opam', '.nix-profile', '.linuxbrew'],
  ...['.asdf', '.tool-versions', '.local/share/mise', '.local/state/mise'],
];

const SYSTEM_TOOLCHAINS = ['/run/current-system', '/run/opengl-driver', '/home/linuxbrew/.linuxbrew'];

/** Each names a toolchain, or what one loads. Some are lists, like `PATH`. */
const TOOL_VARIABLES = [
  ...['NVM_DIR', 'VOLTA_HOME', 'FNM_DIR', 'NODE_PATH', 'PYENV_ROOT', 'VIRTUAL_ENV', 'CONDA_PREFIX', 'PYTHONHOME'],
  ...['RUSTUP_HOME', 'GOROOT', 'JAVA_HOME', 'MAVEN_HOME', 'M2_HOME', 'GRADLE_HOME', 'SDKMAN_DIR', 'ANDROID_HOME'],
  ...['DOTNET_ROOT', 'RBENV_ROOT', 'GEM_HOME', 'GEM_PATH', 'ASDF_DIR', 'ASDF_DATA_DIR', 'MISE_DATA_DIR'],
  ...['PYTHONPATH', 'PERL5LIB', 'CLASSPATH', 'LD_LIBRARY_PATH', 'LIBRARY_PATH', 'CPATH', 'PKG_CONFIG_PATH'],
  ...['SSL_CERT_FILE', 'SSL_CERT_DIR', 'NODE_EXTRA_CA_CERTS', 'REQUESTS_CA_BUNDLE', 'CURL_CA_BUNDLE', 'PIP_CERT'],
  'GIT_SSL_CAINFO',
];

/** Each names a program. */
const PROGRAM_VARIABLES = ['CC', 'CXX', 'RUSTC_WRAPPER', 'CHROME_BIN', 'CHROME_PATH', 'PUPPETEER_EXECUTABLE_PATH'];

/** Beside a `bin` folder, one of these shows that all there is one installation. */
const INSTALLATION_MARKS = ['pyvenv.cfg', 'conda-meta', 'pkg/tool', 'lib/modules', 'bin/m2.conf', 'bin/cache'];

const LIBRARY_FOLDERS = ['lib', 'lib64', 'libexec', 'include'];

/** Links here lead to other system folders, and there are thousands. */
const SYSTEM_PROGRAMS = /^(?:\/usr)?\/s?bin$/;

const listed = (value: string | undefined): ReadonlyArray<string> =>
  (value ?? '').split(':').filter((path) => path.startsWith('/'));

/** What the programs in a folder need beside it. The folder above may be anything, such as a user's dotfiles. */
function installationOf(machine: Machine, folder: string): ReadonlyArray<string> {
  const packages = /^.*?\/node_modules(?=\/|$)/.exec(folder)?.[0];
  if (packages) return [packages];
  if (baseName(folder) !== 'bin') return [];
  const prefix = parentOf(folder);
  if (INSTALLATION_MARKS.some((mark) => machine.kindOf(`${prefix}/${mark}`))) {
    const python = /^home *= *(\/.*\/bin)\s*$/m.exec(machine.textOf(`${prefix}/pyvenv.cfg`) ?? '')?.[1];
    return [prefix, ...(python ? [python, ...librariesOf(machine, parentOf(python))] : [])];
  }
  return librariesOf(machine, prefix);
}

function librariesOf(machine: Machine, prefix: string): ReadonlyArray<string> {
  // Every program of a user keeps its data in these.
  const isGeneral = baseName(prefix) === '.local' || prefix === trailOf(machine, machine.home).end;
  return [...LIBRARY_FOLDERS, ...(isGeneral ? [] : ['share'])]
    .map((name) => `${prefix}/${name}`)
    .filter((path) => machine.linkAt(path) === null);
}

/** A program, and the installation to which it leads. */
export function withInstallation(machine: Machine, program: string): ReadonlyArray<string> {
  if (machine.kindOf(program) !== 'program') return [];
  const { end, links } = trailOf(machine, program);
  // An interpreter finds its environment by the path that started it.
  const script = /^#! ?(\/\S+\/bin)\/[^/\s]+/.exec(machine.textOf(end) ?? '')?.[1];
  const folders = [...[end, ...links.map(({ path }) => path)].map(parentOf), ...(script ? [script] : [])];
  const beside = folders.filter((folder) => !SYSTEM_PROGRAMS.test(folder));
  const bin = baseName(parentOf(end)) === 'bin' ? [parentOf(end)] : [];
  return [program, ...bin, ...beside.flatMap((folder) => installationOf(machine, folder))];
}

/** The folders on `PATH`, and the toolchains. `untrusted` folders may hold links that an agent made. */
export function toolchainsOf(machine: Machine, untrusted: ReadonlyArray<string>): ReadonlyArray<string> {
  const { env, home } = machine;
  const real = (path: string): string => trailOf(machine, path).end;
  const leavesUntrusted = (path: string): boolean =>
    untrusted.some((top) => isWithin(path, top) && !isWithin(real(path), top));
  const folders = [...new Set(listed(env.PATH))].filter((folder) => !leavesUntrusted(folder));
  const own = folders.filter((folder) => !SYSTEM_PROGRAMS.test(folder));
  const programs = [
    machine.node,
    ...PROGRAM_VARIABLES.flatMap((name) => listed(env[name])),
    ...own.flatMap((folder) => machine.linksIn(folder).map((name) => `${folder}/${name}`)),
  ];
  const found = [
    ...TOOLCHAINS.map((name) => `${home}/${name}`),
    ...SYSTEM_TOOLCHAINS,
    ...TOOL_VARIABLES.flatMap((name) => listed(env[name])).filter((path) => !leavesUntrusted(path)),
    ...own.flatMap((folder) => [folder, ...installationOf(machine, real(folder))]),
    ...programs.flatMap((program) => withInstallation(machine, program)),
  ];
  // A variable or a mark must not open a whole home or checkout.
  const closed = [real(home), ...untrusted];
  return [...new Set(found)].filter((path) => !closed.some((top) => isWithin(top, real(path))));
}

/** A package manager's file under the home folder. */
interface SettingsFile {
  readonly name: string;
  /** Without it, the tool would not find offline what Setup has fetched. */
  readonly forChecks?: true;
}

const SETTINGS: ReadonlyArray<SettingsFile> = [
  ...['.npmrc', '.yarnrc', '.yarnrc.yml', '.bunfig.toml', '.config/pnpm/rc', '.config/pnpm/config.yaml', '.netrc'],
  ...['.pip/pip.conf', '.config/pip/pip.conf', '.config/pypoetry/config.toml', '.config/pypoetry/auth.toml'],
  ...['.config/pdm/config.toml', '.condarc', '.cargo/credentials', '.cargo/credentials.toml', '.gemrc'],
  ...['.m2/settings-security.xml', '.bundle/config', '.config/composer/auth.json', '.config/composer/config.json'],
  ...['.nuget/NuGet/NuGet.Config', 'Library/Application Support/pip/pip.conf', 'Library/Preferences/pnpm/rc'],
]
  .map((name): SettingsFile => ({ name }))
  .concat(
    [
      ...['.cargo/config', '.cargo/config.toml', '.m2/settings.xml', '.m2/toolchains.xml', '.config/uv/uv.toml'],
      ...['.config/go/env', 'Library/Application Support/go/env', '.gradle/gradle.properties', '.gradle/init.gradle'],
      '.config/mise/config.toml',
    ].map((name) => ({ name, forChecks: true })),
  );

/** Each moves a folder or a file of `SETTINGS`. */
const MOVED_BY: Readonly<Record<string, string>> = {
  XDG_CONFIG_HOME: '.config',
  CARGO_HOME: '.cargo',
  GRADLE_USER_HOME: '.gradle',
  NPM_CONFIG_USERCONFIG: '.npmrc',
  npm_config_userconfig: '.npmrc',
  PIP_CONFIG_FILE: '.config/pip/pip.conf',
  UV_CONFIG_FILE: '.config/uv/uv.toml',
  GOENV: '.config/go/env',
  NETRC: '.netrc',
};

/** A private home has its copies in the usual places. */
export const SETTINGS_VARIABLES: ReadonlyArray<string> = Object.keys(MOVED_BY);

/** Where the user has what is usually `name` under the home folder. */
export function userPath({ env, home }: Machine, name: string): string {
  const moved = Object.entries(MOVED_BY).findLast(([variable, usual]) => env[variable] && isWithin(name, usual));
  return moved ? `${env[moved[0]]}${name.slice(moved[1].length)}` : `${home}/${name}`;
}

const LOGIN_SECTIONS = /<!--[\s\S]*?-->|<(servers|proxies)>[\s\S]*?<\/\1>|^[ \t]*#.*$/gm;
const isLogin = (name: string, value: string): boolean =>
  isSecretName(name) || /(?:key|user(?:name)?|login)$/i.test(name) || isSecretVariable(name, value);

/** A value may go on after a backslash, or between triple quotes. */
const SETTING = /^[ \t]*["']?([\w.-]+)["']?[ \t]*[=:][ \t]*("""[\s\S]*?"""|'''[\s\S]*?'''|(?:.*\\\r?\n)*.*)/gm;

/** A table or a list is judged by each of its entries. */
const plainValue = (value: string): string => (/^[[{]/.test(value) ? '' : value.trim().replace(/^["']+|["']+$/g, ''));

/** A settings file that still names its registries, and can no longer log in to them. */
export const withoutLogins = (text: string): string =>
  text
    .replace(LOGIN_SECTIONS, '')
    .replace(/(?<=:\/\/)[^\s/@"'<]+@/g, '')
    .replace(/<([\w.-]+)>([^<]*)<\/\1>/g, (whole, name: string, value: string) =>
      // A mirror's ID is what Maven's store knows its artifacts by.
      name !== 'id' && isLogin(name, value) ? '' : whole,
    )
    .replace(SETTING, (whole, name: string, value: string) => (isLogin(name, plainValue(value)) ? '' : whole))
    .replace(/\b([\w.-]+)([ \t]*=?[ \t]*)(["'])([^"'\n]*)\3/g, (whole, name: string, sign: string, _, value: string) =>
      isLogin(name, value) ? `${name}${sign}"${MASK}"` : whole,
    );

/** `npm config set --global` keeps a login within Node's installation, which a check may read. */
export function loginsInToolchains(machine: Machine): ReadonlyArray<string> {
  const versions = `${machine.env.NVM_DIR ?? `${machine.home}/.nvm`}/versions/node`;
  const prefixes = [
    ...[parentOf(machine.node), ...listed(machine.env.PATH)].map(parentOf),
    ...machine.children(versions).map((name) => `${versions}/${name}`),
  ];
  return [...new Set(prefixes)]
    .map((prefix) => `${prefix}/etc/npmrc`)
    .filter((path) => /_auth|_password|:\/\/[^\s/]+@/.test(machine.textOf(path) ?? ''));
}

/** The text of each settings file for a private home. `null` is one that must not be there. */
export const settingsFor = (machine: Machine, isSetup: boolean): Readonly<Record<string, string | null>> =>
  Object.fromEntries(
    SETTINGS.flatMap(({ name, forChecks }): Array<[string, string | null]> => {
      const text = machine.textOf(userPath(machine, name));
      if (text === null) return [];
      return [[name, isSetup ? text : forChecks ? withoutLogins(text) : null]];
    }),
  );

const PACKAGE_TOKENS =
  /^(?:npm_config_|pnpm_config_|(?:NPM|NODE_AUTH)_TOKEN$|NPM_AUTH|YARN_|BUN_CONFIG_|COREPACK_|PIP_|UV_|POETRY_|PDM_|CARGO_REGISTR|CARGO_HTTP_|GO(?:PROXY|AUTH)$|MAVEN_(?:OPTS|ARGS)$|ORG_GRADLE_PROJECT_|BUNDLE_|COMPOSER_AUTH$|(?:HTTPS?|ALL)_PROXY$)/i;
const PUBLISHES = /PUBLISH|PYPI_TOKEN|^CARGO_REGISTRY_TOKEN$|SIGNING/i;

/** Whether a variable is how a package manager logs in to fetch. */
export const isPackageToken = (name: string): boolean => PACKAGE_TOKENS.test(name) && !PUBLISHES.test(name);

/** A project's own settings, which may name the variables that hold its tokens. */
export const PROJECT_SETTINGS: ReadonlyArray<string> = ['.npmrc', '.yarnrc.yml', 'bunfig.toml', '.mvn/settings.xml'];
