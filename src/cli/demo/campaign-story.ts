/** The campaign demo's repository, plan and scripted passes. Everything that Assay does about them is real. */

export const CAMPAIGN = 'blog-links';

const words = (body: string): string => `export const words = (text) => ${body};\n`;
const LETTERS_ONLY = words('text.match(/[a-z]+/gi)');

const check = (name: string, expected: string): string => `import assert from 'node:assert/strict';
import { ${name} } from '../src/${name}.js';

assert.equal(${name}('hello, world!'), '${expected}');
`;

export const REPOSITORY: Readonly<Record<string, string>> = {
  'package.json': '{ "name": "blog", "private": true, "type": "module" }\n',
  'src/words.js': LETTERS_ONLY,
  'test/slug.js': check('slug', 'hello-world'),
  'test/title.js': check('title', 'Hello, World!'),
  'test/link.js': check('link', '[Hello, World!](/hello-world)'),
};

export const FEATURES = [
  { id: 'F001', name: 'Make slugs', verification: { command: 'node test/slug.js' } },
  { id: 'F002', name: 'Capitalise titles', verification: { command: 'node test/title.js' } },
  {
    id: 'F003',
    name: 'Link to a post',
    verification: { command: 'node test/link.js' },
    dependencies: ['F001', 'F002'],
  },
];

export interface Pass {
  readonly summary: string;
  readonly writes: Readonly<Record<string, string>>;
  /** It lasts until another feature has landed, so that the story is the same on any machine. */
  readonly isLate?: boolean;
}

const USES_WORDS = "import { words } from './words.js';\n\n";

const title = (split: string): string =>
  `export const title = (text) => ${split}.map((word) => word[0].toUpperCase() + word.slice(1)).join(' ');\n`;

export const PASSES: Readonly<Record<string, ReadonlyArray<Pass>>> = {
  F001: [
    {
      summary: 'Added slug(), on top of words().',
      writes: { 'src/slug.js': `${USES_WORDS}export const slug = (text) => words(text).join('-');\n` },
    },
  ],
  F002: [
    {
      summary: 'Added title(), and made words() keep punctuation.',
      writes: { 'src/title.js': USES_WORDS + title('words(text)'), 'src/words.js': words("text.split(' ')") },
      isLate: true,
    },
    {
      summary: 'Put words() back. title() splits the text itself.',
      writes: { 'src/title.js': title("text.split(' ')"), 'src/words.js': LETTERS_ONLY },
    },
  ],
  F003: [
    {
      summary: 'Added link(), from title() and slug().',
      writes: {
        'src/link.js': `import { slug } from './slug.js';
import { title } from './title.js';

export const link = (text) => '[' + title(text) + '](/' + slug(text) + ')';
`,
      },
    },
  ],
};
