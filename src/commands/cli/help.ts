import { type Catalogue, commandNamed, PROGRAM, phrase, summaryOf, wordsAfter } from './catalogue.ts';
import { argName, type Flag, type Flags, flagName, GLOBAL_FLAGS, type Signature } from './command.ts';

type Row = readonly [label: string, help: string];

const WIDTH = 100;

/** Fills lines with the words, after `lead` on the first line and under it on the others. */
function fill(lead: string, words: ReadonlyArray<string>): string {
  const lines: string[] = [];
  let line = lead;
  for (const word of words) {
    if (line.length > lead.length && line.length + 1 + word.length > WIDTH) {
      lines.push(line);
      line = ' '.repeat(lead.length);
    }
    line += ` ${word}`;
  }
  return [...lines, line.trimEnd()].join('\n');
}

function section(title: string, rows: ReadonlyArray<Row>): string {
  const width = Math.max(...rows.map(([label]) => label.length));
  const lines = rows.map(([label, help]) => fill(`  ${label.padEnd(width)} `, help.split(' ')));
  return rows.length > 0 ? [`${title}:`, ...lines].join('\n') : '';
}

const flagLabel = (key: string, { placeholder }: Flag<unknown>): string =>
  phrase(`--${flagName(key)}`, placeholder ?? '');

const flagRows = (flags: Flags): Row[] => Object.entries(flags).map(([key, flag]) => [flagLabel(key, flag), flag.help]);

const bracket = (label: string, required: boolean): string => (required ? label : `[${label}]`);

const commandRows = (catalogue: Catalogue, group: string): Row[] =>
  wordsAfter(catalogue, group).map((word) => [word, summaryOf(catalogue, phrase(group, word))]);

const commandPage = (catalogue: Catalogue, { name, summary, example, args, flags }: Signature): string[] => [
  summary,
  fill(`Usage: ${PROGRAM} ${name}`, [
    ...Object.entries(args).map(([key, arg]) => bracket(arg.choices?.join('|') ?? argName(key), arg.required)),
    ...Object.entries(flags).map(([key, it]) => bracket(flagLabel(key, it), it.required) + (it.repeated ? '...' : '')),
  ]),
  section(
    'Arguments',
    Object.entries(args).map(([key, { help }]) => [argName(key), help]),
  ),
  section('Flags', flagRows({ ...flags, ...GLOBAL_FLAGS })),
  section('Commands', commandRows(catalogue, name)),
  `Example:\n  ${example}`,
];

const moreHelp = (group: string): string => `\`${phrase(PROGRAM, 'help', group)} COMMAND\` shows usage and an example.`;

const groupPage = (catalogue: Catalogue, group: string): string[] => [
  summaryOf(catalogue, group),
  `Usage: ${PROGRAM} ${group} COMMAND`,
  section('Commands', commandRows(catalogue, group)),
  moreHelp(group),
];

const rootPage = (catalogue: Catalogue): string[] => [
  catalogue.summary ?? '',
  `Usage: ${PROGRAM} COMMAND`,
  section(
    'Start here',
    catalogue.featured.map((name) => [name, summaryOf(catalogue, name)]),
  ),
  section(
    'More commands',
    commandRows(catalogue, '').filter(([name]) => !catalogue.featured.includes(name)),
  ),
  section('Flags', [...flagRows(GLOBAL_FLAGS), ['--version', 'Show the version']]),
  moreHelp(''),
];

/** The help of a command, of a group, or of the root (an empty name). */
export function helpFor(catalogue: Catalogue, name: string): string {
  const found = commandNamed(catalogue, name);
  const page = found ? commandPage(catalogue, found) : name ? groupPage(catalogue, name) : rootPage(catalogue);
  return page.filter(Boolean).join('\n\n');
}
