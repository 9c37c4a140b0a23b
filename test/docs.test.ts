import { existsSync, readFileSync } from 'node:fs';
import { dirname, join } from 'node:path';
import { expect, it } from 'vitest';
import { argName, flagName } from '../src/commands/frame/command.ts';
import { EXIT_STATUS } from '../src/core/issue.ts';
import { WorkStatus } from '../src/core/work/status.ts';
import { calledBy, catalogue } from './docs/calls.ts';
import { MANUAL, PAGES, tokensOf } from './docs/pages.ts';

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
  expect(linksIn('README.md')).toEqual(expect.arrayContaining(MANUAL));
});

it('the manual has at most 28,000 words, besides the generated reference', () => {
  const written = MANUAL.filter((page) => page !== 'docs/command-reference.md');
  const words = written.flatMap((page) => readFileSync(page, 'utf8').match(/\S+/g));
  expect(words.length).toBeLessThanOrEqual(28_000);
});

it('every issue code is listed with its exit status, and every status of a work', () => {
  const text = readFileSync('docs/commands.md', 'utf8');
  const isListed = ([code, exit]) => new RegExp(`^\\|[\\d, ]* ${exit}\\b.*\`${code}\``, 'm').test(text);
  expect(Object.entries(EXIT_STATUS).filter((entry) => !isListed(entry))).toEqual([]);
  expect(WorkStatus.literals.filter((status) => !text.includes(`\`${status}\``))).toEqual([]);
});
