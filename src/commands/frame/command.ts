import type * as Effect from 'effect/Effect';
import * as Either from 'effect/Either';
import type * as Scope from 'effect/Scope';
import type { AssayError } from '../../core/errors.ts';
import type { Issue } from '../../core/issue.ts';
import type { Features } from '../../engine/feature.ts';
import type { Services } from '../../engine/program.ts';
import type { Files } from '../../services/files.ts';
import type { Terminal } from './terminal.ts';

export interface Reply {
  /** What `--json` prints, beside `ok`, `issues` and `warnings`. */
  readonly data: object;
  /** What a person reads instead. */
  readonly text: string;
  /** Any issue makes the command fail; the data and the text are still shown. */
  readonly issues?: ReadonlyArray<Issue>;
  /** What a person reads instead of `issues`, where fewer words serve better. */
  readonly digest?: ReadonlyArray<Issue>;
  readonly warnings?: ReadonlyArray<Issue>;
}

export interface Parameter<A> {
  readonly help: string;
  readonly required: boolean;
  readonly choices?: ReadonlyArray<string>;
  /** The value, from the words that were given for it. On the left, what it takes instead: `a whole number`. */
  readonly read: (words: ReadonlyArray<string>) => Either.Either<A, string>;
}

export interface Flag<A> extends Parameter<A> {
  /** How help shows the value, such as `FILE`. `null` for a switch. */
  readonly placeholder: string | null;
  readonly repeated: boolean;
}

type Args = Readonly<Record<string, Parameter<unknown>>>;
export type Flags = Readonly<Record<string, Flag<unknown>>>;
type None = Record<never, never>;

export type Values<Table> = { readonly [Key in keyof Table]: Table[Key] extends Parameter<infer A> ? A : never };

/** What every command may use, inside a repository or not. */
export type Frame = Terminal | Scope.Scope;

interface Description {
  /** The words that call it, such as `work create`. */
  readonly name: string;
  readonly summary: string;
  /** A whole command line. */
  readonly example: string;
  /** The hint shown when a signal stops it, where running it again is not the way to go on. */
  readonly interruptedHint?: string;
  /** It answers as it starts, and runs until a signal, which then leaves nothing to report. */
  readonly serves?: boolean;
}

type Action<Input, R> =
  | {
      readonly standalone?: false;
      readonly run: (input: Input) => Effect.Effect<Reply, AssayError, R>;
      /**
       * It is about the user's own data, and runs outside a repository too, with git and the ledgers void. With
       * `unlocated` it does not look for one.
       */
      readonly anywhere?: true | 'unlocated';
      /** Answers instead of `run` where no project can be opened. `null` if this input needs one. */
      readonly outside?: (input: Input) => Effect.Effect<Reply | null, AssayError, Terminal | Files | Features>;
    }
  | {
      readonly standalone: true;
      /** `projectRoot` is the flag as it was typed. */
      readonly run: (input: Input, projectRoot?: string) => Effect.Effect<Reply, AssayError, Frame>;
    };

/** All that the parser, help and completions know of a command. */
export interface Signature extends Description {
  readonly args: Args;
  readonly flags: Flags;
}

export type Command<R> = Signature & Action<Readonly<Record<string, unknown>>, R>;

/**
 * Declares a command. `args` are positional, in order. The key `reviewBudget` of `flags` is `--review-budget`. A
 * `standalone` command needs no repository, and so gets none of the services.
 */
export function command<A extends Args = None, F extends Flags = None, R = never>(
  definition: Description & { readonly args?: A; readonly flags?: F } & Action<Values<A> & Values<F>, R>,
): Command<R> {
  // The parser fills the input from these same tables, so it has the type that `run` expects.
  return { args: {}, flags: {}, ...definition } as Command<R>;
}

export const flagName = (key: string): string => key.replace(/[A-Z]/g, (capital) => `-${capital.toLowerCase()}`);

export const argName = (key: string): string => flagName(key).replaceAll('-', '_').toUpperCase();

const optional = <A>(help: string, takes: string, parse: (text: string) => A | null): Parameter<A | undefined> => ({
  help,
  required: false,
  read: ([text]) => {
    const value = text === undefined ? undefined : parse(text);
    return value === null ? Either.left(takes) : Either.right(value);
  },
});

const anyText = (help: string): Parameter<string | undefined> => optional(help, 'text', (text) => text);

const someText = (help: string): Parameter<string> => ({
  help,
  required: true,
  read: ([text]) => (text ? Either.right(text) : Either.left('a value')),
});

const oneOf = <Choice extends string>(choices: ReadonlyArray<Choice>, help: string): Parameter<Choice | undefined> => ({
  ...optional(help, `one of ${choices.join(', ')}`, (text) => choices.find((choice) => choice === text) ?? null),
  choices,
});

const single = <A>(placeholder: string, parameter: Parameter<A>): Flag<A> => ({
  ...parameter,
  placeholder,
  repeated: false,
});

export const arg = {
  required: someText,
  optional: anyText,
  optionalChoice: oneOf,
  /** Required. */
  choice: <const Choice extends string>(choices: ReadonlyArray<Choice>, help: string): Parameter<Choice> => ({
    ...oneOf(choices, help),
    required: true,
    read: ([text = '']) => oneOf(choices, help).read([text]) as Either.Either<Choice, string>,
  }),
};

export const flag = {
  switch: (help: string): Flag<boolean> => ({
    help,
    required: false,
    placeholder: null,
    repeated: false,
    read: (words) => Either.right(words.length > 0),
  }),
  text: (placeholder: string, help: string): Flag<string | undefined> => single(placeholder, anyText(help)),
  required: (placeholder: string, help: string): Flag<string> => single(placeholder, someText(help)),
  repeated: (placeholder: string, help: string): Flag<ReadonlyArray<string>> => ({
    help,
    required: false,
    placeholder,
    repeated: true,
    read: Either.right,
  }),
  count: (placeholder: string, help: string, { min = 0 }: { readonly min?: number } = {}): Flag<number | undefined> =>
    single(
      placeholder,
      optional(help, `a whole number, ${min} or more`, (text) =>
        /^\d{1,15}$/.test(text) && Number(text) >= min ? Number(text) : null,
      ),
    ),
  choice: <const Choice extends string>(choices: ReadonlyArray<Choice>, help: string): Flag<Choice | undefined> =>
    single(choices.join('|'), oneOf(choices, help)),
  /** `parse` gives `null` for a text that it cannot read. */
  parsed: <A>(placeholder: string, help: string, parse: (text: string) => A | null): Flag<A | undefined> =>
    single(placeholder, optional(help, `a valid ${placeholder}`, parse)),
};

/** The flags of every command, which the frame itself acts on. */
export const GLOBAL_FLAGS = {
  projectRoot: single(
    'DIR',
    optional('Work on the project in this folder', 'a folder', (text) => text || null),
  ),
  json: flag.switch('Print one JSON object'),
  help: flag.switch('Show help'),
};

export const PROGRAM = 'assay';

/** The flags that hold only where no command is named. */
export const ROOT_FLAGS = { version: flag.switch('Show the version') };

export interface CommandList<Entry extends Signature = Signature> {
  readonly commands: ReadonlyArray<Entry>;
  /** A summary for each first word that several commands share. */
  readonly groups: Readonly<Record<string, string>>;
  /** Names of the commands that the root help leads with. */
  readonly featured: ReadonlyArray<string>;
  /** The root help lists the other first words under these headings, and any that is left over under "Other". */
  readonly topics?: Readonly<Record<string, ReadonlyArray<string>>>;
  /** The first line of the root help. */
  readonly summary?: string;
}

/** What a feature adds to the command line. */
export type CommandSet = Pick<CommandList<Command<Services | Frame>>, 'commands' | 'groups'>;

/** Joins words into a name, skipping empty ones. The root's name is empty. */
export const phrase = (...words: ReadonlyArray<string>): string => words.filter(Boolean).join(' ');

/** The commands of a group, at any depth, in the order of declaration. */
export const commandsIn = ({ commands }: CommandList, group: string): Signature[] =>
  commands.filter(({ name }) => !group || name.startsWith(`${group} `));

/** The words that may follow a group's name. */
export const wordsAfter = (list: CommandList, group: string): string[] => [
  ...new Set(commandsIn(list, group).flatMap(({ name }) => name.slice(group.length).trimStart().split(' ', 1))),
];

export const commandNamed = <Entry extends Signature>(list: CommandList<Entry>, name: string): Entry | undefined =>
  list.commands.find((entry) => entry.name === name);

export const summaryOf = (list: CommandList, name: string): string =>
  list.groups[name] ?? commandNamed(list, name)?.summary ?? '';
