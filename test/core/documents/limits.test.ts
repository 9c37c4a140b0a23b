import { expect, test } from 'vitest';
import { parseContract } from '../../../src/core/documents/contract.ts';
import { decodeSource, LIMITS } from '../../../src/core/documents/source.ts';
import { parseWorkId } from '../../../src/core/documents/work-id.ts';
import { issuesIn, valueIn } from './parsed.ts';

const parse = (text) => parseContract({ file: 'Contract.md', text });

test.each([
  ['bytes', () => decodeSource('f', new Uint8Array(LIMITS.documentBytes + 1))],
  ['lines', () => parse('\n'.repeat(LIMITS.lines + 1))],
  ['items', () => parse('- a\n'.repeat(LIMITS.items + 1))],
  ['nesting', () => parse(`${'- '.repeat(LIMITS.nesting + 1)}a`)],
  ['nesting by indentation', () => parse(Array.from({ length: 40 }, (_, at) => `${'  '.repeat(at)}• a\n`).join(''))],
  ['an ID', () => parse(`## Requirements\n- ${'R'.repeat(LIMITS.idChars + 1)}: a`)],
  ['a command', () => parse(`## Validations\n- A: ${'x'.repeat(LIMITS.commandChars + 1)}`)],
  ['a path', () => parse(`## May Change\n- ${'x'.repeat(LIMITS.pathChars + 1)}`)],
  ['a work ID', () => parseWorkId('x'.repeat(LIMITS.idChars + 1))],
])('refuses past the limit on %s', (_, attempt) => {
  expect(issuesIn(attempt())).toMatchObject([{ code: 'limit_exceeded' }]);
});

test('reads as many items as the limit allows', () => {
  const items = Array.from({ length: LIMITS.items }, (_, index) => `- REQ-${index}: a\n`);
  expect(valueIn(parse(`## Requirements\n${items.join('')}`)).requirements).toHaveLength(LIMITS.items);
});
