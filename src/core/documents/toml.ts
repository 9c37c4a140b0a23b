import * as Either from 'effect/Either';
import { parse, TomlError } from 'smol-toml';
import { Problems } from './problems.ts';
import { checkSource, type Parsed, type Source } from './source.ts';

const SYNTAX_HINT = 'Write one key = "value" a line, with straight quotes, ordinary spaces and LF or CRLF line ends.';

export function readToml(source: Source): Parsed<Readonly<Record<string, unknown>>> {
  return Either.flatMap(checkSource(source), ({ file, text }) => {
    const problems = new Problems(file);
    const toml = Either.try(() => parse(text.replace(/^\uFEFF/, '')));
    if (Either.isLeft(toml)) {
      const { line, message } = toml.left instanceof TomlError ? toml.left : { line: 1, message: 'Invalid TOML' };
      problems.add(line, `${message.split('\n', 1)[0]}.`, SYNTAX_HINT);
    }
    return problems.or(Either.getOrElse(toml, () => ({})));
  });
}

/** The first line that sets most of a key's path. The TOML parser keeps no positions. */
export function lineOf(text: string, keys: ReadonlyArray<string>): number {
  const split = (dotted: string) => dotted.split('.').map((key) => key.replace(/["']/g, '').trim());
  let table: ReadonlyArray<string> = [];
  let best = { line: 1, shared: 0 };
  for (const [index, line] of text.split('\n').entries()) {
    const [, header, key] = /^(?:\[+([^[\]]+)\]|([^=#]+)=)/.exec(line.trim()) ?? [];
    if (header) table = split(header);
    else if (!key) continue;
    const path = key ? [...table, ...split(key)] : table;
    const differsAt = keys.findIndex((part, at) => path[at] !== part);
    if (differsAt < 0) return index + 1;
    if (differsAt > best.shared) best = { line: index + 1, shared: differsAt };
  }
  return best.line;
}
