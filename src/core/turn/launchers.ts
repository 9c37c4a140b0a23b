/** A program's name and its arguments. */
export type Argv = ReadonlyArray<string>;

/** Lists are kept as text with spaces between the names, so that loading them costs nothing. */
export const isAmong = (names: string, word: string | undefined): boolean =>
  word !== undefined && !word.includes(' ') && ` ${names} `.includes(` ${word} `);

/** Options that take the next word, in the programs that launch others. */
const VALUED =
  '-C -F -e -f -p -u -W -X --cwd --dir --directory --env --env-file --experimental-loader --extra --file --filter --from --group --import --loader --name --package --prefix --project --python --require --spec --user --with --workdir --workspace';

/** The words from the first that is neither an option nor an option's value. */
export function pastOptions(words: Argv, valued = ''): Argv {
  let at = 0;
  while (/^[-+]/.test(words[at] ?? '')) at += isAmong(`${VALUED} ${valued}`.trim(), words[at]) ? 2 : 1;
  return words.slice(at);
}

const RUNS_NEXT = 'npx pnpx bunx uvx corepack c8 nyc cross-env dotenv xvfb-run xcrun rtk';

const RUNS_AFTER: Readonly<Record<string, string>> = {
  run: 'uv poetry pipenv pdm hatch rye pipx pixi conda mamba micromamba coverage',
  exec: 'npm pnpm yarn bundle composer asdf direnv',
  dlx: 'pnpm yarn',
  x: 'npm bun',
};

/** `./node_modules/.bin/jest` and `jest@29` are `jest`, and `python3.12` is `python`. */
const nameOf = (program: string): string =>
  program
    .slice(program.lastIndexOf('/') + 1)
    .replace(/(?<=.)@.*$/, '')
    .replace(/^(?:py|python[\d.]*|pypy3?)$/, 'python')
    .replace(/^(gradle|mvn)w$/, '$1');

function inContainer(words: Argv): Argv | null {
  const [verb, ...rest] = pastOptions(words[0] === 'compose' ? words.slice(1) : words);
  return isAmong('run exec', verb) ? pastOptions(pastOptions(rest, '-v -w --volume --network').slice(1)) : null;
}

function nextIn(name: string, words: Argv): Argv | null {
  if (isAmong(RUNS_NEXT, name)) return pastOptions(words);
  if (isAmong('docker docker-compose podman', name)) return inContainer(words);
  const rest = pastOptions(words, isAmong('npm', name) ? '-w' : '');
  if (name === 'python' && words[words.length - rest.length - 1] === '-m') return rest;
  const [verb = '', ...after] = rest;
  return Object.hasOwn(RUNS_AFTER, verb) && isAmong(RUNS_AFTER[verb] ?? '', name) ? pastOptions(after, '-n') : null;
}

/** Each command of a chain, outermost first: `uv run python -m pytest`, `python -m pytest`, `pytest`. */
export function launchChain([program, ...words]: Argv): Argv[] {
  const chain: Argv[] = [];
  let next: Argv | null = program === undefined ? null : [program, ...words];
  while (next !== null && next.length > 0 && chain.length < 8) {
    const [name = '', ...rest]: Argv = next;
    chain.push([nameOf(name), ...rest]);
    next = nextIn(nameOf(name), rest);
  }
  return chain;
}
