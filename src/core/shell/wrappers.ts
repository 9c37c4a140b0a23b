import { searchOf } from './find.ts';
import { gitCallOf, quoted } from './git.ts';
import type { Run } from './invocation.ts';
import { readOptions } from './options.ts';
import { UNKNOWN } from './paths.ts';

/** Something that a program runs in its turn. */
export type Inner = {
  /** Where it runs, if not in the wrapper's folder. */
  readonly folder?: string | undefined;
  /** The wrapper may not run it, or may hide its failure. */
  readonly loose?: boolean;
} & (
  | { readonly command: ReadonlyArray<string> }
  | { readonly script: string; readonly options?: ReadonlyArray<string>; readonly positional?: ReadonlyArray<string> }
);

/** The text of a file, if the line itself wrote it. */
type FileText = (path: string) => string | null;

interface Wrapper {
  /** By convention, `chdir` names the folder, `command` holds shell text, and `idle` means that nothing runs. */
  readonly grammar: string;
  /** Operands before the command, such as a duration. */
  readonly skip?: number;
  readonly loose?: boolean;
}

const NPX = { grammar: 'p|package= c|call|command= w|workspace= prefix= filter=' };
const UV = { grammar: 'with= from= p|python= project= directory|chdir= extra= group= package= env-file=' };
const TIMEOUT = { grammar: 's|signal= k|kill-after=', skip: 1 };
const PLAIN = { grammar: '' };

const WRAPPERS: Readonly<Record<string, Wrapper>> = {
  sudo: { grammar: 'u|user= g|group= h|host= p|prompt= C|close-from= D|chdir= R= r|role= t|type= T= U= l|list|idle' },
  doas: { grammar: 'u= C|idle=' },
  env: { grammar: 'u|unset= C|chdir= a|argv0= P= S|split-string=' },
  command: { grammar: 'v|V|idle' },
  exec: { grammar: 'a=' },
  nice: { grammar: 'n|adjustment=' },
  ionice: { grammar: 'c|class= n|classdata=' },
  time: { grammar: 'f|format= o|output=' },
  timeout: TIMEOUT,
  gtimeout: TIMEOUT,
  stdbuf: { grammar: 'i|input= o|output= e|error=' },
  taskset: { grammar: '', skip: 1 },
  chrt: { grammar: '', skip: 1 },
  flock: { grammar: 'w|wait|timeout= E|conflict-exit-code=', skip: 1 },
  caffeinate: { grammar: 't= w=' },
  strace: { grammar: 'o= e= p= s=' },
  'xvfb-run': { grammar: 'n|server-num= s|server-args=' },
  setsid: { grammar: '', loose: true },
  builtin: PLAIN,
  busybox: PLAIN,
  chronic: PLAIN,
  'cross-env': PLAIN,
  noglob: PLAIN,
  nohup: PLAIN,
  shx: PLAIN,
  unbuffer: PLAIN,
  npx: NPX,
  bunx: NPX,
  pnpx: NPX,
  uvx: UV,
  'npm exec': NPX,
  'npm x': NPX,
  'pnpm exec': PLAIN,
  'pnpm dlx': PLAIN,
  'yarn exec': PLAIN,
  'yarn dlx': PLAIN,
  'bundle exec': PLAIN,
  'uv run': UV,
  'pdm run': PLAIN,
  'pipenv run': PLAIN,
  'pipx run': PLAIN,
  'poetry run': PLAIN,
};

export const SHELL = /^(ba|z|da|k|mk|a|fi)?sh$/;
const XARGS = 'I|J= i|replace? a|arg-file= d|delimiter= E= L= n|max-args= P|max-procs= s|max-chars= j|jobs=';
const MOST_ITEMS = 64;

function wrapped(words: ReadonlyArray<string>, { grammar, skip = 0, loose = false }: Wrapper): ReadonlyArray<Inner> {
  const options = readOptions(words, grammar, 'leading');
  if (options.has('idle', 'help', 'version')) return [];
  const folder = options.values('chdir').at(-1);
  const command = options.operands.slice(skip + (options.operands[skip] === '-' ? 1 : 0));
  // `flock FILE -c TEXT` has its option after an operand.
  const [script] = command[0] === '-c' ? command.slice(1) : options.values('command');
  const [split] = options.values('split-string');
  if (split !== undefined) return [{ script: ['env', split, ...command.map(quoted)].join(' '), folder }];
  if (script !== undefined) return [{ script, folder }];
  return command.length ? [{ command: command[0] === '--' ? command.slice(1) : command, folder, loose }] : [];
}

function shellText({ words, input }: Run, fileText: FileText): ReadonlyArray<Inner> {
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

function overItems({ program, words, input }: Run): ReadonlyArray<Inner> {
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

/** What a program does nothing but run. Empty if it is no wrapper. */
export function wrappedBy(run: Run & { readonly path: string }, fileText: FileText): ReadonlyArray<Inner> {
  const { program, path, words } = run;
  const script = path.includes('/') ? fileText(path) : null;
  if (script !== null && /^(?!#!)|^#!.*sh\b/.test(script)) return [{ script, positional: [path, ...words] }];
  if (SHELL.test(program)) return shellText(run, fileText);
  if (program === 'xargs' || program === 'parallel') return overItems(run);
  if (program === 'watch') {
    return [{ script: readOptions(words, 'n|interval=', 'leading').operands.join(' '), loose: true }];
  }
  if (program === 'su' || program === 'runuser' || program === 'script') {
    const scripts = readOptions(words, 'c|command=').values('command');
    return scripts.map((script) => ({ script, loose: program === 'script' }));
  }
  const [one, two] = [program, `${program} ${words[0]}`].map((name) => Object.hasOwn(WRAPPERS, name) && WRAPPERS[name]);
  return one ? wrapped(words, one) : two ? wrapped(words.slice(1), two) : [];
}

/** What a program runs besides doing work of its own. */
export function startedBy(run: Run): ReadonlyArray<Inner> {
  if (run.program === 'trap') return [{ script: readOptions(run.words, '').operands[0] ?? '', loose: true }];
  if (run.program === 'find') {
    const { commands, found } = searchOf(run.words);
    return commands.slice(0, 8).flatMap((command) => forEach(found, command, '{}'));
  }
  const git = gitCallOf(run);
  return git?.scripts.map((script) => ({ script, folder: git.cwd ?? UNKNOWN, loose: true })) ?? [];
}
