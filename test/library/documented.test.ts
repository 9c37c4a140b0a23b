import { readFileSync } from 'node:fs';
import { expect, it } from 'vitest';
import * as operations from '../../src/library/operations.ts';

it('the table in docs/embedding.md names each operation, and nothing else', () => {
  const [table] = /(?<=^## Operations\n\n)(?:\|.*\n)+/m.exec(readFileSync('docs/embedding.md', 'utf8'));
  expect(table.match(/(?<=`)\w+(?=`)/g).sort()).toEqual(Object.keys(operations).sort());
});
