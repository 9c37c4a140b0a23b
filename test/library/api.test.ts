import { readdirSync, readFileSync, writeFileSync } from 'node:fs';
import { describe, expect, it } from 'vitest';
import { ENTRIES, missingTypes, readSurfaces, reportOn, surfaceOf } from '../../scripts/package/declarations.mjs';
import * as operations from '../../src/library/operations.ts';
import { scratchFolder } from '../commands/fixtures/scratch.ts';

const folder = scratchFolder();
const surfaces = readSurfaces(`${folder}/types`);

const textsIn = (top, ending) =>
  readdirSync(top).flatMap((name) => (name.endsWith(ending) ? readFileSync(`${top}/${name}`, 'utf8') : []));
const manual = [readFileSync('README.md', 'utf8'), ...textsIn('docs', '.md'), ...textsIn('examples', '.mjs')].join(
  '\n',
);
const imported = manual.match(/(?<=import \{)[^}]*(?=\} from 'assay-harness)/g).join();
const isShown = (name) => new RegExp(`\`(await )?${name}[\`(.]`).test(manual) || imported.split(/\W+/).includes(name);

describe.each(Object.keys(ENTRIES))('the entry %s', (name) => {
  const { values, types } = surfaces[name];

  it('exports no value that the docs do not show', () => {
    expect([...values.keys()].filter((value) => !isShown(value))).toEqual([]);
  });

  it('reaches no type that cannot be imported; `npm run api` adds them', () => {
    expect(missingTypes(surfaces)[name].map((type) => type.name)).toEqual([]);
  });

  it('exports no type that no signature reaches', () => {
    const reached = new Set(Object.values(surfaces).flatMap((surface) => surface.reached));
    expect([...types].flatMap(([type, [declaration]]) => (reached.has(declaration) ? [] : type))).toEqual([]);
  });

  it('has the names and signatures in its report; `npm run api` refreshes it', () => {
    expect(reportOn(name, surfaces[name])).toBe(readFileSync(`api/${name}.txt`, 'utf8'));
  });
});

it('the table of operations in docs/embedding.md names each one, and nothing else', () => {
  const [table] = /(?<=^## Operations\n\n)(?:\|.*\n)+/m.exec(readFileSync('docs/embedding.md', 'utf8'));
  expect(table.match(/(?<=`)\w+(?=`)/g).sort()).toEqual(Object.keys(operations).sort());
});

it('a surface reaches what an export mentions, however it is imported, and nothing else', () => {
  const files = {
    a: "export { run as go } from './b.ts';\nexport type { C } from './c.ts';",
    b: `import type { C } from './c.ts';\nexport declare const run: (other: C, kind: "E") => import("./c.ts").D;`,
    c: 'export interface C {\n}\nexport declare const C: E;\nexport type D = typeof d;\ndeclare const d: 1;\ntype E = 2;',
  };
  for (const [name, text] of Object.entries(files)) writeFileSync(`${folder}/${name}.d.ts`, text);
  const toy = surfaceOf(`${folder}/a.d.ts`);
  expect(missingTypes({ toy }).toy.map(({ name }) => name)).toEqual(['D']);
  expect(reportOn('toy', toy).trimEnd().split('\n\n').slice(1)).toEqual([
    'go (declared as run)\ntype C',
    'interface C {\n}',
    'type D = typeof d;',
    'const d: 1;',
    'const run: (other: C, kind: "E") => D;',
  ]);
});
