import { flag, type Signature } from './command.ts';

export const PROGRAM = 'assay';

/** The flags that hold only where no command is named. */
export const ROOT_FLAGS = { version: flag.switch('Show the version') };

export interface Catalogue<Entry extends Signature = Signature> {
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

/** Joins words into a name, skipping empty ones. The root's name is empty. */
export const phrase = (...words: ReadonlyArray<string>): string => words.filter(Boolean).join(' ');

/** The commands of a group, at any depth, in the order of declaration. */
export const commandsIn = ({ commands }: Catalogue, group: string): Signature[] =>
  commands.filter(({ name }) => !group || name.startsWith(`${group} `));

/** The words that may follow a group's name. */
export const wordsAfter = (catalogue: Catalogue, group: string): string[] => [
  ...new Set(commandsIn(catalogue, group).flatMap(({ name }) => name.slice(group.length).trimStart().split(' ', 1))),
];

export const commandNamed = <Entry extends Signature>(catalogue: Catalogue<Entry>, name: string): Entry | undefined =>
  catalogue.commands.find((entry) => entry.name === name);

export const summaryOf = (catalogue: Catalogue, name: string): string =>
  catalogue.groups[name] ?? commandNamed(catalogue, name)?.summary ?? '';
