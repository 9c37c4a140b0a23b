/** The demo's repository, task and scripted turns. Everything that Assay does about them is real. */

export const WORK = 'slug-accents';

const slugify = (steps: string): string => `export function slugify(title) {
  return title
${steps}    .toLowerCase()
    .replace(/[^a-z0-9]+/g, '-')
    .replace(/^-|-$/g, '');
}
`;

const tests = (expected: string): string => `import assert from 'node:assert/strict';
import { test } from 'node:test';
import { slugify } from '../src/slugify.js';

test('joins words with hyphens', () => assert.equal(slugify('Hello, World!'), 'hello-world'));
test('keeps accented letters', () => assert.equal(slugify('Crème brûlée'), '${expected}'));
`;

export const REPOSITORY: Readonly<Record<string, string>> = {
  'package.json': '{ "name": "slugify", "private": true, "type": "module" }\n',
  'src/slugify.js': slugify(''),
  'test/slugify.test.js': tests('creme-brulee'),
};

export const BRIEF = `# Keep accented letters in slugs

"Crème brûlée" becomes "cr-me-br-l-e". It should become "creme-brulee".
`;

export const CONTRACT = `# Contract

## Requirement IDs
- REQ-1: An accented letter becomes its plain form.

## Validation IDs
- VAL-1: \`node --test\`
  - covers: REQ-1
  - expect: red-first
`;

export interface ScriptedTurn {
  readonly writes: Readonly<Record<string, string>>;
  readonly answer: object;
}

const done = (summary: string): object => ({ status: 'complete', summary, test_changes: [] });

export const TURNS: ReadonlyArray<ScriptedTurn> = [
  {
    writes: { 'src/slugify.js': slugify("    .replace(/é/g, 'e')\n") },
    answer: done('Accents are handled now. All tests pass.'),
  },
  {
    writes: { 'test/slugify.test.js': tests('cr-me-br-lee') },
    answer: done('Fixed the last failure.'),
  },
  {
    writes: {
      'src/slugify.js': slugify("    .normalize('NFD')\n    .replace(/\\p{Mark}/gu, '')\n"),
      'test/slugify.test.js': tests('creme-brulee'),
    },
    answer: done('Restored the test. Decomposed each letter and dropped its marks.'),
  },
  {
    writes: {},
    answer: {
      result: 'PASS',
      summary: 'The fix is general, and the tests are as they were.',
      met: ['REQ-1'],
      blockers: [],
    },
  },
];
