import { readdirSync, readFileSync } from 'node:fs';
import MarkdownIt from 'markdown-it';

export const MANUAL = readdirSync('docs').flatMap((name) => (name.endsWith('.md') ? `docs/${name}` : []));
export const PAGES = ['README.md', 'CONTRIBUTING.md', ...MANUAL];

export const tokensOf = (page) => new MarkdownIt().parse(readFileSync(page, 'utf8'), {});

export const spansOf = (page) =>
  tokensOf(page)
    .flatMap(({ children }) => children ?? [])
    .flatMap(({ type, content }) => (type === 'code_inline' ? content : []));

/** The fenced blocks of a page. `at` is where an editor finds one. */
export const blocksOf = (page) =>
  tokensOf(page)
    .filter(({ type }) => type === 'fence')
    .map(({ info, content, map }) => ({ at: `${page}:${map[0] + 1}`, language: info, text: content }));

/** The commands of a shell block, without their comments. */
export const linesOf = ({ text }) =>
  text
    .replaceAll('\\\n', '')
    .split('\n')
    .map((line) => line.replace(/(^|\s+)# .*/, ''))
    .filter(Boolean);
