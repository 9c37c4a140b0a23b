import { type AssayError, failure } from '../../core/errors.ts';
import { type Catalogue, commandNamed, PROGRAM, phrase, wordsAfter } from './catalogue.ts';
import { GLOBAL_FLAGS } from './command.ts';
import { meantCommand } from './meant.ts';
import { tokensOf } from './parse.ts';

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
export function route(catalogue: Catalogue, argv: ReadonlyArray<string>): Route {
  const used = new Set<number>();
  let name = '';
  let next: string | undefined;
  let afterHelp = false;
  for (const token of tokensOf(GLOBAL_FLAGS, argv)) {
    if (token.kind === 'option' && GLOBAL_NAMES.includes(token.name)) continue;
    if (token.kind !== 'positional') break;
    if (token.value === 'help' && !commandNamed(catalogue, name)) afterHelp = true;
    else if (wordsAfter(catalogue, name).includes(token.value)) name = phrase(name, token.value);
    else {
      next = argv[token.index];
      break;
    }
    used.add(token.index);
  }
  return { name, next, afterHelp, rest: argv.filter((_, at) => !used.has(at)) };
}

export function unknownCommand(
  catalogue: Catalogue,
  group: string,
  typed: string,
  later: ReadonlyArray<string>,
): AssayError {
  const meant = meantCommand(catalogue, group, typed, later);
  const listing = `\`${phrase(PROGRAM, group)} --help\` lists the commands.`;
  return failure(
    'usage',
    `There is no command \`${phrase(PROGRAM, group, typed)}\`.`,
    meant ? `Did you mean \`${PROGRAM} ${meant}\`? ${listing}` : listing,
  );
}

export const missingCommand = (catalogue: Catalogue, group: string): AssayError =>
  failure(
    'usage',
    `\`${phrase(PROGRAM, group)}\` needs a command, before any flag of that command.`,
    `Follow it with one of ${wordsAfter(catalogue, group).join(', ')}.`,
  );
