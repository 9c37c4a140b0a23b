import type { Signature } from './command.ts';

export const PROGRAM = 'assay';

export interface Catalogue<Entry extends Signature = Signature> {
  readonly commands: ReadonlyArray<Entry>;
  /** A summary for each first word that several commands share. */
  readonly groups: Readonly<Record<string, string>>;
  /** Names of the commands that the root help leads with. */
  readonly featured: ReadonlyArray<string>;
  /** The first line of the root help. */
  readonly summary?: string;
}

/** Joins words into a name, skipping empty ones. The root's name is empty. */
export const phrase = (...words: ReadonlyArray<string>): string => words.filter(Boolean).join(' ');

/** The words that may follow a group's name, in the order of declaration. */
export function wordsAfter({ commands }: Catalogue, group: string): string[] {
  const prefix = group && `${group} `;
  const below = commands.filter(({ name }) => name.startsWith(prefix));
  return [...new Set(below.flatMap(({ name }) => name.slice(prefix.length).split(' ', 1)))];
}

export const commandNamed = <Entry extends Signature>(catalogue: Catalogue<Entry>, name: string): Entry | undefined =>
  catalogue.commands.find((entry) => entry.name === name);

export const summaryOf = (catalogue: Catalogue, name: string): string =>
  catalogue.groups[name] ?? commandNamed(catalogue, name)?.summary ?? '';
