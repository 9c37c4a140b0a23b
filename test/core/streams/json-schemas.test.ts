import { readdirSync, readFileSync } from 'node:fs';
import { expect, it } from 'vitest';
import { eventSchemaPath } from '../../../src/core/streams/json-schemas.ts';
import { WORK_EVENTS } from '../../../src/core/work/events.ts';
import { allSchemas } from '../../../src/library/features.ts';

const generated = allSchemas();
const REMEDY = 'Run `npm run schemas`';

it('has a file for each schema and each older version of an event, and no other', () => {
  const versions = Object.entries(WORK_EVENTS).flatMap(([type, { version }]) =>
    Array.from({ length: version }, (_, at) => eventSchemaPath('work', type, at + 1)),
  );
  const stored = readdirSync('schemas', { recursive: true }).filter((path) => path.endsWith('.json'));
  expect(new Set(stored), REMEDY).toEqual(new Set([...Object.keys(generated), ...versions]));
});

it.each(Object.keys(generated))('schemas/%s says what the source says', (path) => {
  expect(readFileSync(`schemas/${path}`, 'utf8'), REMEDY).toBe(generated[path]);
});
