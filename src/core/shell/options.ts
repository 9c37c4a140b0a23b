export interface ParsedOptions {
  /** Takes the last of an option's names, without dashes. */
  has(...names: ReadonlyArray<string>): boolean;
  values(name: string): ReadonlyArray<string>;
  /** All of them, also those after `--`. */
  readonly operands: ReadonlyArray<string>;
  /** The operands after `--`. */
  readonly separated: ReadonlyArray<string>;
}

interface Option {
  readonly name: string;
  readonly value: 'none' | 'required' | 'attached';
}

function optionsBySpelling(grammar: string): ReadonlyMap<string, Option> {
  const options = new Map<string, Option>();
  for (const entry of grammar.split(' ').filter(Boolean)) {
    const spellings = entry.replace(/[=?]$/, '').split('|');
    const value = entry.endsWith('=') ? 'required' : entry.endsWith('?') ? 'attached' : 'none';
    for (const spelling of spellings) options.set(spelling, { name: spellings.at(-1) ?? '', value });
  }
  return options;
}

function longOption(known: ReadonlyMap<string, Option>, spelling: string): Option | undefined {
  if (spelling.length > 1 && known.has(spelling)) return known.get(spelling);
  const meant = [...known].filter(([name]) => name.length > 1 && name.startsWith(spelling));
  return meant.length === 1 ? meant[0]?.[1] : undefined;
}

/**
 * Reads arguments as getopt and git do: bundled letters, unambiguous prefixes, `--no-` and `--`.
 *
 * `grammar` lists the options that matter, as in `f|force e|exclude= i|in-place?`: `=` takes a value, and `?` takes
 * one only if it is attached. Any other option counts as a switch. With `leading`, the first operand ends the options.
 */
export function readOptions(
  words: ReadonlyArray<string>,
  grammar = '',
  order: 'anywhere' | 'leading' = 'anywhere',
): ParsedOptions {
  const known = optionsBySpelling(grammar);
  const given = new Map<string, string[]>();
  const operands: string[] = [];
  let at = 0;

  const take = ({ name, value }: Option, attached: string | undefined): void => {
    const values = given.get(name) ?? [];
    const text = value === 'none' ? undefined : (attached ?? (value === 'required' ? words[++at] : undefined));
    if (text !== undefined) values.push(text);
    given.set(name, values);
  };
  const takeLong = (word: string): void => {
    const [spelling = '', ...value] = word.slice(2).split('=');
    const option = longOption(known, spelling);
    if (!option && spelling.startsWith('no-')) given.delete(longOption(known, spelling.slice(3))?.name ?? '');
    take(option ?? { name: spelling, value: 'none' }, value.length ? value.join('=') : undefined);
  };
  const takeLetters = (word: string): void => {
    for (let index = 1; index < word.length; index++) {
      const option = known.get(word.charAt(index)) ?? { name: word.charAt(index), value: 'none' };
      take(option, option.value === 'none' ? undefined : word.slice(index + 1) || undefined);
      if (option.value !== 'none') return;
    }
  };

  for (; at < words.length && words[at] !== '--'; at++) {
    const word = words[at] ?? '';
    if (word.startsWith('--')) takeLong(word);
    else if (word.startsWith('-') && word !== '-') takeLetters(word);
    else if (order === 'leading') break;
    else operands.push(word);
  }
  const separated = words[at] === '--' ? words.slice(at + 1) : [];
  return {
    has: (...names) => names.some((name) => given.has(name)),
    values: (name) => given.get(name) ?? [],
    operands: operands.concat(words[at] === '--' ? separated : words.slice(at)),
    separated,
  };
}

/** Lists are kept as text with spaces between the names, so that loading them costs nothing. */
export const isAmong = (names: string, word: string | undefined): boolean =>
  word !== undefined && !word.includes(' ') && ` ${names} `.includes(` ${word} `);
