import { type ParseArgsConfig, parseArgs } from 'node:util';
import * as Arr from 'effect/Array';
import * as Effect from 'effect/Effect';
import * as Either from 'effect/Either';
import { misspelt, nearest } from '../../core/documents/spelling.ts';
import { type AssayError, errorOf, failure } from '../../core/errors.ts';
import { type Issue, issue } from '../../core/issue.ts';
import {
  argName,
  type CommandList,
  commandNamed,
  commandsIn,
  type Flags,
  flagName,
  GLOBAL_FLAGS,
  type Parameter,
  PROGRAM,
  phrase,
  type Signature,
  type Values,
  wordsAfter,
} from './command.ts';

type Syntax = Pick<Signature, 'name' | 'args' | 'flags'>;
type Option = NonNullable<ParseArgsConfig['options']>[string];
type Token = ReturnType<typeof tokenize>[number];
type Input = Values<typeof GLOBAL_FLAGS> & Readonly<Record<string, unknown>>;

const FLAG_SHAPE = /^(--$|(-[^\s\d-]|--+[^\s-])[^\s=]*(=|$))/;

// A NUL, which no real argument holds, keeps parseArgs from taking `- a bullet` and `-1` for flags, and from taking
// `-force` apart into letters.
function mask(word: string): string {
  if (!word.startsWith('-')) return word;
  if (!FLAG_SHAPE.test(word)) return `\0${word}`;
  return /^-[^-]./s.test(word) ? `--\0${word}` : word;
}

const unmask = (word: string): string => word.replace(/^(--)?\0/, '');

function tokenize(flags: Flags, argv: ReadonlyArray<string>, strict: boolean) {
  const options = Object.entries({ ...flags, ...GLOBAL_FLAGS }).map(([key, { placeholder }]) => {
    const option: Option = { type: placeholder === null ? 'boolean' : 'string' };
    return [flagName(key), key === 'help' ? { ...option, short: 'h' } : option] as const;
  });
  const args = argv.map(mask);
  return parseArgs({ args, options: Object.fromEntries(options), strict, allowPositionals: true, tokens: true }).tokens;
}

/** A reading that refuses nothing, for finding the command and for explaining what the strict one refused. */
const tokensOf = (flags: Flags, argv: ReadonlyArray<string>): Token[] => tokenize(flags, argv, false);

const positionalsOf = (tokens: ReadonlyArray<Token>): string[] =>
  tokens.flatMap((token) => (token.kind === 'positional' ? [unmask(token.value)] : []));

/** The words that are no flag, nor the value of a global one. */
export const wordsIn = (argv: ReadonlyArray<string>): string[] => positionalsOf(tokensOf({}, argv));

/** Whether one of the spellings stands alone as a flag: `-h` does, and `--help=no` does not. */
export const hasFlag = (flags: Flags, argv: ReadonlyArray<string>, ...spellings: ReadonlyArray<string>): boolean =>
  tokensOf(flags, argv).some(({ kind, index }) => kind === 'option' && spellings.includes(argv[index] ?? ''));

/** Needs no command, so that a mistake in any other word is still reported as JSON. */
export const wantsJson = (argv: ReadonlyArray<string>): boolean =>
  Arr.takeWhile(argv, (word) => word !== '--').some((word) => /^--json(=|$)/.test(word));

const seeHelp = ({ name }: Syntax): string => `See \`${phrase(PROGRAM, name)} --help\`.`;

/** The arguments that hold a person's own words, which may begin with a dash. */
const FREE_TEXT = ['text', 'query', 'title', 'goal'];

function unknownFlagHint(syntax: Syntax): string {
  const text = FREE_TEXT.find((key) => key in syntax.args);
  const asText =
    text && `If it is part of ${argName(text)}, end the line with \`--\` and then ${argName(text)} in quotes.`;
  return phrase(asText ?? '', seeHelp(syntax));
}

const explainRefusal = (syntax: Syntax, argv: ReadonlyArray<string>): Effect.Effect<never, AssayError> =>
  Effect.gen(function* () {
    const known = new Map(Object.entries({ ...syntax.flags, ...GLOBAL_FLAGS }).map(([key, it]) => [flagName(key), it]));
    const issues = tokensOf(syntax.flags, argv).flatMap((token): Issue[] => {
      if (token.kind !== 'option') return [];
      const typed = argv[token.index]?.split('=')[0] ?? token.rawName;
      const placeholder = known.get(token.name)?.placeholder;
      if (placeholder === undefined) {
        const near = nearest(typed.replace(/^-+/, ''), [...known.keys()]);
        const hint = near ? `Did you mean --${near}?` : unknownFlagHint(syntax);
        return [issue('usage', `\`${phrase(PROGRAM, syntax.name)}\` has no flag ${typed}.`, hint)];
      }
      if (placeholder === null) {
        return token.inlineValue ? [issue('usage', `${typed} takes no value.`, `Write ${typed} alone.`)] : [];
      }
      if (token.value !== undefined && (token.inlineValue || !token.value.startsWith('-'))) return [];
      const asValue = token.value === undefined ? '' : `, or ${typed}=${unmask(token.value)} if that is the value`;
      return [issue('usage', `${typed} needs a value.`, `Write ${typed} ${placeholder}${asValue}.`)];
    });
    return yield* errorOf(Arr.dedupeWith(issues, (a, b) => a.message === b.message));
  });

function bind(syntax: Syntax, tokens: ReadonlyArray<Token>): Either.Either<Input, AssayError> {
  const input: Record<string, unknown> = {};
  const issues: Issue[] = [];
  const refuse = (message: string, hint: string): number => issues.push(issue('usage', message, hint));

  function read(key: string, label: string, parameter: Parameter<unknown>, words: ReadonlyArray<string>): void {
    const value = parameter.read(words);
    const hint = `${label}: ${parameter.help.replace(/\.$/, '')}. ${seeHelp(syntax)}`;
    if (parameter.required && words.length === 0) refuse(`${label} is missing.`, hint);
    else if (Either.isLeft(value)) refuse(`${label} takes ${value.left}, not ${JSON.stringify(words[0])}.`, hint);
    else input[key] = value.right;
  }

  const positionals = positionalsOf(tokens);
  for (const [key, arg] of Object.entries(syntax.args)) read(key, argName(key), arg, positionals.splice(0, 1));
  if (positionals.length > 0) {
    const hint = `Put quotes around text that holds spaces. ${seeHelp(syntax)}`;
    refuse(`The argument ${JSON.stringify(positionals[0])} is one too many.`, hint);
  }
  for (const [key, flag] of Object.entries({ ...syntax.flags, ...GLOBAL_FLAGS })) {
    const name = flagName(key);
    const words = tokens.flatMap((it) => (it.kind === 'option' && it.name === name ? [unmask(it.value ?? '')] : []));
    const clashes = words.length > 1 && flag.placeholder !== null && !flag.repeated;
    if (clashes) refuse(`--${name} is given more than once.`, 'Keep the one that you mean.');
    else read(key, `--${name}`, flag, words);
  }
  return issues.length > 0 ? Either.left(errorOf(issues)) : Either.right(input as Input);
}

/** The values of a command's arguments and flags, the global ones included, under their keys. */
export const parse = (syntax: Syntax, argv: ReadonlyArray<string>): Effect.Effect<Input, AssayError> =>
  Effect.matchEffect(
    Effect.try(() => tokenize(syntax.flags, argv, true)),
    { onFailure: () => explainRefusal(syntax, argv), onSuccess: (tokens) => bind(syntax, tokens) },
  );

const verbOf = (name: string): string => name.slice(name.lastIndexOf(' ') + 1);

/** Goes down from `name` for as long as each word is near one that may come next. */
function follow(list: CommandList, name: string, [typed, ...later]: ReadonlyArray<string>): string {
  const near = typed && nearest(typed, wordsAfter(list, name));
  return near ? follow(list, phrase(name, near), later) : name;
}

/** What was probably meant by `typed`, which is no word of the group, and by the words after it. */
export function meantCommand(
  list: CommandList,
  group: string,
  typed: string,
  later: ReadonlyArray<string>,
): string | undefined {
  const namesIn = (within: string): string[] => commandsIn(list, within).map(({ name }) => name);
  const withVerb = (within: string, verb: string | undefined): string | undefined =>
    namesIn(within).find((name) => name === verb || verbOf(name) === verb);
  const guesses = [
    // The verb before its group, as in `run campaign`.
    later[0] && commandNamed(list, phrase(group, later[0], typed))?.name,
    withVerb(group, typed),
    follow(list, group, [typed, ...later]),
    withVerb('', typed),
    misspelt(typed, ['help']) && phrase('help', group),
    misspelt(typed, ['version']) && '--version',
    withVerb('', misspelt(typed, namesIn('').map(verbOf))),
  ];
  return guesses.find((guess) => guess && guess !== group);
}

export interface Route {
  /** The longest run of leading words that names a command or a group. */
  readonly name: string;
  /** The first word after the name, unless a flag of the command's own comes before it. */
  readonly next: string | undefined;
  /** Whether the word `help` stood before the end of the name, or after a group's. */
  readonly afterHelp: boolean;
  /** The arguments without those words. */
  readonly rest: ReadonlyArray<string>;
}

const GLOBAL_NAMES = ['project-root', 'json', 'help'];

/** Finds which command is meant. Global flags may stand anywhere among its words. */
export function route(list: CommandList, argv: ReadonlyArray<string>): Route {
  const used = new Set<number>();
  let name = '';
  let next: string | undefined;
  let afterHelp = false;
  for (const token of tokensOf(GLOBAL_FLAGS, argv)) {
    if (token.kind === 'option' && GLOBAL_NAMES.includes(token.name)) continue;
    if (token.kind !== 'positional') break;
    if (token.value === 'help' && !commandNamed(list, name)) afterHelp = true;
    else if (wordsAfter(list, name).includes(token.value)) name = phrase(name, token.value);
    else {
      next = argv[token.index];
      break;
    }
    used.add(token.index);
  }
  return { name, next, afterHelp, rest: argv.filter((_, at) => !used.has(at)) };
}

export function unknownCommand(
  list: CommandList,
  group: string,
  typed: string,
  later: ReadonlyArray<string>,
): AssayError {
  const meant = meantCommand(list, group, typed, later);
  const listing = `\`${phrase(PROGRAM, group)} --help\` lists the commands.`;
  return failure(
    'usage',
    `There is no command \`${phrase(PROGRAM, group, typed)}\`.`,
    meant ? `Did you mean \`${PROGRAM} ${meant}\`? ${listing}` : listing,
  );
}

export const missingCommand = (list: CommandList, group: string): AssayError =>
  failure(
    'usage',
    `\`${phrase(PROGRAM, group)}\` needs a command, before any flag of that command.`,
    `Follow it with one of ${wordsAfter(list, group).join(', ')}.`,
  );
