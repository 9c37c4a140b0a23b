// Every fenced block of the docs is parsed as a file, used in its page's walk, or listed in not-run.ts.

import { expect, it } from 'vitest';
import manifest from '../../package.json';
import { needSandbox } from '../sandbox-support.ts';
import { calledBy } from './calls.ts';
import { parserOf } from './files.ts';
import { FIRST_WALKS } from './first-walks.ts';
import { blocksOf, linesOf, PAGES, spansOf } from './pages.ts';
import { blocksToWalk, walk } from './reader.ts';
import { SLOW_WALKS } from './walks.ts';

const BLOCKS = PAGES.flatMap(blocksOf);
const LINES = BLOCKS.filter(({ language }) => language === 'sh').flatMap(linesOf);

const parsed = async (block) => parserOf(block)({ file: block.at ?? 'example', text: block.text });

it.concurrent.for(Object.keys(FIRST_WALKS))('a reader can follow %s', (page, context) => {
  needSandbox(context);
  return walk(context, page, FIRST_WALKS[page]);
});

it('a page that has something to run has a walk', () => {
  const unwalked = PAGES.filter((page) => !(page in FIRST_WALKS || page in SLOW_WALKS));
  expect(unwalked.flatMap(blocksToWalk)).toEqual([]);
});

it('a walk that leaves a block out fails', (context) =>
  expect(walk(context, 'docs/quick-start.md', () => {})).rejects.toThrow('Use these blocks'));

it.each(BLOCKS.filter(parserOf))('the file at $at is sound', parsed);

it.each([
  ['markdown', '## Execution\n- passes: 8\n'],
  ['markdown', '## Installing\n- `npm ci`\n'],
  ['markdown', '## Requirement IDs\n- REQ-1: A.\n\n## Validation IDs\n- VAL-1: `true`\n  - covers: REQ-2\n'],
  ['toml', '[observer]\nraise_at = "later"\n'],
  ['toml', '[notify]\nwhen = []\n'],
  ['json', '{ "features": [{ "name": "No check" }] }'],
])('a %s block like %j would fail', (language, text) => {
  expect(parserOf({ language, text })).toBeDefined();
  return expect(parsed({ language, text })).rejects.toThrow();
});

it('every call in a shell block parses, run or not', async () => {
  expect(await Promise.all(LINES.filter((line) => line.startsWith('assay ')).map(calledBy))).toContain('do');
});

it('every script of this checkout that the docs name exists', () => {
  // In the manual's prose, other scripts are those of the reader's project.
  const prose = [
    ...spansOf('CONTRIBUTING.md'),
    ...PAGES.flatMap(spansOf).filter((span) => /^npm run (bench|simulate|release:|check:)/.test(span)),
  ];
  const named = [...LINES, ...prose].flatMap((line) => /^npm run (\S+)/.exec(line)?.[1] ?? []);
  expect(named).toEqual(expect.arrayContaining(['simulate', 'typecheck', 'bench:gate']));
  expect(named.filter((script) => !(script in manifest.scripts))).toEqual([]);
});
