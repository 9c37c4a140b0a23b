import { searchOf } from './find.ts';
import type { Place, Run } from './invocation.ts';
import { readOptions } from './options.ts';
import { absolute, UNKNOWN, within } from './paths.ts';

const unescaped = (text: string): string => text.replace(/\\[n0]/g, '\n').replace(/\\t/g, '\t');

function formatted([format = '', ...values]: ReadonlyArray<string>): string | null {
  const pieces = unescaped(format).split(/%[sb]/);
  if (format.length * values.length > 100_000) return null;
  let [text, at] = ['', 0];
  do text += pieces.reduce((made, piece) => made + (values[at++] ?? '') + piece);
  while (at > 0 && at < values.length);
  return text;
}

function printedByGit({ words, cwd }: Run, { checkout }: Place): string | null {
  const top = checkout && cwd && within(checkout, cwd) !== null ? checkout : UNKNOWN;
  if (words[0] === 'ls-files' || words.includes('--name-only')) return `./${UNKNOWN}`;
  if (words[0] !== 'rev-parse') return null;
  if (words.includes('--show-toplevel')) return top;
  return words.some((word) => /^--(absolute-)?git-(common-)?dir$/.test(word)) ? `${top}/.git` : null;
}

/** What a program prints, for the few by which a line builds a path or another command. */
export function printedBy(run: Run, place: Place): string | null {
  const { program, words, cwd, input } = run;
  const last = words.at(-1) ?? '';
  switch (program) {
    case 'cd':
    case 'set':
      return '';
    case 'echo': {
      const start = words.findIndex((word) => !/^-[neE]+$/.test(word));
      const text = `${words.slice(start < 0 ? words.length : start).join(' ')}\n`;
      return /^-n?e/.test(words[0] ?? '') ? unescaped(text) : text;
    }
    case 'printf':
      return formatted(words[0] === '--' ? words.slice(1) : words);
    case 'cat':
      return readOptions(words, '').operands.every((file) => file === '-') ? input : null;
    case 'tee':
      return input;
    case 'pwd':
      return cwd;
    case 'dirname':
      return absolute(cwd, `${last}/..`);
    case 'realpath':
    case 'readlink':
      return absolute(cwd, last);
    case 'which':
    case 'command':
      return last;
    case 'find':
      return searchOf(words).found.join('\n');
    case 'git':
      return printedByGit(run, place);
    default:
      return null;
  }
}
