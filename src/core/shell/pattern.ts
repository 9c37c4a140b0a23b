import { baseName } from '../tree.ts';
import { gitCallOf } from './git.ts';
import type { Invocation } from './invocation.ts';
import { commonName, launchedBy, SHELL } from './launchers.ts';
import { matchesWildcard } from './paths.ts';

const isOption = (word: string): boolean => /^-./.test(word);

const wordsOf = (pattern: string): ReadonlyArray<string> =>
  (pattern.match(/(?:"[^"]*"|'[^']*'|\S)+/g) ?? []).map((word) => word.replace(/"([^"]*)"|'([^']*)'/g, '$1$2'));

function namesProgram(wanted: string, path: string): boolean {
  const bare = wanted.replace(/^\.\//, '');
  const names = [path, path.replace(/(?<=[^/])@[^/]*$/, ''), baseName(path), commonName(path)];
  if (!/[/@*]/.test(bare) && commonName(bare) === commonName(path)) return true;
  return names.some((name) => matchesWildcard(bare, name)) || matchesWildcard(`*/${bare}`, path);
}

function hasOption(wanted: string, words: ReadonlyArray<string>): boolean {
  if (words.some((word) => matchesWildcard(wanted, word) || word.startsWith(`${wanted}=`))) return true;
  const letters = words.filter((word) => /^-[a-zA-Z]{1,4}$/.test(word)).join('');
  return /^-[a-zA-Z]{1,4}$/.test(wanted) && [...wanted].every((letter) => letters.includes(letter));
}

function hasOperands(wanted: ReadonlyArray<string>, words: ReadonlyArray<string>): boolean {
  let matched = 0;
  for (const [at, word] of words.entries()) {
    const next = wanted[matched];
    if (next === undefined) break;
    if (isOption(word)) continue;
    const before = words[at - 1] ?? '';
    if (matchesWildcard(next.replace(/^\.\/(?=.)/, ''), word.replace(/^\.\/(?=.)/, ''))) matched++;
    // A word after an option may be its value.
    else if (!isOption(before) || before.includes('=')) return false;
  }
  return wanted.slice(matched).every((word) => word === '*');
}

/**
 * A pattern is the start of a command, such as `terraform destroy`. Its options may stand anywhere in the command,
 * which may have others, and `*` stands for any text within a word. It may begin with a wrapper, or leave that out.
 */
export function matchesPattern(invocation: Invocation, pattern: string): boolean {
  const all = wordsOf(pattern);
  const [program, ...words] = all.slice(all.findIndex((word) => !/^\w+=/.test(word)));
  if (!program || !invocation.program) return false;
  // `--env=prod` and `--env prod` are one thing.
  const apart = (list: ReadonlyArray<string>): ReadonlyArray<string> =>
    list.flatMap((word) => /^(--[\w-]+)=(.*)$/s.exec(word)?.slice(1) ?? [word]);
  const wanted = apart(words);
  const git = gitCallOf(invocation);
  const spellings = [
    [invocation.path, ...invocation.words],
    ...invocation.via,
    ...(SHELL.test(invocation.program) ? [invocation.words] : []),
    ...(git ? [['git', git.subcommand, ...git.words]] : []),
  ];
  return spellings.some(([path = '', ...rest]) => {
    if (!namesProgram(program, path)) return false;
    const given = apart(rest);
    const operands = wanted.filter((word) => !isOption(word));
    return wanted.filter(isOption).every((option) => hasOption(option, given)) && hasOperands(operands, given);
  });
}

/** `npx wrangler deploy` means `wrangler deploy`, however that is found. `npx *` and `sudo rm` mean what they say. */
export function withoutRunner(pattern: string): string {
  const [program = '', ...words] = wordsOf(pattern);
  const inner = launchedBy({ program, words, input: null });
  const isNamed = inner?.finds && 'command' in inner && inner.command.length > 1 && !inner.command[0]?.includes('*');
  return isNamed ? withoutRunner(inner.command.map((word) => `"${word}"`).join(' ')) : pattern;
}
