// Usage: npm run api
// Rewrites the list of types at the end of each of the package's entries, and the reports in api/.
import { execFileSync } from 'node:child_process';
import * as fs from 'node:fs';
import { tmpdir } from 'node:os';
import { dirname, join, relative } from 'node:path';
import { ENTRIES, isExported, missingTypes, readSurfaces, reportOn } from './package/declarations.mjs';

const MARK = '\n// The types that the exports above reach. `npm run api` writes the rest of this file.\n\n';

process.chdir(dirname(import.meta.dirname));
const scratch = fs.mkdtempSync(join(tmpdir(), 'assay-api-'));
process.on('exit', () => fs.rmSync(scratch, { recursive: true }));

function exportsOf(entry, declarations) {
  const names = new Map();
  for (const { file, name } of declarations) {
    const source = relative(join(scratch, 'bare', dirname(entry)), file).replace(/\.d\.ts$/, '.ts');
    names.set(source, [...(names.get(source) ?? []), name]);
  }
  return [...names].map(([source, all]) => `export type { ${all} } from '${source.replace(/^(?!\.)/, './')}';\n`);
}

for (const entry of Object.values(ENTRIES)) fs.writeFileSync(entry, fs.readFileSync(entry, 'utf8').split(MARK)[0]);
const missing = missingTypes(readSurfaces(join(scratch, 'bare')));
for (const [name, entry] of Object.entries(ENTRIES)) {
  fs.appendFileSync(entry, MARK + exportsOf(entry, missing[name].filter(isExported)).join(''));
}
execFileSync('node_modules/.bin/biome', ['check', '--write', ...Object.values(ENTRIES)], { stdio: 'inherit' });

for (const [name, surface] of Object.entries(readSurfaces(join(scratch, 'whole')))) {
  fs.writeFileSync(`api/${name}.txt`, reportOn(name, surface));
}
for (const { file, name } of Object.values(missing)
  .flat()
  .filter((each) => !isExported(each))) {
  console.error(`${relative(join(scratch, 'bare'), file)}: export ${name}, or keep it out of the public signatures.`);
  process.exitCode = 1;
}
