import { existsSync, readdirSync, readFileSync } from 'node:fs';
import { dirname, join } from 'node:path';
import * as Effect from 'effect/Effect';
import * as Either from 'effect/Either';
import MarkdownIt from 'markdown-it';
import { expect, it } from 'vitest';
import { commandNamed } from '../src/commands/cli/catalogue.ts';
import { argName, flagName } from '../src/commands/cli/command.ts';
import { completionsCommand } from '../src/commands/cli/completions.ts';
import { parse } from '../src/commands/cli/parse.ts';
import { route } from '../src/commands/cli/route.ts';
import { ASSAY } from '../src/commands/program.ts';
import { commandWords } from '../src/core/documents/command-words.ts';
import { EXIT_STATUS } from '../src/core/issue.ts';
import { WorkStatus } from '../src/core/work/status.ts';

const catalogue = { ...ASSAY, commands: [...ASSAY.commands, completionsCommand(() => catalogue)] };
const PAGES = ['README.md', ...readdirSync('docs').flatMap((name) => (name.endsWith('.md') ? `docs/${name}` : []))];

const tokensOf = (page) => new MarkdownIt().parse(readFileSync(page, 'utf8'), {});
const anchorOf = (heading) =>
  heading
    .toLowerCase()
    .replace(/[^\w -]/g, '')
    .replaceAll(' ', '-');
const row = (...cells) => `| ${cells.map((cell) => cell.replaceAll('|', '\\|')).join(' | ')} |`;

function sectionFor({ name, summary, example, args, flags }) {
  const parameterRow = (label, { help, required, repeated }) =>
    row(`\`${label.trim()}\`${required ? ' (required)' : ''}${repeated ? ' (repeatable)' : ''}`, help);
  const rows = [
    ...Object.entries(args).map(([key, arg]) => parameterRow(argName(key), arg)),
    ...Object.entries(flags).map(([key, flag]) => parameterRow(`--${flagName(key)} ${flag.placeholder ?? ''}`, flag)),
  ];
  const table = rows.length ? [[row('Parameter', 'Meaning'), row('---', '---'), ...rows].join('\n')] : [];
  return [`## ${name}`, `${summary}.`, `\`\`\`sh\n${example}\n\`\`\``, ...table];
}

/** The command that a shell line calls. Throws if the program would refuse the line. */
async function calledBy(line) {
  const call = /<\((.*)\)/.exec(line)?.[1] ?? line.replace(/\s+# .*/, '');
  const [program, ...argv] = Either.getOrThrow(commandWords(call));
  const { name, rest } = route(catalogue, argv);
  const found = program === 'assay' && commandNamed(catalogue, name);
  if (!found) throw new Error(`No such command: ${line}`);
  await Effect.runPromise(parse(found, rest));
  return name;
}

it('the command reference is what the catalogue says', async () => {
  const page = [
    '# Command reference',
    '<!-- Generated from the catalogue. Refresh it with `npx vitest run test/docs.test.ts -u`. -->',
    'Every command also takes `--json`, `--project-root DIR` and `--help`. See [Commands](commands.md) for what they share.',
    catalogue.commands.map(({ name }) => `[${name}](#${anchorOf(name)})`).join(' ·\n'),
    ...catalogue.commands.flatMap(sectionFor),
  ];
  await expect(`${page.join('\n\n')}\n`).toMatchFileSnapshot('../docs/command-reference.md');
});

it.each(catalogue.commands)('the example of $name calls it', async ({ name, example }) => {
  expect(await calledBy(example)).toBe(name);
});

it.each(['assay work amble csv', 'assay work run', 'assay status --loud'])('an example like `%s` would fail', (line) =>
  expect(calledBy(line)).rejects.toThrow(),
);

it('every call in a shell block parses', async () => {
  const calls = PAGES.flatMap(tokensOf)
    .filter(({ type, info }) => type === 'fence' && info === 'sh')
    .flatMap(({ content }) => content.match(/^assay .*/gm) ?? []);
  expect(await Promise.all(calls.map(calledBy))).toContain('do');
});

const linksIn = (page) =>
  tokensOf(page)
    .flatMap(({ children }) => children ?? [])
    .flatMap((token) => token.attrGet('href') ?? token.attrGet('src') ?? [])
    .filter((link) => !/^\w+:/.test(link));

const anchorsIn = (page) =>
  tokensOf(page).flatMap(({ type }, at, tokens) => (type === 'heading_open' ? anchorOf(tokens[at + 1].content) : []));

it.each(PAGES)('the relative links of %s resolve', (page) => {
  const broken = linksIn(page).filter((link) => {
    const [path, anchor] = decodeURI(link).split('#');
    const target = path ? join(dirname(page), path) : page;
    return !existsSync(target) || (anchor && !anchorsIn(target).includes(anchor));
  });
  expect(broken).toEqual([]);
});

it('the README links to every page', () => {
  expect(linksIn('README.md')).toEqual(expect.arrayContaining(PAGES.slice(1)));
});

it('every issue code is listed with its exit status, and every status of a work', () => {
  const text = readFileSync('docs/commands.md', 'utf8');
  const isListed = ([code, exit]) => new RegExp(`^\\|[\\d, ]* ${exit}\\b.*\`${code}\``, 'm').test(text);
  expect(Object.entries(EXIT_STATUS).filter((entry) => !isListed(entry))).toEqual([]);
  expect(WorkStatus.literals.filter((status) => !text.includes(`\`${status}\``))).toEqual([]);
});
