import { readdirSync, readFileSync, rmSync } from 'node:fs';
import { dirname, join } from 'node:path';

/** tsc declares every file that the entries run. This keeps those that their declarations lead to. */
export function pruneTypes(folder, entries) {
  const reached = new Set(entries);
  for (const file of reached) {
    for (const [, stem] of readFileSync(file, 'utf8').matchAll(/(?:from |import[ (])['"](\.[^'"]*)\.ts['"]/g)) {
      reached.add(join(dirname(file), `${stem}.d.ts`));
    }
  }
  for (const path of readdirSync(folder, { recursive: true }).map((name) => join(folder, name))) {
    if (path.endsWith('.d.ts') && !reached.has(path)) rmSync(path);
  }
}
