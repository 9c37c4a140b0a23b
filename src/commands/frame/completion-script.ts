import * as Args from '@effect/cli/Args';
import * as Descriptor from '@effect/cli/CommandDescriptor';
import * as Options from '@effect/cli/Options';
import * as Arr from 'effect/Array';
import * as Effect from 'effect/Effect';
import { type Catalogue, commandNamed, PROGRAM, phrase, summaryOf, wordsAfter } from './catalogue.ts';
import { type Flag, flagName, GLOBAL_FLAGS } from './command.ts';
import { fixesFor } from './completion-fixes.ts';

// Our flags carry this mark until the generator's own are gone, since a command may have a `--version` too.
const OURS = '%ours%';

const GENERATORS = {
  bash: Descriptor.getBashCompletions,
  zsh: Descriptor.getZshCompletions,
  fish: Descriptor.getFishCompletions,
};

function optionFor(name: string, { placeholder, choices }: Flag<unknown>): Options.Options<unknown> {
  if (placeholder === null) return Options.boolean(name);
  if (choices) return Options.choice(name, choices);
  // Never `Options.text`, which the zsh script takes for a switch.
  return placeholder === 'DIR' ? Options.directory(name) : Options.file(name);
}

function optionOf([key, flag]: [string, Flag<unknown>]): Options.Options<unknown> {
  const option = Options.withDescription(optionFor(OURS + flagName(key), flag), flag.help);
  // Never `Options.repeated`, which the zsh script offers only once.
  return flag.repeated ? Options.atMost(option, Number.MAX_SAFE_INTEGER) : option;
}

/** Not every generator completes arguments, so each choice of a first argument poses as a command. */
const withChoices = (catalogue: Catalogue): Catalogue => ({
  ...catalogue,
  commands: catalogue.commands.flatMap((found) => [
    found,
    ...(Object.values(found.args)[0]?.choices ?? []).map((it) => ({ ...found, name: phrase(found.name, it) })),
  ]),
});

const namesBelow = (catalogue: Catalogue, group: string): string[] =>
  wordsAfter(catalogue, group).flatMap((word) => [phrase(group, word), ...namesBelow(catalogue, phrase(group, word))]);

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

export function completionScript(given: Catalogue, shell: keyof typeof GENERATORS): Effect.Effect<string> {
  const catalogue = withChoices(given);
  const mends = fixesFor(namesBelow(catalogue, '').map((name) => phrase(PROGRAM, name)))[shell];
  return Effect.map(GENERATORS[shell](describe(catalogue, '', PROGRAM), PROGRAM), (lines) =>
    mends.reduce((script, [fault, mend]) => script.replace(fault, mend), lines.join('\n')).replaceAll(OURS, ''),
  );
}
