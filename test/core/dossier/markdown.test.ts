import fc from 'fast-check';
import MarkdownIt from 'markdown-it';
import { expect, it } from 'vitest';
import { bullets, code, fenced, inline, table } from '../../../src/core/dossier/markdown.ts';

const markdown = new MarkdownIt({ html: true });
const html = (source) => markdown.render(source);
const { escapeHtml } = markdown.utils;

const PIECES = [
  ...'*_`~#>-+=|\\[]()!&:$ \na1.',
  ...[
    '```',
    '~~',
    '---',
    '1. ',
    '    ',
    '<script>',
    '<!--',
    '&amp;',
    '&#60;',
    '[a](b)',
    '![a](b)',
    '[a]: b',
    '<a@b.c>',
  ],
];
const hostile = fc
  .array(fc.constantFrom(...PIECES), { minLength: 1, maxLength: 8 })
  .map((pieces) => pieces.join(''))
  .filter((text) => text.trim());
const forAll = (holds) => fc.assert(fc.property(hostile, holds), { seed: 1, numRuns: 400 });
const shown = (text) => escapeHtml(text.replace(/\s+/g, ' ').trim());
const cells = (source) => [...html(source).matchAll(/<td>(.*)<\/td>/g)].map(([, cell]) => cell);

it('shows any text as text, code spans aside, in a paragraph, a list and a table', () => {
  const bare = (rendered) => rendered.replace(/<\/?code>|[` ]/g, '');
  forAll((text) => {
    expect(bare(html(inline(text)))).toBe(bare(`<p>${shown(text)}</p>\n`));
    expect(bare(html(bullets([inline(text)])))).toBe(bare(`<ul>\n<li>${shown(text)}</li>\n</ul>\n`));
    expect(cells(table(['A', 'B'], [[inline(text), 'end']])).map(bare)).toEqual([bare(shown(text)), 'end']);
  });
  expect(html(inline('`sum` adds *all*'))).toBe('<p><code>sum</code> adds *all*</p>\n');
});

it('keeps any text inside its code span, its cell and its fence', () => {
  forAll((text) => {
    expect(html(code(text))).toBe(`<p><code>${shown(text)}</code></p>\n`);
    expect(cells(table(['A', 'B'], [[code(text), 'end']]))[1]).toBe('end');
    expect(html(fenced(text))).toBe(`<pre><code class="language-text">${escapeHtml(text.trimEnd())}\n</code></pre>\n`);
  });
});

it('drops terminal commands and overrides of direction', () => {
  expect(inline('\x1b[31mred\x1b]0;title\x07 \u202eflipped')).toBe('red flipped');
});

it('shows a command with an escaped bar as it was written, in a table', () => {
  expect(cells(table(['Command'], [[code('grep a\\|b')]]))).toEqual(['<code>grep a\\|b</code>']);
});

it('keeps a hash at the end of a heading', () => {
  expect(html(`# ${inline('Allow comments after #')}`)).toBe('<h1>Allow comments after #</h1>\n');
});
