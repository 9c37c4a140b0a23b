import { baseName } from '../tree.ts';
import { findCallOf } from './find.ts';
import { gitCallOf } from './git.ts';
import type { ProgramRun, Uncertainty } from './invocation.ts';
import { type ParsedOptions, readOptions } from './options.ts';
import { UNKNOWN } from './paths.ts';
import { shellWord } from './quote.ts';

/** Something that a program runs in its turn. */
export type Inner = {
  /** Where it runs, if not in the wrapper's folder. */
  readonly folder?: string | undefined;
  /** The wrapper may not run it, or may hide its failure. */
  readonly loose?: boolean | undefined;
  readonly uncertainty?: Uncertainty | undefined;
} & (
  | { readonly command: ReadonlyArray<string> }
  | { readonly script: string; readonly options?: ReadonlyArray<string>; readonly positional?: ReadonlyArray<string> }
);

interface Launcher {
  /** By convention, `chdir` names the folder, `command` holds shell text, and `idle` means that nothing runs. */
  readonly grammar?: string;
  /** Operands before the command, such as a duration. */
  readonly skip?: number;
  /** Where there is a `--`, the command is what follows it, unless that is an option. */
  readonly dashes?: true;
  /** The operands are joined and given to a shell. Without any, the shell reads the input. */
  readonly joins?: true;
  readonly loose?: true;
  readonly uncertainty?: Uncertainty;
  /** Only its subcommands launch anything. */
  readonly group?: true;
  /** It only finds an installed package's program, and so says nothing of what is run. */
  readonly finds?: true;
}

const DASHES: Launcher = { dashes: true };
const FINDS: Launcher = { finds: true };
const TIMEOUT: Launcher = { grammar: 's|signal= k|kill-after=', skip: 1 };
const NPX: Launcher = {
  grammar: 'p|package= c|call|command= w|workspace= prefix= filter= registry= cache= loglevel=',
  finds: true,
};
const UV_OPTIONS = 'w|with= with-requirements= from= p|python= project= directory|chdir= extra= group= package= index=';
const UV: Launcher = { grammar: `${UV_OPTIONS} env-file=`, finds: true };
const COVERAGE = 'r|reporter= n|include= x|exclude= e|extension= require= o|reports-dir|report-dir= src=';
const PYTHON_TOOL: Launcher = { grammar: 'e|env= p|project= python=', group: true };
const CONDA: Launcher = { grammar: 'n|name= p|prefix= cwd|chdir=', finds: true };
const NPM = 'w|workspace= C|prefix|chdir= loglevel= registry=';
/** Where they have no command or script of a name, these run the installed program. */
const MANAGER: Launcher = { grammar: 'C|dir|cwd|chdir= F|filter= reporter= loglevel=', uncertainty: 'perhaps' };
const NODE: Launcher = {
  grammar: 'r|require= import= loader= env-file= C|conditions= e|p|c|eval|print|check|test|idle',
  uncertainty: 'perhaps',
};
const DOCKER: Launcher = { grammar: 'c|context= H|host= config= l|log-level=', group: true };
const COMPOSE: Launcher = {
  grammar: 'f|file= p|project-name= profile= env-file= project-directory= ansi= progress=',
  group: true,
};
const CONTAINER: Launcher = {
  grammar:
    'e|env= env-file= u|user= w|workdir= v|volume= volumes-from= mount= p|publish= name= net|network= link= l|label= ' +
    'h|hostname= add-host= entrypoint= platform= pull= m|memory= cpus= gpus= restart= index=',
  skip: 1,
  uncertainty: 'elsewhere',
};
const KUBECTL = 'n|namespace= context= kubeconfig= c|container=';
const ELSEWHERE: Launcher = { grammar: 'a|app= r|remote= s|service= e|env=', uncertainty: 'elsewhere' };

/**
 * The programs that run another, by name and subcommand. Most need only a grammar.
 * The command guard, the workflow guard, Setup and the gate all see through them.
 */
const LAUNCHERS: Readonly<Record<string, Launcher | string>> = {
  sudo: 'u|user= g|group= h|host= p|prompt= C|close-from= D|chdir= R= r|role= t|type= T= U= l|list|idle',
  doas: 'u= C|idle=',
  env: 'u|unset= C|chdir= a|argv0= P= S|split-string=',
  command: 'v|V|idle',
  exec: 'a=',
  nice: 'n|adjustment=',
  ionice: 'c|class= n|classdata=',
  time: 'f|format= o|output=',
  timeout: TIMEOUT,
  gtimeout: TIMEOUT,
  stdbuf: 'i|input= o|output= e|error=',
  taskset: { skip: 1 },
  chrt: { skip: 1 },
  flock: { grammar: 'w|wait|timeout= E|conflict-exit-code=', skip: 1 },
  caffeinate: 't= w=',
  strace: 'o= e= p= s=',
  'xvfb-run': 'n|server-num= s|server-args= e|error-file= f|auth-file= p|xauth-protocol= w|wait=',
  setsid: { loose: true },
  watch: { grammar: 'n|interval=', joins: true, loose: true },
  builtin: '',
  busybox: '',
  chronic: '',
  noglob: '',
  nohup: '',
  rtk: '',
  shx: '',
  spring: '',
  unbuffer: '',
  xcrun: 'sdk= f|find|idle',
  c8: COVERAGE,
  nyc: COVERAGE,
  'coverage run': 'source= rcfile= include= omit=',

  'cross-env': '',
  'cross-env-shell': { joins: true },
  dotenv: { grammar: 'e= f|file= v=', dashes: true },
  'dotenv run': '',
  'dotenvx run': DASHES,
  'env-cmd': 'f|file= e|environments=',
  'direnv exec': { skip: 1 },
  'doppler run': DASHES,
  'infisical run': DASHES,
  'op run': DASHES,
  'railway run': 's|service= e|environment=',
  'asdf exec': '',
  'mise exec': DASHES,
  'mise x': DASHES,

  corepack: FINDS,
  npx: NPX,
  bunx: NPX,
  pnpx: NPX,
  npm: { grammar: NPM, group: true },
  'npm exec': NPX,
  'npm x': NPX,
  'npm run': { grammar: NPM, uncertainty: 'perhaps' },
  pnpm: { ...MANAGER, grammar: `${MANAGER.grammar} package=` },
  'pnpm exec': FINDS,
  'pnpm dlx': NPX,
  'pnpm run': MANAGER,
  yarn: MANAGER,
  'yarn exec': FINDS,
  'yarn dlx': NPX,
  'yarn run': MANAGER,
  bun: MANAGER,
  'bun x': NPX,
  'bun run': MANAGER,
  uvx: UV,
  uv: { grammar: `${UV_OPTIONS} cache-dir= config-file=`, group: true },
  'uv run': UV,
  'uv tool': { group: true },
  'uv tool run': UV,
  poetry: { grammar: 'C|directory|chdir= P|project=', group: true },
  'poetry run': FINDS,
  pipx: PYTHON_TOOL,
  'pipx run': { grammar: 'spec= python= pip-args=', finds: true },
  pdm: PYTHON_TOOL,
  'pdm run': { grammar: 'p|project=', finds: true },
  pipenv: PYTHON_TOOL,
  'pipenv run': FINDS,
  hatch: PYTHON_TOOL,
  'hatch run': FINDS,
  'hatch env': { group: true },
  'hatch env run': { grammar: 'e|env=', finds: true },
  rye: PYTHON_TOOL,
  'rye run': FINDS,
  'pixi run': { grammar: 'e|environment=', finds: true },
  'conda run': CONDA,
  'mamba run': CONDA,
  'micromamba run': CONDA,
  'bundle exec': FINDS,
  'composer exec': FINDS,

  'python -m': FINDS,
  python: { grammar: 'W= X= c|idle', uncertainty: 'perhaps' },
  node: NODE,
  php: { grammar: 'd= c= r|l|idle', uncertainty: 'perhaps' },
  ruby: { grammar: 'I= r= e|c|idle', uncertainty: 'perhaps' },
  'deno run': { uncertainty: 'perhaps' },
  'go run': { uncertainty: 'perhaps' },

  docker: DOCKER,
  'docker run': CONTAINER,
  'docker exec': CONTAINER,
  'docker container': { group: true },
  'docker container run': CONTAINER,
  'docker container exec': CONTAINER,
  'docker compose': COMPOSE,
  'docker compose run': CONTAINER,
  'docker compose exec': CONTAINER,
  kubectl: { grammar: KUBECTL, group: true },
  'kubectl exec': { grammar: KUBECTL, skip: 1, dashes: true, uncertainty: 'elsewhere' },
  ssh: { grammar: 'b= c= D= E= F= i= J= L= l= m= o= p= R= S= W=', skip: 1, joins: true, uncertainty: 'elsewhere' },
  'heroku run': { ...ELSEWHERE, joins: true },
  'ddev exec': ELSEWHERE,
  ddev: ELSEWHERE,
  sail: ELSEWHERE,
};

/** A package manager's own commands that have the name of some program. */
const MANAGES = /^(i|install|fetch|workspaces|link|ln|unlink|patch|rm|env|find|ls|time|version|help|config)$/;

/** `./node_modules/.bin/jest`, `jest@29` and `npm:jest` are `jest`, and `twine==6` is `twine`. */
export const programOf = (path: string): string => baseName(path).replace(/^npm:|(?<=.)(?:@|[=<>~]=|\[).*|\.exe$/g, '');

/** One name for a program that has several: `python3.12` is `python`, and `gradlew` is `gradle`. */
export const commonName = (path: string): string =>
  programOf(path)
    .replace(/^(?:py|python[\d.]*|pypy3?)$/, 'python')
    .replace(/^(pip|php)[\d.]+$|^(gradle|mvn)w$/, '$1$2');

function launcherAt(name: string): Launcher | null {
  const found = Object.hasOwn(LAUNCHERS, name) ? LAUNCHERS[name] : null;
  return typeof found === 'string' ? { grammar: found } : (found ?? null);
}

interface Found {
  readonly launcher: Launcher;
  readonly options: ParsedOptions;
  readonly folder: string | undefined;
}

/** Follows subcommands, past the options of each, as in `docker compose -f db.yml exec`. */
function resolveLauncher(name: string, words: ReadonlyArray<string>, outer?: string): Found | null {
  const launcher = launcherAt(name);
  if (!launcher) return launcherAt(`${name} ${words[0]}`) && resolveLauncher(`${name} ${words[0]}`, words.slice(1));
  const options = readOptions(words, launcher.grammar, 'leading');
  if (options.has('idle', 'help', 'version')) return null;
  const folder = options.values('chdir').at(-1) ?? outer;
  const [verb = '', ...rest] = options.operands;
  if (name === 'corepack' && !/^(?:npm|npx|pnpm|pnpx|yarn)/.test(verb)) return null;
  if (name === 'python' && options.has('m')) return resolveLauncher('python -m', options.operands);
  if (name === 'yarn' && verb === 'workspace' && rest[1] !== 'workspace')
    return resolveLauncher(name, rest.slice(1), folder);
  if (launcherAt(`${name} ${verb}`)) return resolveLauncher(`${name} ${verb}`, rest, folder);
  // A group's grammar lists few of its options, so this word may be the value of one, as in `uv --color never run`.
  if (launcher.group && /^-[^=]+$/.test(words.at(-rest.length - 2) ?? '')) return resolveLauncher(name, rest, folder);
  return launcher.group || (launcher.uncertainty === 'perhaps' && MANAGES.test(verb))
    ? null
    : { launcher, options, folder };
}

function launcherOf(program: string, words: ReadonlyArray<string>): Found | null {
  const name = commonName(program).replace(/^podman/, 'docker');
  if (name === 'docker-compose') return resolveLauncher('docker compose', words);
  const module = name === 'python' ? /^-m(.+)/.exec(words[0] ?? '')?.[1] : undefined;
  return resolveLauncher(name, module ? ['-m', module, ...words.slice(1)] : words);
}

/** What a launcher runs. `null` for any other program. */
export function launchedBy({
  program,
  words,
  input,
}: Omit<ProgramRun, 'cwd'>): (Inner & { readonly finds: boolean }) | null {
  const found = launcherOf(program, words);
  if (!found) return null;
  const { launcher, options, folder } = found;
  const { skip = 0, loose, uncertainty } = launcher;
  const how = { folder, loose, uncertainty, finds: launcher.finds === true };
  let given: ReadonlyArray<string> = options.operands.slice(
    skip + (/^--?$/.test(options.operands[skip] ?? '') ? 1 : 0),
  );
  // No program is called `90`: it is the value of an option that the grammar lacks, as in `c8 --lines 90`.
  for (let left = 32; left && /^\d+$/.test(given[0] ?? ''); left--)
    given = readOptions(given.slice(1), launcher.grammar, 'leading').operands;
  const afterDashes = launcher.dashes && words.includes('--') ? words.slice(words.indexOf('--') + 1) : given;
  const command = afterDashes[0]?.startsWith('-') ? given : afterDashes;
  if (launcher.joins) return { ...how, script: command.join(' ') || (input ?? '') };
  // `flock FILE -c TEXT` has its option after an operand.
  const [script] = command[0] === '-c' ? command.slice(1) : options.values('command');
  const [split] = options.values('split-string');
  if (split !== undefined) return { ...how, script: ['env', split, ...command.map(shellWord)].join(' ') };
  if (script !== undefined) return { ...how, script };
  return command.length ? { ...how, command } : null;
}

/** `A=1 cmd` sets a variable, while `twine==6` names a version. */
export function splitAssignments(command: ReadonlyArray<string>): readonly [pairs: string[], argv: string[]] {
  const start = command.findIndex((word) => !/^\w+=(?!=\d)/.test(word));
  return start < 0 ? [[], []] : [command.slice(0, start), command.slice(start)];
}

/** The text of a file, if the line itself wrote it. */
type FileText = (path: string) => string | null;

export const SHELL = /^(ba|z|da|k|mk|a|fi)?sh$/;
const XARGS = 'I|J= i|replace? a|arg-file= d|delimiter= E= L= n|max-args= P|max-procs= s|max-chars= j|jobs=';
const MOST_ITEMS = 64;

function shellText({ words, input }: ProgramRun, fileText: FileText): ReadonlyArray<Inner> {
  let at = 0;
  while (/^[-+]/.test(words[at] ?? '')) at += /^([-+][a-zA-Z]*[oO][a-zA-Z]*|--rcfile)$/.test(words[at] ?? '') ? 2 : 1;
  const [options, [first, ...rest]] = [words.slice(0, at), words.slice(at)];
  const has = (letter: string): boolean => options.some((word) => /^-\w+$/.test(word) && word.includes(letter));
  if (has('n')) return [];
  if (has('c')) return first === undefined ? [] : [{ script: first, options, positional: rest }];
  const readsInput = first === undefined || has('s');
  const script = readsInput ? input : fileText(first);
  return script === null
    ? []
    : [{ script, options, positional: [...(readsInput ? [UNKNOWN] : []), ...words.slice(at)] }];
}

const forEach = (items: ReadonlyArray<string>, command: ReadonlyArray<string>, mark: string): ReadonlyArray<Inner> =>
  items.slice(0, MOST_ITEMS).map((item) => ({
    command: command.map((word) => (word.length * item.length > 1e6 ? word : word.split(mark).join(item))),
    loose: true,
  }));

function overItems({ program, words, input }: ProgramRun): ReadonlyArray<Inner> {
  const options = readOptions(words, XARGS, 'leading');
  const listed = options.operands.indexOf(':::');
  const command = listed < 0 ? options.operands : options.operands.slice(0, listed);
  const replaces = options.has('replace') || (program === 'parallel' && command.includes('{}'));
  const mark = options.values('J')[0] ?? options.values('replace')[0] ?? (replaces ? '{}' : '');
  const read = (input ?? UNKNOWN).split(mark ? '\n' : /\s+/).filter(Boolean);
  const items = listed < 0 ? read : options.operands.slice(listed + 1);
  if (!command.length) return [];
  return mark ? forEach(items, command, mark) : [{ command: [...command, ...items] }];
}

/** What a program does nothing but run, or with a doubt may run. Empty if it is no wrapper. */
export function wrappedBy(run: ProgramRun & { readonly path: string }, fileText: FileText): ReadonlyArray<Inner> {
  const { program, path, words } = run;
  const script = path.includes('/') ? fileText(path) : null;
  if (script !== null && /^(?!#!)|^#!.*sh\b/.test(script)) return [{ script, positional: [path, ...words] }];
  if (SHELL.test(program)) return shellText(run, fileText);
  if (program === 'xargs' || program === 'parallel') return overItems(run);
  if (program === 'su' || program === 'runuser' || program === 'script') {
    const scripts = readOptions(words, 'c|command=').values('command');
    return scripts.map((script) => ({ script, loose: program === 'script' }));
  }
  const launched = launchedBy(run);
  return launched ? [launched] : [];
}

/** What a program runs besides doing work of its own. */
export function startedBy(run: ProgramRun): ReadonlyArray<Inner> {
  if (run.program === 'trap') return [{ script: readOptions(run.words).operands[0] ?? '', loose: true }];
  if (run.program === 'find') {
    const { commands, found } = findCallOf(run.words);
    return commands.slice(0, 8).flatMap((command) => forEach(found, command, '{}'));
  }
  const git = gitCallOf(run);
  return git?.scripts.map((script) => ({ script, folder: git.cwd ?? UNKNOWN, loose: true })) ?? [];
}
