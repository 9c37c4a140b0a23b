import { launchedBy, nameOf, splitAssignments } from '../../../../core/shell/launchers.ts';

/** A program's name and its arguments. */
export type Argv = ReadonlyArray<string>;

/** Lists are kept as text with spaces between the names, so that loading them costs nothing. */
export const isAmong = (names: string, word: string | undefined): boolean =>
  word !== undefined && !word.includes(' ') && ` ${names} `.includes(` ${word} `);

/** Options that take the next word, in the programs that run checks. */
const VALUED =
  '-C -F -e -f -p -u -W -X --cwd --dir --directory --env --env-file --experimental-loader --extra --file --filter --from --group --import --loader --name --package --prefix --project --python --require --spec --user --with --workdir --workspace';

/** The words from the first that is neither an option nor an option's value. */
export function pastOptions(words: Argv, valued = ''): Argv {
  let at = 0;
  while (/^[-+]/.test(words[at] ?? '')) at += isAmong(`${VALUED} ${valued}`.trim(), words[at]) ? 2 : 1;
  return words.slice(at);
}

/** Each command of a chain, outermost first: `uv run python -m pytest`, `python -m pytest`, `pytest`. */
export function launchChain([program, ...words]: Argv): Argv[] {
  if (program === undefined) return [];
  const inner = launchedBy({ program, words, input: null });
  const next = inner && 'command' in inner && inner.doubt !== 'perhaps' ? inner.command : [];
  return [[nameOf(program), ...words], ...launchChain(splitAssignments(next)[1])];
}
