import { readFileSync } from 'node:fs';
import { dirname, join } from 'node:path';

const DECLARED = /^(export )?(?:declare )?(?:abstract )?(?:const|function|class|interface|type|namespace|enum) (\w+)/;
const LINKED = /^(import|export) (?:type )?(?:\{(.*)\}|\*)(?: from ['"](.*)['"])?;/;
/** A name that is used, and is no key, parameter or member of something else. */
const USED = /(?<![\w.])[A-Za-z_]\w*\b(?!\??:)/g;

/** Reads a `.d.ts` without comments, in which tsc begins each statement, and nothing else, with a word at the margin. */
function moduleAt(file) {
  const [declared, imported, exported] = [new Map(), new Map(), new Map()];
  for (const statement of readFileSync(file, 'utf8').split(/\n(?=\w)/)) {
    const [, isExported, name] = DECLARED.exec(statement) ?? [];
    if (name)
      declared.set(name, [...(declared.get(name) ?? []), statement.replace(/^(export )?(declare )?/, '').trim()]);
    if (isExported) exported.set(name, [file, name]);

    const [, verb, names, from] = LINKED.exec(statement) ?? [];
    if (!verb || (from && !from.startsWith('.'))) continue;
    const target = from ? join(dirname(file), from.replace(/\.ts$/, '.d.ts')) : file;
    if (names === undefined) for (const entry of moduleOf(target).exported) exported.set(...entry);
    for (const [, inner, outer = inner] of names?.matchAll(/(?:type )?(\w+)(?: as (\w+))?/g) ?? []) {
      (verb === 'import' ? imported : exported).set(outer, from ? [target, inner, 'exported'] : [file, inner]);
    }
  }
  return { declared, imported, exported };
}

const modules = new Map();
const moduleOf = (file) => modules.get(file) ?? modules.set(file, moduleAt(file)).get(file);

/** Adds the declaration of a name, and of all that it mentions, to `found`. */
function gather(found, file, name, isExport) {
  const { declared, imported, exported } = moduleOf(file);
  const elsewhere = (isExport ? exported : imported).get(name);
  if (elsewhere) return gather(found, ...elsewhere);
  if (!declared.has(name) || found.has(`${name} ${file}`)) return;
  const text = declared.get(name).join('\n');
  found.set(`${name} ${file}`, text);
  for (const used of text.replace(/"[^"\n]*"|'[^'\n]*'/g, '').match(USED)) gather(found, file, used);
}

/** What an entry exports, then every declaration that those reach. No path shows, so moving code is no drift. */
export function reportOn(entry) {
  const { exported } = moduleOf(entry);
  const found = new Map();
  for (const place of exported.values()) gather(found, ...place);
  const names = [...exported].map(([name, [, inner]]) => (name === inner ? name : `${name} (declared as ${inner})`));
  return [names.sort().join('\n'), ...[...found.keys()].sort().map((key) => found.get(key))].join('\n\n');
}
