import {
  argName,
  type CommandList,
  commandNamed,
  commandsIn,
  type Flag,
  type Flags,
  flagName,
  GLOBAL_FLAGS,
  PROGRAM,
  phrase,
  ROOT_FLAGS,
  type Signature,
  summaryOf,
  wordsAfter,
} from './command.ts';
import { padded, widthOf } from './width.ts';

type Row = readonly [label: string, help: string];

const WIDTH = 80;

/** Fills lines with the words, after `lead` on the first line and under it on the others. */
function fill(lead: string, words: ReadonlyArray<string>): string {
  const lines: string[] = [];
  let line = lead;
  for (const word of words) {
    if (line.length > lead.length && widthOf(`${line} ${word}`) > WIDTH) {
      lines.push(line);
      line = ' '.repeat(widthOf(lead));
    }
    line += ` ${word}`;
  }
  return [...lines, line.trimEnd()].join('\n');
}

function section(title: string, rows: ReadonlyArray<Row>): string {
  const width = Math.max(...rows.map(([label]) => widthOf(label)));
  const lines = rows.map(([label, help]) => fill(`  ${padded(label, width)} `, help.split(' ')));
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

const argRows = ({ args }: Signature): Row[] => Object.entries(args).map(([key, { help }]) => [argName(key), help]);

const bracket = (label: string, required: boolean): string => (required ? label : `[${label}]`);

const commandRows = (list: CommandList, group: string): Row[] =>
  wordsAfter(list, group).map((word) => [word, summaryOf(list, phrase(group, word))]);

const flagUsage = (flags: Flags): string[] =>
  Object.entries(flags).map(([key, it]) => bracket(flagLabel(key, it), it.required) + (it.repeated ? '...' : ''));

const commandPage = (list: CommandList, found: Signature): string[] => [
  paragraph(found.summary),
  fill(`Usage: ${PROGRAM} ${found.name}`, [
    ...Object.entries(found.args).map(([key, arg]) => bracket(arg.choices?.join('|') ?? argName(key), arg.required)),
    ...flagUsage(found.flags),
  ]),
  section('Arguments', argRows(found)),
  section('Flags', flagRows({ ...found.flags, ...GLOBAL_FLAGS })),
  section('Commands', commandRows(list, found.name)),
  exampleOf(found),
];

const moreHelp = (group: string): string => `\`${phrase(PROGRAM, 'help', group)} COMMAND\` shows usage and an example.`;

const groupPage = (list: CommandList, group: string): string[] => [
  paragraph(summaryOf(list, group)),
  `Usage: ${PROGRAM} ${group} COMMAND`,
  section('Commands', commandRows(list, group)),
  exampleOf(commandsIn(list, group)[0]),
  moreHelp(group),
];

/** Bare names, so that the root help fits one screen. */
function topicRows(list: CommandList): Row[] {
  const placed = [...list.featured, ...Object.values(list.topics ?? {}).flat()];
  const firstWords = wordsAfter(list, '');
  const topics = { ...list.topics, Other: firstWords.filter((word) => !placed.includes(word)) };
  return Object.entries(topics).flatMap(([topic, words]): Row[] => {
    const present = words.filter((word) => firstWords.includes(word));
    return present.length ? [[topic, present.join(', ')]] : [];
  });
}

const rootPage = (list: CommandList): string[] => [
  paragraph(list.summary ?? ''),
  fill(`Usage: ${PROGRAM} COMMAND`, flagUsage({ ...GLOBAL_FLAGS, ...ROOT_FLAGS })),
  section(
    'Start here',
    list.featured.map((name) => [name, summaryOf(list, name)]),
  ),
  section('More commands', topicRows(list)),
  exampleOf(commandNamed(list, list.featured[0] ?? '')),
  moreHelp(''),
];

/** The help of a command, of a group, or of the root (an empty name). */
export function helpFor(list: CommandList, name: string): string {
  const found = commandNamed(list, name);
  const page = found ? commandPage(list, found) : name ? groupPage(list, name) : rootPage(list);
  return page.filter(Boolean).join('\n\n');
}
