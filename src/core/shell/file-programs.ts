import { searchOf } from './find.ts';
import type { Run } from './invocation.ts';
import { type Options, readOptions } from './options.ts';
import { diffWrites, patchWrites } from './patch.ts';
import { baseName } from './paths.ts';
import { UNNAMED, type Write, writing } from './write.ts';

type Writes = ReadonlyArray<Write>;

const TREE = { recursive: true } as const;
const COPY = 't|target-directory= T|no-target-directory S|suffix=';

/** For a program that writes each of its operands. */
const each =
  (kind: Write['kind'], grammar = '') =>
  ({ words, cwd }: Run): Writes =>
    writing(cwd, kind, readOptions(words, grammar).operands);

/** For a program that writes the file which an option names. */
const output =
  (grammar: string) =>
  ({ words, cwd }: Run): Writes =>
    writing(
      cwd,
      'overwrite',
      readOptions(words, grammar)
        .values('output')
        .filter((file) => file !== '-'),
    );

/** Where a copy, a move or a link lands. A last operand is taken for a folder only if it must be one. */
function transfer(options: Options): { sources: ReadonlyArray<string>; targets: ReadonlyArray<string> } {
  const [folder] = options.values('target-directory');
  const sources = folder === undefined ? options.operands.slice(0, -1) : options.operands;
  const target = folder ?? options.operands.at(-1) ?? '';
  if (!sources.length) return { sources, targets: [] };
  const isFolder = folder !== undefined || sources.length > 1 || /(^|\/)\.{0,2}$/.test(target);
  return { sources, targets: isFolder ? sources.map((source) => `${target}/${baseName(source)}`) : [target] };
}

const copy =
  (grammar: string) =>
  ({ words, cwd }: Run): Writes =>
    writing(cwd, 'overwrite', transfer(readOptions(words, grammar)).targets);

export function moved(options: Options, cwd: string | null): Writes {
  const { sources, targets } = transfer(options);
  return [...writing(cwd, 'remove', sources, TREE), ...writing(cwd, 'overwrite', targets)];
}

function remove({ words, cwd }: Run): Writes {
  const options = readOptions(words, 'r|R|recursive help version');
  if (options.has('help', 'version')) return [];
  // `find` may have done the descending.
  const isTree = (path: string): boolean => options.has('recursive') || path.endsWith('/**');
  return options.operands.flatMap((path) => writing(cwd, 'remove', [path], isTree(path) ? TREE : {}));
}

const removeTree = ({ words, cwd }: Run): Writes => writing(cwd, 'remove', readOptions(words, '').operands, TREE);

/** For sed and its kin, whose first operand is the script unless an option gives that. */
const inPlace =
  (grammar: string) =>
  ({ words, cwd }: Run): Writes => {
    const options = readOptions(words, grammar);
    // BSD's `-i ''` has its suffix in a word of its own.
    const operands = options.operands.filter((word, at) => word && !(at === 0 && /^\.\w+$/.test(word)));
    return options.has('in-place') ? writing(cwd, 'edit', operands.slice(options.has('script') ? 0 : 1)) : [];
  };

function awk({ words, cwd }: Run): Writes {
  const options = readOptions(words, 'i|include= f|file= v|assign= F=');
  const files = options.operands.slice(options.has('file') ? 0 : 1);
  return options.values('include').includes('inplace') ? writing(cwd, 'edit', files) : [];
}

function patch({ words, cwd, input }: Run): Writes {
  const options = readOptions(words, 'p|strip= i|input= d|directory= o|output= r= F= z= C|check|dry-run');
  if (options.has('dry-run')) return [];
  const [file = options.operands[0]] = options.values('output');
  const listed = options.has('directory') ? [] : diffWrites(input ?? '', cwd, Number(options.values('strip')[0] ?? 99));
  return !file && listed.length ? listed : writing(cwd, 'edit', file ? [file] : UNNAMED);
}

function applyPatch({ words, cwd, input }: Run): Writes {
  const listed = patchWrites(words[0] ?? input ?? '', cwd);
  return listed.length ? listed : writing(cwd, 'edit', UNNAMED);
}

function rsync({ words, cwd }: Run): Writes {
  const options = readOptions(words, 'n|dry-run e|rsh= f|filter= exclude= include= exclude-from= files-from=');
  const target = options.operands.length > 1 ? options.operands.slice(-1).filter((path) => !path.includes(':')) : [];
  if (options.has('dry-run')) return [];
  const prunes = words.some((word) => word.startsWith('--del')) && options.operands[0]?.endsWith('/');
  const emptied = prunes && !options.has('exclude', 'exclude-from', 'filter') ? target : [];
  return [...writing(cwd, 'remove', emptied, TREE), ...writing(cwd, 'overwrite', target)];
}

function tar({ words: [first = '', ...rest], cwd }: Run): Writes {
  const grammar = 'x|extract c|create f|file= C|directory= O|to-stdout';
  const options = readOptions([first.startsWith('-') ? first : `-${first}`, ...rest], grammar);
  if (options.has('create')) return writing(cwd, 'create', options.values('file'));
  if (!options.has('extract') || options.has('to-stdout')) return [];
  return writing(cwd, 'overwrite', options.has('directory') ? options.values('directory') : ['.'], {
    mechanical: true,
  });
}

function unzip({ words, cwd }: Run): Writes {
  const options = readOptions(words, 'd= l|t|p|v|Z|list');
  if (options.has('list') || !options.operands.length) return [];
  return writing(cwd, 'overwrite', options.has('d') ? options.values('d') : ['.'], { mechanical: true });
}

const SED = inPlace('i|I|in-place? e|f|expression|file|script= l|line-length=');

/** The programs whose business is files. */
export const FILE_PROGRAMS: Readonly<Record<string, (run: Run) => Writes>> = {
  apply_patch: applyPatch,
  applypatch: applyPatch,
  awk,
  gawk: awk,
  cp: copy(COPY),
  curl: output('o|output= H|header= d|data= X|request= u|user= w|write-out='),
  dd: ({ words, cwd }) =>
    writing(
      cwd,
      'overwrite',
      words.flatMap((word) => (word.startsWith('of=') ? [word.slice(3)] : [])),
    ),
  ed: each('edit', 'p='),
  ex: each('edit', 'c='),
  find: ({ words, cwd }) => {
    const { deletes, found } = searchOf(words);
    return deletes ? writing(cwd, 'remove', found, TREE) : [];
  },
  install: copy(`${COPY} m|mode= o|owner= g|group=`),
  ln: copy(COPY),
  mv: ({ words, cwd }) => moved(readOptions(words, COPY), cwd),
  patch,
  perl: inPlace('i|in-place? e|E|script= I= M? m? F?'),
  rimraf: removeTree,
  rm: remove,
  rsync,
  ruby: inPlace('i|in-place? e|script= I= r='),
  sed: SED,
  gsed: SED,
  shred: each('overwrite', 'n|iterations= s|size='),
  sort: output('o|output= k|key= t|field-separator='),
  sponge: each('overwrite'),
  tar,
  tee: ({ words, cwd }) => {
    const options = readOptions(words, 'a|append');
    return writing(cwd, options.has('append') ? 'edit' : 'overwrite', options.operands);
  },
  touch: each('create', 'd|date= r|reference= t='),
  trash: removeTree,
  truncate: each('overwrite', 's|size= r|reference='),
  unlink: each('remove'),
  unzip,
  wget: output('O|output-document|output= o|output-file='),
};
