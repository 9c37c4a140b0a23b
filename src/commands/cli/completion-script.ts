import * as Args from '@effect/cli/Args';
import * as Descriptor from '@effect/cli/CommandDescriptor';
import * as Options from '@effect/cli/Options';
import * as Arr from 'effect/Array';
import * as Effect from 'effect/Effect';
import { type Catalogue, commandNamed, PROGRAM, phrase, summaryOf, wordsAfter } from './catalogue.ts';
import { type Flag, flagName, GLOBAL_FLAGS } from './command.ts';

type Mend = readonly [fault: RegExp, mend: (found: string) => string];

// The generators add the flags of @effect/cli's own parser to every command, and of those only `--help` holds here.
// Our flags carry this mark until the others are gone, since a command may have a `--version` of its own.
const OURS = '%ours%';
const FOREIGN = '(completions|log-level|wizard|version)';

const SHELLS = {
  bash: {
    generate: Descriptor.getBashCompletions,
    mends: [
      [new RegExp(` --${FOREIGN}(?=[ "])`, 'g'), () => ''],
      // The script looks for `assay__work,record-ci`, and the generator lists `assay,work,record__ci`.
      [/^ +\S+,\S+\)$/gm, (label) => label.replace(/,(?=.*,)/g, '__').replace(/__(?!.*,)/g, '-')],
      [/compgen -W "[^"$]*"/g, (choices) => choices.replaceAll(',', ' ')],
      // It offers nothing after a switch.
      [/COMPREPLY=\( "\$\{cur\}" \)/g, () => 'COMPREPLY=( $(compgen -W "$opts" -- "$cur") )'],
    ],
  },
  zsh: {
    generate: Descriptor.getZshCompletions,
    mends: [
      [new RegExp(`^ *'--${FOREIGN}\\[.*\n`, 'gm'), () => ''],
      // It offers no flag after an argument, unless it is told that there may be some.
      [/(?<=\]' \\\n +)&& ret=0/g, (end) => `'*:ARGUMENT:_default' ${end}`],
    ],
  },
  fish: {
    generate: Descriptor.getFishCompletions,
    mends: [[new RegExp(`^.* -l ${FOREIGN} .*\n?`, 'gm'), () => '']],
  },
} satisfies Record<string, { readonly generate: unknown; readonly mends: ReadonlyArray<Mend> }>;

function optionFor(name: string, { placeholder, choices }: Flag<unknown>): Options.Options<unknown> {
  if (placeholder === null) return Options.boolean(name);
  if (choices) return Options.choice(name, choices);
  // Never `Options.text`, which the zsh script takes for a switch.
  return placeholder === 'DIR' ? Options.directory(name) : Options.file(name);
}

function optionOf([key, flag]: [string, Flag<unknown>]): Options.Options<unknown> {
  const option = Options.withDescription(optionFor(OURS + flagName(key), flag), flag.help);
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

export function completionScript(catalogue: Catalogue, shell: keyof typeof SHELLS): Effect.Effect<string> {
  const mends: ReadonlyArray<Mend> = SHELLS[shell].mends;
  return Effect.map(SHELLS[shell].generate(describe(catalogue, '', PROGRAM), PROGRAM), (lines) =>
    mends.reduce((script, [fault, mend]) => script.replace(fault, mend), lines.join('\n')).replaceAll(OURS, ''),
  );
}
