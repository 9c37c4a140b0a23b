import * as Args from '@effect/cli/Args';
import * as Descriptor from '@effect/cli/CommandDescriptor';
import * as Options from '@effect/cli/Options';
import * as Arr from 'effect/Array';
import * as Effect from 'effect/Effect';
import {
  type CommandList,
  commandNamed,
  type Flag,
  flagName,
  GLOBAL_FLAGS,
  PROGRAM,
  phrase,
  summaryOf,
  wordsAfter,
} from './command.ts';

type Fix = readonly [fault: RegExp, fix: (found: string) => string];

// The generators add the flags of @effect/cli's own parser to every command, and of those only `--help` holds here.
const FOREIGN = '(completions|log-level|wizard|version)';

/** Follows the words from the left, as the program does, and once for each line: every command's rules ask it. */
const fishPosition = (names: ReadonlyArray<string>): string => `set -g __assay_names '${names.join("' '")}'
function __assay_is_at
    set -l words (commandline -opc)
    if test "$words" != "$__assay_words"
        set -g __assay_words $words
        set -g __assay_name assay
        for word in $words
            contains -- "$__assay_name $word" $__assay_names; and set __assay_name "$__assay_name $word"
        end
    end
    test "$__assay_name" = "$argv"
end
`;

/** What is wrong with each script that @effect/cli writes, and its fix. `names` are like `assay work run`. */
const fixesFor = (names: ReadonlyArray<string>): Record<'bash' | 'zsh' | 'fish', ReadonlyArray<Fix>> => ({
  bash: [
    [new RegExp(` --${FOREIGN}(?=[ "])`, 'g'), () => ''],
    // The script looks for `assay__work,record-ci`, and the generator lists `assay,work,record__ci`.
    [/^ +\S+,\S+\)$/gm, (label) => label.replace(/,(?=.*,)/g, '__').replace(/__(?!.*,)/g, '-')],
    [/compgen -W "[^"$]*"/g, (choices) => choices.replaceAll(',', ' ')],
    // It offers nothing after a switch.
    [/COMPREPLY=\( "\$\{cur\}" \)/g, () => 'COMPREPLY=( $(compgen -W "$opts" -- "$cur") )'],
    // It splits a path at its spaces. Given no reply, bash completes the path itself.
    [/ \$\(compgen -[fd] "\$\{cur\}"\) /g, () => ''],
    // It offers commands in place of the value of `--project-root`.
    [/ \|\| \$\{COMP_CWORD\} -eq \d+/g, () => ''],
    // The bash of macOS is older than this option.
    [/ -o nosort/, () => ''],
  ],
  zsh: [
    [new RegExp(`^ *'--${FOREIGN}\\[.*\n`, 'gm'), () => ''],
    // It offers no flag after an argument, unless it is told that there may be some.
    [/(?<=\]' \\\n +)&& ret=0/g, (end) => `'*:ARGUMENT:_default' ${end}`],
    // Loaded from a file `_assay`, it would spend the first Tab on defining a function of another name.
    [/_assay_zsh_completions/g, () => '_assay'],
  ],
  fish: [
    [new RegExp(`^.* -l ${FOREIGN} .*\n?`, 'gm'), () => ''],
    // It takes a word anywhere on the line for a command, and so offers `ledger status` the flags of `status`.
    [/^/, () => fishPosition(names)],
    [/; and not __fish_seen_subcommand_from [\w-]+|; and __fish_seen_subcommand_from/g, () => ''],
    [/__fish_(use_subcommand|seen_subcommand_from)/g, () => '__assay_is_at assay'],
    // Braces around a single choice stay in the word.
    [/(?<=-a ")\{.*?\}/g, (choices) => choices.replace(/[{'}]/g, '').replaceAll(',', ' ')],
  ],
});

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
const withChoices = (list: CommandList): CommandList => ({
  ...list,
  commands: list.commands.flatMap((found) => [
    found,
    ...(Object.values(found.args)[0]?.choices ?? []).map((it) => ({ ...found, name: phrase(found.name, it) })),
  ]),
});

const namesBelow = (list: CommandList, group: string): string[] =>
  wordsAfter(list, group).flatMap((word) => [phrase(group, word), ...namesBelow(list, phrase(group, word))]);

function describe(list: CommandList, name: string, word: string): Descriptor.Command<unknown> {
  const found = commandNamed(list, name);
  const flags = Object.entries({ ...found?.flags, ...GLOBAL_FLAGS }).filter(([key]) => key !== 'help');
  const own = Descriptor.withDescription(
    Descriptor.make(word, Options.all(flags.map(optionOf)), Args.none),
    summaryOf(list, name),
  );
  const below = wordsAfter(list, name).map((next): [string, Descriptor.Command<unknown>] => [
    next,
    describe(list, phrase(name, next), next),
  ]);
  return Arr.isNonEmptyArray(below) ? Descriptor.withSubcommands(own, below) : own;
}

export function completionScript(given: CommandList, shell: keyof typeof GENERATORS): Effect.Effect<string> {
  const list = withChoices(given);
  const fixes = fixesFor(namesBelow(list, '').map((name) => phrase(PROGRAM, name)))[shell];
  return Effect.map(GENERATORS[shell](describe(list, '', PROGRAM), PROGRAM), (lines) =>
    fixes.reduce((script, [fault, fix]) => script.replace(fault, fix), lines.join('\n')).replaceAll(OURS, ''),
  );
}
