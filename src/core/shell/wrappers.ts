import { searchOf } from './find.ts';
import { gitCallOf } from './git.ts';
import type { Run } from './invocation.ts';
import { type Inner, launchedBy } from './launchers.ts';
import { readOptions } from './options.ts';
import { UNKNOWN } from './paths.ts';

/** The text of a file, if the line itself wrote it. */
type FileText = (path: string) => string | null;

export const SHELL = /^(ba|z|da|k|mk|a|fi)?sh$/;
const XARGS = 'I|J= i|replace? a|arg-file= d|delimiter= E= L= n|max-args= P|max-procs= s|max-chars= j|jobs=';
const MOST_ITEMS = 64;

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

/** What a program does nothing but run, or with a doubt may run. Empty if it is no wrapper. */
export function wrappedBy(run: Run & { readonly path: string }, fileText: FileText): ReadonlyArray<Inner> {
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
export function startedBy(run: Run): ReadonlyArray<Inner> {
  if (run.program === 'trap') return [{ script: readOptions(run.words, '').operands[0] ?? '', loose: true }];
  if (run.program === 'find') {
    const { commands, found } = searchOf(run.words);
    return commands.slice(0, 8).flatMap((command) => forEach(found, command, '{}'));
  }
  const git = gitCallOf(run);
  return git?.scripts.map((script) => ({ script, folder: git.cwd ?? UNKNOWN, loose: true })) ?? [];
}
