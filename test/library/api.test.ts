import { execFileSync } from 'node:child_process';
import { writeFileSync } from 'node:fs';
import { beforeAll, expect, it } from 'vitest';
import manifest from '../../package.json';
import { scratchFolder } from '../commands/fixtures/scratch.ts';
import { reportOn } from './declarations.ts';

const folder = scratchFolder();

beforeAll(() => {
  execFileSync('node_modules/.bin/tsc', ['--project', 'tsconfig.types.json', '--removeComments', '--outDir', folder]);
});

it.each([
  ['.', 'assay-harness'],
  ['./core', 'core'],
  ['./testing', 'testing'],
])('the names and signatures of %s are those in api/%s.txt', async (entry, name) => {
  const report = reportOn(manifest.exports[entry].types.replace('./dist/types', folder));
  const heading = `The public API of assay-harness${entry.slice(1)}. Refresh it with \`npx vitest run test/library/api.test.ts -u\`.`;
  await expect(`${heading}\n\n${report}\n`).toMatchFileSnapshot(`../../api/${name}.txt`);
});

it('a report reaches a type that an export only mentions, and nothing else', () => {
  writeFileSync(`${folder}/a.d.ts`, "export { run as go } from './b.ts';\n");
  writeFileSync(
    `${folder}/b.d.ts`,
    "import type { C } from './c.ts';\nexport declare const run: (other: C) => void;\n",
  );
  writeFileSync(`${folder}/c.d.ts`, 'export interface C {\n    n: number;\n}\nexport declare const other: 1;\n');
  expect(reportOn(`${folder}/a.d.ts`)).toBe(
    'go (declared as run)\n\ninterface C {\n    n: number;\n}\n\nconst run: (other: C) => void;',
  );
});
