import * as Args from '@effect/cli/Args';
import * as Descriptor from '@effect/cli/CommandDescriptor';
import * as Options from '@effect/cli/Options';
import * as Arr from 'effect/Array';
import * as Effect from 'effect/Effect';
import { type Catalogue, commandNamed, PROGRAM, phrase, summaryOf, wordsAfter } from './catalogue.ts';
import { type Flag, flagName, GLOBAL_FLAGS } from './command.ts';

const GENERATORS = {
  bash: Descriptor.getBashCompletions,
  zsh: Descriptor.getZshCompletions,
  fish: Descriptor.getFishCompletions,
};

// The generators add the flags of @effect/cli's own parser to every command. Of those, only `--help` holds there.
const FOREIGN_WORDS = / ?--(completions|log-level|wizard|version)(?=[ "])/g;
const FOREIGN_LINE = /(?:'--| -l )(completions|log-level|wizard|version)[[ ]/;

function optionFor(name: string, { placeholder, choices }: Flag<unknown>): Options.Options<unknown> {
  if (placeholder === null) return Options.boolean(name);
  if (choices) return Options.choice(name, choices);
  if (placeholder === 'DIR') return Options.directory(name);
  return placeholder === 'FILE' ? Options.file(name) : Options.text(name);
}

function optionOf([key, flag]: [string, Flag<unknown>]): Options.Options<unknown> {
  const option = Options.withDescription(optionFor(flagName(key), flag), flag.help);
  return flag.repeated ? Options.repeated(option) : option;
}

function describe(catalogue: Catalogue, name: string, word: string): Descriptor.Command<unknown> {
  const found = commandNamed(catalogue, name);
  const flags = Object.entries({ ...found?.flags, ...GLOBAL_FLAGS }).filter(([key]) => key !== 'help');
  const own = Descriptor.withDescription(
    Descriptor.make(word, Options.all(flags.map(optionOf)), Args.none),
    summaryOf(catalogue, name),
  );
  const below = wordsAfter(catalogue, name).map((next): [string, Descriptor.Command<unknown>] => [
    next,
    describe(catalogue, phrase(name, next), next),
  ]);
  return Arr.isNonEmptyArray(below) ? Descriptor.withSubcommands(own, below) : own;
}

export const completionScript = (catalogue: Catalogue, shell: keyof typeof GENERATORS): Effect.Effect<string> =>
  Effect.map(GENERATORS[shell](describe(catalogue, '', PROGRAM), PROGRAM), (lines) =>
    lines
      .filter((line) => !FOREIGN_LINE.test(line))
      .map((line) => (line.includes('opts="') ? line.replace(FOREIGN_WORDS, '') : line))
      .join('\n'),
  );
