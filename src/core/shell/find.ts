import { UNKNOWN } from './paths.ts';

export interface FindCall {
  /** Globs for what it finds. One that ends in `/**` stands for all that a folder holds. */
  readonly found: ReadonlyArray<string>;
  readonly deletes: boolean;
  /** What `-exec` and its kin run, with `{}` still in place. */
  readonly commands: ReadonlyArray<ReadonlyArray<string>>;
}

const RUNS = /^-(exec|ok)(dir)?$/;
const NAMES = /^-i?(name|path|wholename)$/;
const NARROWS =
  /^(!|-(not|i?regex|empty|size|perm|links|inum|samefile|i?lname|xtype|(no)?(user|group)|[acm](time|min)|[ac]?newer\w*))$/;

const MOST_FOUND = 64;

/** Reads the arguments of `find`. */
export function findCallOf(words: ReadonlyArray<string>): FindCall {
  const roots: string[] = [];
  const commands: string[][] = [];
  let [names, narrowed, deletes, at] = [[] as string[], false, false, 0];
  while (/^-[HLPE]$/.test(words[at] ?? '')) at++;
  for (; at < words.length && !/^[-(!]/.test(words[at] ?? ''); at++) roots.push(words[at] ?? '');
  for (; at < words.length; at++) {
    const [word = '', next = ''] = [words[at], words[at + 1]];
    if (RUNS.test(word)) {
      const command: string[] = [];
      while (++at < words.length && words[at] !== ';' && words[at] !== '+') command.push(words[at] ?? '');
      commands.push(command);
    } else if (word === '-prune' && /^-or?$/.test(next)) [names, narrowed] = [[], true];
    else if (NAMES.test(word) && !/^(!|-not)$/.test(words[at - 1] ?? '')) names.push(next.replace(/^(\.|\*)\//, ''));
    else if (NARROWS.test(word) || (word === '-type' && next === 'l')) narrowed = true;
    else deletes ||= word === '-delete';
  }
  const inside = names.length ? names.slice(0, MOST_FOUND).map((name) => `**/${name}`) : [narrowed ? UNKNOWN : '**'];
  const found = (roots.length ? roots : ['.']).flatMap((root) => inside.map((glob) => `${root}/${glob}`));
  return { found: found.slice(0, MOST_FOUND), deletes, commands };
}
