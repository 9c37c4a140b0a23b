// Removes nothing: ledgers keep old versions of an event, so their schemas stay too.
import { mkdirSync, writeFileSync } from 'node:fs';
import { jsonSchemas } from '../src/library/json-schemas.ts';

for (const [path, text] of Object.entries(jsonSchemas())) {
  const file = new URL(`../schemas/${path}`, import.meta.url);
  mkdirSync(new URL('.', file), { recursive: true });
  writeFileSync(file, text);
}
