import type { ProgramRun } from './invocation.ts';
import { type ParsedOptions, readOptions } from './options.ts';
import { absolute } from './paths.ts';
import { shellWord } from './quote.ts';

export interface GitCall {
  /** After aliases that the line itself defines. */
  readonly subcommand: string;
  /** What follows the subcommand. */
  readonly words: ReadonlyArray<string>;
  /** The same, read by the subcommand's grammar. */
  readonly options: ParsedOptions;
  /** After `-C`. */
  readonly cwd: string | null;
  /** From `-c`, with the keys in lower case. */
  readonly config: ReadonlyMap<string, string>;
  /** Shell text that git would run: a `!` alias, `submodule foreach`, `rebase --exec` or `bisect run`. */
  readonly scripts: ReadonlyArray<string>;
}

const GLOBAL = 'C= c= git-dir= work-tree= namespace= config-env= attr-source= h|help v|version';

const GRAMMARS: Readonly<Record<string, string>> = {
  apply: 'check stat numstat summary apply cached p= directory= exclude= include=',
  branch: 'd|delete D f|force m|move M c|copy C r|remotes u|set-upstream-to= format= sort= contains= points-at=',
  checkout: 'f|force b= B= orphan= p|patch m|merge 2|ours 3|theirs t|track? d|detach conflict= pathspec-from-file=',
  'checkout-index': 'f|force a|all prefix=',
  clean: 'f|force n|dry-run i|interactive e|exclude= q|quiet',
  'filter-repo': 'f|force analyze dry-run',
  gc: 'prune?',
  mv: 'n|dry-run f|force',
  prune: 'n|dry-run',
  push: 'f|force force-with-lease? force-if-includes mirror n|dry-run d|delete prune o|push-option= repo= receive-pack= exec=',
  'read-tree': 'reset n|dry-run',
  rebase: 'x|exec= onto= s|strategy= X|strategy-option=',
  reflog: 'n|dry-run',
  reset: 'hard soft mixed merge keep p|patch pathspec-from-file=',
  restore: 'S|staged W|worktree 2|ours 3|theirs s|source= p|patch conflict= pathspec-from-file=',
  rm: 'cached n|dry-run f|force',
  stash: 'm|message=',
  switch: 'f|force discard-changes c|create= C|force-create= orphan= d|detach conflict=',
  'update-ref': 'm=',
  worktree: 'f|force b= B= reason=',
};

const MOST_ALIASES = 8;

function settingOf(pair: string): readonly [string, string] {
  const [key = '', ...value] = pair.split('=');
  return [key.toLowerCase(), value.join('=')];
}

function scriptsOf(subcommand: string, words: ReadonlyArray<string>, options: ParsedOptions): ReadonlyArray<string> {
  if (subcommand === 'rebase') return options.values('exec');
  const verb = subcommand === 'submodule' ? 'foreach' : subcommand === 'bisect' ? 'run' : undefined;
  if (!verb || !words.includes(verb)) return [];
  const command = readOptions(words.slice(words.indexOf(verb) + 1), '', 'leading').operands;
  return [command.length === 1 ? command.join('') : command.map(shellWord).join(' ')];
}

/** `null` for any other program, and for a git that only prints its help. */
export function gitCallOf({ program, words: all, cwd: start }: ProgramRun): GitCall | null {
  if (program !== 'git' && !program.startsWith('git-')) return null;
  const global = readOptions(program === 'git' ? all : [program.slice(4), ...all], GLOBAL, 'leading');
  const config = new Map(global.values('c').map(settingOf));
  const cwd = global.values('C').reduce((from, folder) => absolute(from, folder || '.'), start);
  let [subcommand = '', ...words] = global.operands;
  // An alias cannot hide one of git's own commands.
  for (let turn = 0; turn < MOST_ALIASES && !Object.hasOwn(GRAMMARS, subcommand); turn++) {
    const alias = config.get(`alias.${subcommand.toLowerCase()}`)?.trim();
    if (!alias) break;
    if (alias.startsWith('!')) {
      const scripts = [[alias.slice(1), ...words.map(shellWord)].join(' ')];
      return { subcommand, words, options: readOptions(words), cwd, config, scripts };
    }
    [subcommand = '', ...words] = [...alias.replace(/["']/g, '').split(/\s+/), ...words];
  }
  const options = readOptions(words, Object.hasOwn(GRAMMARS, subcommand) ? GRAMMARS[subcommand] : '');
  if (global.has('help', 'version') || words[0] === '--help' || words[0] === '-h') return null;
  return { subcommand, words, options, cwd, config, scripts: scriptsOf(subcommand, words, options) };
}
