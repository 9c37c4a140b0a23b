export type Mend = readonly [fault: RegExp, mend: (found: string) => string];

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

/** What is wrong with each script that @effect/cli writes, and its cure. `names` are like `assay work run`. */
export const fixesFor = (names: ReadonlyArray<string>): Record<'bash' | 'zsh' | 'fish', ReadonlyArray<Mend>> => ({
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
