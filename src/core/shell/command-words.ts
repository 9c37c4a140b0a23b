import * as Either from 'effect/Either';
import { type CommandArgument, parse, type Redirection, type WordPart } from 'unbash';

const SYNTAX: Readonly<Record<string, string>> = {
  Pipeline: 'a pipeline',
  AndOr: '&& or ||',
  Subshell: 'a subshell',
  Assignment: 'a variable assignment',
  Redirect: 'a redirection',
  HereString: 'a redirection',
  HereDoc: 'a here-document',
  Glob: 'an unquoted glob',
  ExtendedGlob: 'an unquoted glob',
  BraceExpansion: 'a brace expansion',
  SimpleExpansion: 'a variable',
  ParameterExpansion: 'a variable',
  CommandExpansion: 'a command substitution',
  ProcessSubstitution: 'a process substitution',
  ArithmeticExpansion: 'arithmetic',
};

const nameOf = ({ type }: { readonly type: string }): string => SYNTAX[type] ?? 'a shell construct';

/** The program and its arguments, unquoted. On the left, the syntax that needs a shell, such as "a pipeline". */
export function commandWords(command: string): Either.Either<ReadonlyArray<string>, string> {
  const script = parse(command);
  const [statement, ...others] = script.commands;
  if (script.errors?.length) return Either.left('an unclosed quote or other broken syntax');
  if (!statement) return Either.left('no program to run');
  if (statement.background) return Either.left('a background job');
  if (others.length > 0) return Either.left('several commands');
  if (statement.command.type !== 'Command') return Either.left(nameOf(statement.command));
  const { prefix, name, suffix } = statement.command;
  return Either.all([...prefix, ...(name ? [name] : []), ...suffix].map(literalOf));
}

function literalOf(word: CommandArgument | Redirection): Either.Either<string, string> {
  if (word.type !== 'Word') return Either.left(nameOf(word));
  if (word.text.startsWith('~')) return Either.left('a ~ for the home folder');
  const [expansion] = (word.parts ?? []).flatMap(expansionsIn);
  return expansion ? Either.left(nameOf(expansion)) : Either.right(word.value);
}

function expansionsIn(part: WordPart): ReadonlyArray<WordPart> {
  if (part.type === 'DoubleQuoted') return part.parts.flatMap(expansionsIn);
  return part.type === 'Literal' || part.type === 'SingleQuoted' || part.type === 'AnsiCQuoted' ? [] : [part];
}
