import {
  type Catalogue,
  commandNamed,
  commandsIn,
  PROGRAM,
  phrase,
  ROOT_FLAGS,
  summaryOf,
  wordsAfter,
} from './catalogue.ts';
import { argName, type Flag, type Flags, flagName, GLOBAL_FLAGS, type Signature } from './command.ts';

type Row = readonly [label: string, help: string];

const WIDTH = 80;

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

const paragraph = (text: string): string => fill('', text.split(' ')).replace(/^ /gm, '');

const exampleOf = (found: Signature | undefined): string => (found ? `Example:\n  ${found.example}` : '');

/** A long list of choices would leave no room beside it, so it follows the flag's help. */
const longChoices = ({ choices }: Flag<unknown>): string =>
  choices && choices.join('|').length > WIDTH / 4 ? `One of ${choices.join(', ')}` : '';

const flagLabel = (key: string, flag: Flag<unknown>): string =>
  phrase(`--${flagName(key)}`, longChoices(flag) ? 'CHOICE' : (flag.placeholder ?? ''));

const flagRows = (flags: Flags): Row[] =>
  Object.entries(flags).map(([key, flag]) => [
    flagLabel(key, flag),
    [flag.help, longChoices(flag)].filter(Boolean).join('. '),
  ]);

const bracket = (label: string, required: boolean): string => (required ? label : `[${label}]`);

const commandRows = (catalogue: Catalogue, group: string): Row[] =>
  wordsAfter(catalogue, group).map((word) => [word, summaryOf(catalogue, phrase(group, word))]);

const flagUsage = (flags: Flags): string[] =>
  Object.entries(flags).map(([key, it]) => bracket(flagLabel(key, it), it.required) + (it.repeated ? '...' : ''));

const commandPage = (catalogue: Catalogue, found: Signature): string[] => [
  paragraph(found.summary),
  fill(`Usage: ${PROGRAM} ${found.name}`, [
    ...Object.entries(found.args).map(([key, arg]) => bracket(arg.choices?.join('|') ?? argName(key), arg.required)),
    ...flagUsage(found.flags),
  ]),
  section(
    'Arguments',
    Object.entries(found.args).map(([key, { help }]) => [argName(key), help]),
  ),
  section('Flags', flagRows({ ...found.flags, ...GLOBAL_FLAGS })),
  section('Commands', commandRows(catalogue, found.name)),
  exampleOf(found),
];

const moreHelp = (group: string): string => `\`${phrase(PROGRAM, 'help', group)} COMMAND\` shows usage and an example.`;

const groupPage = (catalogue: Catalogue, group: string): string[] => [
  paragraph(summaryOf(catalogue, group)),
  `Usage: ${PROGRAM} ${group} COMMAND`,
  section('Commands', commandRows(catalogue, group)),
  exampleOf(commandsIn(catalogue, group)[0]),
  moreHelp(group),
];

/** Bare names, so that the root help fits one screen. */
function topicRows(catalogue: Catalogue): Row[] {
  const placed = [...catalogue.featured, ...Object.values(catalogue.topics ?? {}).flat()];
  const firstWords = wordsAfter(catalogue, '');
  const topics = { ...catalogue.topics, Other: firstWords.filter((word) => !placed.includes(word)) };
  return Object.entries(topics).flatMap(([topic, words]): Row[] => {
    const present = words.filter((word) => firstWords.includes(word));
    return present.length ? [[topic, present.join(', ')]] : [];
  });
}

const rootPage = (catalogue: Catalogue): string[] => [
  paragraph(catalogue.summary ?? ''),
  fill(`Usage: ${PROGRAM} COMMAND`, flagUsage({ ...GLOBAL_FLAGS, ...ROOT_FLAGS })),
  section(
    'Start here',
    catalogue.featured.map((name) => [name, summaryOf(catalogue, name)]),
  ),
  section('More commands', topicRows(catalogue)),
  exampleOf(commandNamed(catalogue, catalogue.featured[0] ?? '')),
  moreHelp(''),
];

/** The help of a command, of a group, or of the root (an empty name). */
export function helpFor(catalogue: Catalogue, name: string): string {
  const found = commandNamed(catalogue, name);
  const page = found ? commandPage(catalogue, found) : name ? groupPage(catalogue, name) : rootPage(catalogue);
  return page.filter(Boolean).join('\n\n');
}
