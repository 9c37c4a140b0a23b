import { baseName } from '../tree.ts';
import { findCallOf } from './find.ts';
import { type GitCall, gitCallOf } from './git.ts';
import type { Invocation, ProgramRun, ShellPlace } from './invocation.ts';
import { invocationsIn } from './invocations.ts';
import { type ParsedOptions, readOptions } from './options.ts';
import { absolute, UNKNOWN } from './paths.ts';
import type { ToolCall } from './tool-call.ts';

export interface Write {
  /** Absolute, and perhaps a glob. `null` if the command does not say, or a part of it is unknown. */
  readonly path: string | null;
  /** `overwrite` does not tell whether the file was there before. */
  readonly kind: 'create' | 'overwrite' | 'edit' | 'remove';
  /** The path as the command gives it. */
  readonly named: string;
  /** It takes in all that a folder holds. */
  readonly recursive?: true;
  /** A formatter, a package manager or git works out the content. */
  readonly mechanical?: true;
}

export type WriteFlags = Pick<Write, 'recursive' | 'mechanical'>;

const DEVICE = /^\/dev\/(null|zero|tty|std(out|err)|fd\/\d+)$/;

const writing = (
  cwd: string | null,
  kind: Write['kind'],
  paths: ReadonlyArray<string>,
  flags: WriteFlags = {},
): ReadonlyArray<Write> =>
  paths
    .filter((named) => named && !DEVICE.test(named))
    .map((named) => ({ path: absolute(cwd, named), kind, named, ...flags }));

/** For a command that changes files in its folder without naming them. */
const UNNAMED: ReadonlyArray<string> = [`./${UNKNOWN}`];

/** Codex's own format. */
function patchWrites(patch: string, cwd: string | null): ReadonlyArray<Write> {
  const headers = [...patch.matchAll(/^[ \t]*\*\*\* (Add File|Update File|Delete File|Move to): (.+)$/gm)];
  return headers.flatMap(([, verb, path = ''], at) => {
    const isGone = verb === 'Delete File' || headers[at + 1]?.[1] === 'Move to';
    return writing(cwd, isGone ? 'remove' : verb === 'Update File' ? 'edit' : 'create', [path.trim()]);
  });
}

/** A unified diff, with `strip` folders taken from the start of each name. */
function diffWrites(diff: string, cwd: string | null, strip: number): ReadonlyArray<Write> {
  return [...diff.matchAll(/^--- ([^\t\r\n]+)(?:\t.*)?\r?\n\+\+\+ ([^\t\r\n]+)/gm)].flatMap(
    ([, from = '', to = '']) => {
      const kind = from === '/dev/null' ? 'create' : to === '/dev/null' ? 'remove' : 'edit';
      const segments = (kind === 'remove' ? from : to).split('/');
      return writing(cwd, kind, [segments.slice(Math.min(strip, segments.length - 1)).join('/')]);
    },
  );
}

type Writes = ReadonlyArray<Write>;

const MECHANICAL = { mechanical: true } as const;
const TREE = { recursive: true } as const;
const COPY = 't|target-directory= T|no-target-directory S|suffix=';

/** For a program that writes each of its operands. */
const each =
  (kind: Write['kind'], grammar = '') =>
  ({ words, cwd }: ProgramRun): Writes =>
    writing(cwd, kind, readOptions(words, grammar).operands);

/** For a program that writes the file which an option names. */
const output =
  (grammar: string) =>
  ({ words, cwd }: ProgramRun): Writes =>
    writing(cwd, 'overwrite', readOptions(words, grammar).values('output')).filter(({ named }) => named !== '-');

/** Where a copy, a move or a link lands. A last operand is taken for a folder only if it must be one. */
function transfer(options: ParsedOptions): { sources: ReadonlyArray<string>; targets: ReadonlyArray<string> } {
  const [folder] = options.values('target-directory');
  const sources = folder === undefined ? options.operands.slice(0, -1) : options.operands;
  const target = folder ?? options.operands.at(-1) ?? '';
  if (!sources.length) return { sources, targets: [] };
  const isFolder = folder !== undefined || sources.length > 1 || /(^|\/)\.{0,2}$/.test(target);
  return { sources, targets: isFolder ? sources.map((source) => `${target}/${baseName(source)}`) : [target] };
}

const copy =
  (grammar: string) =>
  ({ words, cwd }: ProgramRun): Writes =>
    writing(cwd, 'overwrite', transfer(readOptions(words, grammar)).targets);

function moved(options: ParsedOptions, cwd: string | null): Writes {
  const { sources, targets } = transfer(options);
  return [...writing(cwd, 'remove', sources, TREE), ...writing(cwd, 'overwrite', targets)];
}

function remove({ words, cwd }: ProgramRun): Writes {
  const options = readOptions(words, 'r|R|recursive help version');
  if (options.has('help', 'version')) return [];
  // `find` may have done the descending.
  const isTree = (path: string): boolean => options.has('recursive') || path.endsWith('/**');
  return options.operands.flatMap((path) => writing(cwd, 'remove', [path], isTree(path) ? TREE : {}));
}

const removeTree = ({ words, cwd }: ProgramRun): Writes => writing(cwd, 'remove', readOptions(words).operands, TREE);

/** For sed and its kin, whose first operand is the script unless an option gives that. */
const inPlace =
  (grammar: string) =>
  ({ words, cwd }: ProgramRun): Writes => {
    const options = readOptions(words, grammar);
    // BSD's `-i ''` has its suffix in a word of its own.
    const operands = options.operands.filter((word, at) => word && !(at === 0 && /^\.\w+$/.test(word)));
    return options.has('in-place') ? writing(cwd, 'edit', operands.slice(options.has('script') ? 0 : 1)) : [];
  };

function dd({ words, cwd }: ProgramRun): Writes {
  const files = words.flatMap((word) => (word.startsWith('of=') ? [word.slice(3)] : []));
  return writing(cwd, 'overwrite', files);
}

function awk({ words, cwd }: ProgramRun): Writes {
  const options = readOptions(words, 'i|include= f|file= v|assign= F=');
  const files = options.operands.slice(options.has('file') ? 0 : 1);
  return options.values('include').includes('inplace') ? writing(cwd, 'edit', files) : [];
}

function patch({ words, cwd, input }: ProgramRun): Writes {
  const options = readOptions(words, 'p|strip= i|input= d|directory= o|output= r= F= z= C|check|dry-run');
  if (options.has('dry-run')) return [];
  const [file = options.operands[0]] = options.values('output');
  const listed = options.has('directory') ? [] : diffWrites(input ?? '', cwd, Number(options.values('strip')[0] ?? 99));
  return !file && listed.length ? listed : writing(cwd, 'edit', file ? [file] : UNNAMED);
}

function applyPatch({ words, cwd, input }: ProgramRun): Writes {
  const listed = patchWrites(words[0] ?? input ?? '', cwd);
  return listed.length ? listed : writing(cwd, 'edit', UNNAMED);
}

function rsync({ words, cwd }: ProgramRun): Writes {
  const options = readOptions(words, 'n|dry-run e|rsh= f|filter= exclude= include= exclude-from= files-from=');
  const target = options.operands.length > 1 ? options.operands.slice(-1).filter((path) => !path.includes(':')) : [];
  if (options.has('dry-run')) return [];
  const prunes = words.some((word) => word.startsWith('--del')) && options.operands[0]?.endsWith('/');
  const emptied = prunes && !options.has('exclude', 'exclude-from', 'filter') ? target : [];
  return [...writing(cwd, 'remove', emptied, TREE), ...writing(cwd, 'overwrite', target)];
}

function tar({ words: [first = '', ...rest], cwd }: ProgramRun): Writes {
  const grammar = 'x|extract c|create f|file= C|directory= O|to-stdout';
  const options = readOptions([first.startsWith('-') ? first : `-${first}`, ...rest], grammar);
  if (options.has('create')) return writing(cwd, 'create', options.values('file'));
  if (!options.has('extract') || options.has('to-stdout')) return [];
  return writing(cwd, 'overwrite', options.has('directory') ? options.values('directory') : ['.'], MECHANICAL);
}

function unzip({ words, cwd }: ProgramRun): Writes {
  const options = readOptions(words, 'd= l|t|p|v|Z|list');
  if (options.has('list') || !options.operands.length) return [];
  return writing(cwd, 'overwrite', options.has('d') ? options.values('d') : ['.'], MECHANICAL);
}

const SED = inPlace('i|I|in-place? e|f|expression|file|script= l|line-length=');

/** The programs whose business is files. */
const FILE_PROGRAMS: Readonly<Record<string, (run: ProgramRun) => Writes>> = {
  apply_patch: applyPatch,
  applypatch: applyPatch,
  awk,
  gawk: awk,
  cp: copy(COPY),
  curl: output('o|output= H|header= d|data= X|request= u|user= w|write-out='),
  dd,
  ed: each('edit', 'p='),
  ex: each('edit', 'c='),
  find: ({ words, cwd }) => {
    const { deletes, found } = findCallOf(words);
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

/** Tools that rewrite files only when told to. */
const WHEN_ASKED: ReadonlyArray<readonly [programs: RegExp, option: RegExp]> = [
  [/^(autopep8|yapf|clang-format)$/, /^(-i|--in-place)$/],
  [/^(biome|rome)$/, /^--(write|fix|apply|apply-unsafe)$/],
  [/^(eslint|oxlint|stylelint|standard|xo|markdownlint|ruff|golangci-lint|swiftlint)$/, /^--fix(-only)?$/],
  [/^(gofmt|gofumpt|goimports|shfmt|prettier)$/, /^(-l?w|--write)$/],
  [/^(jest|vitest)$/, /^(-u|--update|--updateSnapshot)$/],
  [/^rubocop$/, /^(-[aA]|--auto-?correct(-all)?)$/],
  [/^(cargo|npm|pnpm|yarn|bun)$/, /^--(fix|write)$/],
];

/** Tools that rewrite files unless told only to look. */
const BY_DEFAULT =
  /^(black|isort|rustfmt|(ruff|dart|mix|dotnet) format|(cargo|go|deno|dprint|terraform|tofu|zig) fmt|cargo fix)( |$)/;
const ONLY_LOOKS = /^(--?(check|check-only|diff|dry-run|help|version)|--check-formatted|--verify-no-changes)$/;

const VALUED =
  'c|config= config-path= ignore-path= ignore-pattern= ext= rule= parser= plugin= l|line-length= select= ignore= ' +
  'exclude= log-level= max-warnings= format= style= edition= profile= cache-location=';
const SUBCOMMAND = /^(check|format|fmt|lint|fix|run)$/;
/** Their operands are not the files that they write. */
const INDIRECT = /^(cargo|npm|pnpm|yarn|bun|jest|vitest|go)$/;

function formatterWrites({ program, words, cwd }: ProgramRun): ReadonlyArray<Write> {
  const asked = WHEN_ASKED.find(([names]) => names.test(program))?.[1];
  const rewrites =
    (asked && words.some((word) => asked.test(word))) ||
    (BY_DEFAULT.test(`${program} ${words[0] ?? ''}`) && !words.some((word) => ONLY_LOOKS.test(word)));
  if (!rewrites) return [];
  const { operands } = readOptions(
    words.filter((word) => word !== '-l' || program === 'black'),
    VALUED,
  );
  const files = INDIRECT.test(program) ? [] : operands.slice(SUBCOMMAND.test(operands[0] ?? '') ? 1 : 0);
  return writing(cwd, 'edit', files.length ? files : UNNAMED, MECHANICAL);
}

const INTERPRETER = /^(python[\d.]*|node|ruby|php|bun|deno)$/;
const WRITING_CALL =
  /\b(?:(?:write|append)File(?:Sync)?|File\.write|file_put_contents)\(\s*(?:['"]([^'"\n]{1,500})['"]\s*,)?|\bopen\(\s*(?:['"]([^'"\n]{1,500})['"]|[\w.]{1,80})\s*,\s*(?:mode=)?['"][wa]|(?:Path\(['"]([^'"\n]{1,500})['"]\))?\.write_(?:text|bytes)\(/g;

/** The plain ways in which a script on the command line writes a file. */
function scriptWrites({ words, input, cwd }: ProgramRun): ReadonlyArray<Write> {
  const calls = [...[...words, input ?? ''].join('\n').matchAll(WRITING_CALL)];
  return calls.flatMap(([, ...names]) => {
    const name = names.find(Boolean);
    return writing(cwd, name ? 'overwrite' : 'edit', name ? [name] : UNNAMED);
  });
}

function gitWrites({ subcommand, options, cwd }: GitCall, input: string | null): ReadonlyArray<Write> {
  const unnamed = writing(cwd, 'edit', UNNAMED, MECHANICAL);
  if (options.has('dry-run')) return [];
  switch (subcommand) {
    case 'apply': {
      if (options.has('cached') || (options.has('check', 'stat', 'numstat', 'summary') && !options.has('apply')))
        return [];
      const listed = diffWrites(input ?? '', cwd, Number(options.values('p')[0] ?? 1));
      return listed.length ? listed : writing(cwd, 'edit', UNNAMED);
    }
    case 'mv':
      return moved(options, cwd);
    case 'rm':
      return options.has('cached') ? [] : writing(cwd, 'remove', options.operands);
    case 'restore':
      if (options.has('staged') && !options.has('worktree')) return [];
      return writing(cwd, 'overwrite', options.operands, MECHANICAL);
    case 'checkout':
      return writing(cwd, 'overwrite', options.separated, MECHANICAL);
    case 'stash':
      return /^(pop|apply)$/.test(options.operands[0] ?? '') ? unnamed : [];
    case 'reset':
      return options.has('hard') ? unnamed : [];
    default:
      return /^(am|cherry-pick|merge|pull|rebase|revert)$/.test(subcommand) ? unnamed : [];
  }
}

function programWrites(run: ProgramRun): ReadonlyArray<Write> {
  const { program } = run;
  const git = gitCallOf(run);
  if (git) return gitWrites(git, run.input);
  return [
    ...((Object.hasOwn(FILE_PROGRAMS, program) && FILE_PROGRAMS[program]?.(run)) || []),
    ...(INTERPRETER.test(program) ? scriptWrites(run) : []),
    ...formatterWrites(run),
  ];
}

/** The files that a program would change, as far as its command line tells. Its redirections come first. */
export const writesIn = (invocation: Invocation): ReadonlyArray<Write> => [
  ...invocation.outputs.flatMap(({ path, appends, cwd }) => writing(cwd, appends ? 'edit' : 'overwrite', [path])),
  ...programWrites(invocation),
];

export function writesOf(call: ToolCall, place: ShellPlace): ReadonlyArray<Write> {
  switch (call.kind) {
    case 'shell':
      return invocationsIn(call.command, place).flatMap(writesIn);
    case 'patch':
      return patchWrites(call.patch, place.cwd);
    case 'write': {
      const path = call.path.replace(/^~(?=\/)/, (tilde) => place.home ?? tilde);
      return writing(place.cwd, call.creates ? 'create' : 'edit', [path]);
    }
    default:
      return [];
  }
}
