// Removes nothing: ledgers keep old versions of an event, so their schemas stay too.
import { mkdirSync, writeFileSync } from 'node:fs';
import { allSchemas } from '../src/library/features.ts';

for (const [path, text] of Object.entries(allSchemas())) {
  const file = new URL(`../schemas/${path}`, import.meta.url);
  mkdirSync(new URL('.', file), { recursive: true });
  writeFileSync(file, text);
}
